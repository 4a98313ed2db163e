"""A review as one labeller is to see it."""

from dataclasses import dataclass

from reviewer.domain import (
    Category,
    Claim,
    Decision,
    Evidence,
    LabelledReview,
    Labeller,
    Location,
    Reason,
    Severity,
    Status,
    printable,
)
from reviewer.reports import critics_line, failures, headline, usage_line

from .diff import FileView


@dataclass(frozen=True, slots=True)
class ClaimView:
    id: str
    path: str
    location: Location | None
    quote: str
    title: str
    explanation: str
    severity: Severity
    category: Category
    fix: str | None
    evidence: list[Evidence]
    critics: list[str]
    score: float


@dataclass(frozen=True, slots=True)
class VerdictView:
    decision: Decision | None
    reason: Reason | None


@dataclass(frozen=True, slots=True)
class ReviewView:
    title: str
    description: str
    status: Status
    headline: str
    facts: list[str]
    failures: list[str]
    notes: list[str]
    files: list[FileView]
    claims: list[ClaimView]
    unlocated: list[ClaimView]
    name: str
    verdicts: dict[str, VerdictView]
    """The labeller's own, by claim id. Nobody else's are sent."""


def review_view(labelled: LabelledReview, labeller: Labeller, files: list[FileView]) -> ReviewView:
    review, change = labelled.review, labelled.review.change
    own = (v for verdicts in labelled.standing().values() for v in verdicts if v.labeller_id == labeller.id)
    facts = [critics_line(review), usage_line(review.usage), change.repository, change.source]
    return ReviewView(
        title=printable(change.title),
        description=printable(change.description),
        status=review.status,
        headline=headline(review),
        facts=[printable(fact) for fact in facts if fact],
        failures=[printable(failure) for failure in failures(review)],
        notes=[printable(f"{critique.critic}: {note}") for critique in review.critiques for note in critique.notes],
        files=files,
        claims=[_claim_view(claim) for claim in review.shown],
        unlocated=[_claim_view(claim) for claim in review.unlocated],
        name=labeller.name,
        verdicts={verdict.claim_id: VerdictView(verdict.decision, verdict.reason) for verdict in own},
    )


def _claim_view(claim: Claim) -> ClaimView:
    return ClaimView(
        id=claim.id,
        path=printable(claim.path),
        location=claim.location,
        quote=printable(claim.quote),
        title=printable(claim.title),
        explanation=printable(claim.explanation),
        severity=claim.severity,
        category=claim.category,
        fix=claim.fix and printable(claim.fix),
        evidence=[Evidence(printable(item.source), printable(item.detail)) for item in claim.evidence],
        critics=claim.critics,
        score=claim.score,
    )
