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
