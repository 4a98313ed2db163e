"""Every claim and verdict without its text: all that measuring needs, light enough for a million claims."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col

from reviewer.domain import Decision, Exposure, LabellerKind, Origin, Reason

from .tables import AppearanceRow, ChangeRow, ClaimRow, LabellerRow, ReviewRow, SampleRow, VerdictRow


class Vote(NamedTuple):
    """A verdict, reduced."""

    id: str
    claim_id: str
    labeller_id: str
    supersedes: str | None
    decision: Decision | None
    reason: Reason | None
    blind: bool
    adjudication: bool
    selection_probability: float | None


class Entry(NamedTuple):
    """A claim, reduced."""

    id: str
    cluster: str
    located: bool
    added_by: str | None
    votes: list[Vote]
    """The whole history, oldest first."""


class CritiqueEntry(NamedTuple):
    cluster: str
    critic: str
    model: str | None
    claim_ids: frozenset[str]
    """The claims that were shown."""


@dataclass(frozen=True, slots=True)
class Ledger:
    claims: list[Entry]
    critiques: set[CritiqueEntry]
    """Those with a claim. A critique that a second review repeated is here once."""


def read(session: Session, labellers: LabellerKind) -> Ledger:
    """Real claims, with the real verdicts of one kind of labeller."""
    connection = session.connection()
    of_kind = sa.select(col(LabellerRow.id)).filter_by(kind=labellers)
    verdicts = (
        sa.select(*(getattr(VerdictRow, name) for name in Vote._fields))
        .where(col(VerdictRow.origin) == Origin.REAL, col(VerdictRow.labeller_id).in_(of_kind))
        .order_by(col(VerdictRow.created_at), col(VerdictRow.id))
    )
    votes = defaultdict(list)
    for vote in map(Vote._make, connection.execute(verdicts)):
        votes[vote.claim_id].append(vote)
    claims = sa.select(col(ClaimRow.id), col(ClaimRow.cluster), col(ClaimRow.located), col(ClaimRow.added_by)).where(
        col(ClaimRow.origin) == Origin.REAL, col(ClaimRow.added_by).is_(None) | col(ClaimRow.added_by).in_(of_kind)
    )
    return Ledger([Entry(*row, votes[row[0]]) for row in connection.execute(claims)], _critiques(connection))


def _critiques(connection: sa.Connection) -> set[CritiqueEntry]:
    made_here = (col(SampleRow.review_id) == ReviewRow.id) & (col(SampleRow.claim_id) == AppearanceRow.claim_id)
    shown = (
        sa.select(
            col(ReviewRow.id),
            col(ChangeRow.fingerprint),
            col(SampleRow.critic),
            col(SampleRow.model),
            col(SampleRow.claim_id),
        )
        .join_from(ReviewRow, ChangeRow)
        .join(AppearanceRow)
        .join(SampleRow, made_here)
        .where(
            col(ChangeRow.origin) == Origin.REAL,
            col(AppearanceRow.exposure) == Exposure.SHOWN,
            col(AppearanceRow.location).is_not(None),
        )
    )
    members = defaultdict(list)
    for review_id, cluster, critic, model, claim_id in connection.execute(shown):
        members[review_id, cluster, critic, model].append(claim_id)
    return {
        CritiqueEntry(cluster, critic, model, frozenset(ids)) for (_, cluster, critic, model), ids in members.items()
    }
