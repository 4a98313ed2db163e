"""A review together with all that people did with it. This is the unit that is shown, exported and imported."""

from dataclasses import dataclass, field
from datetime import datetime

from .claims import Claim
from .identity import new_id, now
from .reviews import Review
from .verdicts import Labeller, Verdict, latest


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """A labeller's own wording of a claim. The critic's wording stays in the review."""

    id: str = field(default_factory=new_id)
    claim: Claim
    labeller: Labeller
    adds: bool = False
    """The labeller found this bug; no critic claimed it."""
    supersedes: str | None = None
    created_at: datetime = field(default_factory=now)

    @property
    def claim_id(self) -> str:
        return self.claim.id

    @property
    def labeller_id(self) -> str:
        return self.labeller.id


@dataclass(frozen=True, slots=True, kw_only=True)
class Finish:
    """A labeller is done with a review, so a bug that they did not add is one that they did not see."""

    labeller: Labeller
    active_ms: int | None = None
    created_at: datetime = field(default_factory=now)


@dataclass(frozen=True, slots=True)
class LabelledReview:
    review: Review
    verdicts: tuple[Verdict, ...] = ()
    """The whole history of the review's claims, oldest first, including verdicts given in other reviews."""
    revisions: tuple[Revision, ...] = ()
    finishes: tuple[Finish, ...] = ()

    def standing(self) -> dict[str, list[Verdict]]:
        """The verdicts in force, by claim id."""
        by_claim: dict[str, list[Verdict]] = {}
        for verdict in latest(self.verdicts):
            if verdict.decision is not None:
                by_claim.setdefault(verdict.claim_id, []).append(verdict)
        return by_claim

    def added(self) -> list[Claim]:
        """The bugs that labellers found themselves and have not withdrawn, as they last worded them."""
        stood_by = {(v.claim_id, v.labeller_id) for verdicts in self.standing().values() for v in verdicts}
        found = {(r.claim_id, r.labeller_id) for r in self.revisions if r.adds} & stood_by
        return [r.claim for r in latest(self.revisions) if (r.claim_id, r.labeller_id) in found]
