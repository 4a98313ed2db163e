"""What a claim's verdicts amount to."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.domain import Decision, Reason, latest
from reviewer.store import Vote


class Outcome(NamedTuple):
    """The shares of the deciding verdicts that said each thing."""

    accepted: float
    false: float
    nitpick: float
    unexplained: float
    """Rejected with no reason given."""


class Check(NamedTuple):
    """The first reviewer's verdict, and the judgements that were made independently of it."""

    kept: bool = False
    seconded: bool = False
    """There is an independent verdict, even if it is only "unsure"."""
    drawn: bool = False
    weight: float = 1.0
    judged: bool = False
    confirmed: float = 0.0
    refuted: float = 0.0
    """The shares of the independent judgements that said accept, and false."""


def standing(votes: Sequence[Vote]) -> list[Vote]:
    """Each labeller's verdict in force, in the order in which they first judged the claim."""
    return [vote for vote in (latest(votes) if len(votes) > 1 else votes) if vote.decision is not None]


def outcome(votes: Sequence[Vote]) -> Outcome | None:
    """The adjudication if there is one, else the average of `votes`. None when nobody accepted or rejected."""
    deciding = [vote for vote in votes if vote.adjudication] or votes
    rejected = [vote.reason for vote in deciding if vote.decision is Decision.REJECT]
    accepted = sum(vote.decision is Decision.ACCEPT for vote in deciding)
    if not (count := accepted + len(rejected)):
        return None
    false, nitpick, unexplained = (rejected.count(reason) / count for reason in (Reason.FALSE, Reason.NITPICK, None))
    return Outcome(accepted / count, false, nitpick, unexplained)


def check(votes: Sequence[Vote]) -> Check:
    """`votes` is the whole history."""
    first = next((vote for vote in standing(votes) if not vote.adjudication), None)
    if first is None:
        return Check()
    # A blind verdict still counts after its labeller has seen the others' and changed their mind.
    unswayed = [vote for vote in votes if vote.blind or vote.adjudication or vote.decision is None]
    independent = standing([vote for vote in unswayed if vote.labeller_id != first.labeller_id])
    chances = [chance for vote in independent if (chance := vote.selection_probability)]
    truth = outcome(independent)
    return Check(
        kept=first.decision is Decision.ACCEPT,
        seconded=bool(independent),
        drawn=bool(chances),
        weight=1 / max(chances, default=1),
        judged=truth is not None,
        confirmed=truth.accepted if truth else 0,
        refuted=truth.false if truth else 0,
    )
