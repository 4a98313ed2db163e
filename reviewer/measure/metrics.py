"""The headline measurements. docs/metrics.md defines each."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from reviewer.store import Ledger

from .intervals import Observation, Rate, rate
from .outcomes import Outcome, outcome, standing
from .team import measure_team


@dataclass(frozen=True, slots=True)
class Counts:
    claims: int
    """Every claim that critics made: the sum of the next four."""
    decided: int
    unsure: int
    unlabelled: int
    unlocated: int
    added: int
    """Bugs that labellers found themselves."""
    kept: int
    """Accepted or added by their first reviewer. Team precision's `n` says how many were judged independently."""
    labellers: int


@dataclass(frozen=True, slots=True)
class Metrics:
    acceptance_rate: Rate
    hallucination_rate: Rate
    hallucination_upper_bound: Rate
    hallucination_rate_per_critique: Rate
    nitpick_rate: Rate
    nitpick_rate_per_critique: Rate
    unlocated_rate: Rate
    team_precision: Rate
    automation_bias: Rate
    counts: Counts
    warnings: tuple[str, ...]


def measure(ledger: Ledger) -> Metrics:
    made = [claim for claim in ledger.claims if claim.added_by is None]
    located = [claim for claim in made if claim.located]
    labelled = [(claim, votes) for claim in located if (votes := standing(claim.votes))]
    decided = [(claim, result) for claim, votes in labelled if (result := outcome(votes))]
    outcomes = {claim.id: result for claim, result in decided}
    fully_labelled = [critique for critique in ledger.critiques if critique.claim_ids <= outcomes.keys()]
    team = measure_team(claim for claim in ledger.claims if claim.located and claim.votes)

    def per_claim(share: Callable[[Outcome], float]) -> Rate:
        return rate(Observation(claim.cluster, share(result)) for claim, result in decided)

    def per_critique(share: Callable[[Outcome], float]) -> Rate:
        """The chance of at least one such claim, when one labeller's verdict is drawn for each claim."""
        return rate(
            Observation(critique.cluster, 1 - math.prod(1 - share(outcomes[id_]) for id_ in critique.claim_ids))
            for critique in fully_labelled
        )

    return Metrics(
        acceptance_rate=per_claim(lambda result: result.accepted),
        hallucination_rate=per_claim(lambda result: result.false),
        hallucination_upper_bound=per_claim(lambda result: result.false + result.unexplained),
        hallucination_rate_per_critique=per_critique(lambda result: result.false),
        nitpick_rate=per_claim(lambda result: result.nitpick),
        nitpick_rate_per_critique=per_critique(lambda result: result.nitpick),
        unlocated_rate=rate(Observation(claim.cluster, not claim.located) for claim in made),
        team_precision=team.precision,
        automation_bias=team.automation_bias,
        counts=Counts(
            claims=len(made),
            decided=len(decided),
            unsure=len(labelled) - len(decided),
            unlabelled=len(located) - len(labelled),
            unlocated=len(made) - len(located),
            added=sum(bool(standing(claim.votes)) for claim in ledger.claims if claim.added_by),
            kept=team.kept,
            labellers=len({vote.labeller_id for claim in ledger.claims for vote in claim.votes}),
        ),
        warnings=() if team.representative else (_PICKED,),
    )


_PICKED = (
    "Team precision rests on claims that were picked out for a second look, which are not a random sample. "
    "Have a second person label whole reviews."
)
