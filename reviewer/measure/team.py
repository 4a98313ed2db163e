"""The first reviewer's verdicts, scored by judgements that were made independently of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from reviewer.domain import Decision
from reviewer.store import Entry, Vote

from .intervals import Observation, Rate, rate
from .outcomes import Outcome, outcome, standing


@dataclass(frozen=True, slots=True)
class Team:
    precision: Rate
    automation_bias: Rate
    kept: int
    """Claims that their first reviewer accepted or added."""
    representative: bool
    """False when precision rests on claims that a second labeller picked out, for want of any others."""


class _Checked(NamedTuple):
    claim: Entry
    kept: bool
    independent: list[Vote]
    truth: Outcome | None

    @property
    def drawn(self) -> bool:
        return any(vote.selection_probability for vote in self.independent)

    @property
    def weight(self) -> float:
        return 1 / max((p for vote in self.independent if (p := vote.selection_probability)), default=1)


def measure_team(claims: Iterable[Entry]) -> Team:
    checked = [result for claim in claims if (result := _check(claim))]
    kept = [one for one in checked if one.kept]
    # People choose to look again at the claims that they doubt, so a change checked in part is no fair sample.
    checked_in_part = {one.claim.cluster for one in kept if not one.independent}
    judged = [one for one in kept if one.truth]
    fair = [one for one in judged if one.drawn or one.claim.cluster not in checked_in_part]
    precision = (Observation(one.claim.cluster, one.truth.accepted, one.weight) for one in fair or judged if one.truth)
    misled = (
        Observation(one.claim.cluster, one.kept, one.truth.false * one.weight)
        for one in checked
        if one.truth and one.truth.false and one.claim.added_by is None
    )
    return Team(rate(precision), rate(misled), len(kept), representative=bool(fair) or not judged)


def _check(claim: Entry) -> _Checked | None:
    in_force = standing(claim.votes)
    first = next((vote for vote in in_force if not vote.adjudication), None)
    if first is None:
        return None
    # A blind verdict still counts after its labeller has seen the others' and changed their mind.
    unswayed = [vote for vote in claim.votes if vote.blind or vote.adjudication or vote.decision is None]
    independent = standing([vote for vote in unswayed if vote.labeller_id != first.labeller_id])
    return _Checked(claim, first.decision is Decision.ACCEPT, independent, outcome(independent))
