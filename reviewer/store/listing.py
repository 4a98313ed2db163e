"""Reviews in a line each, without loading their diffs."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, exists, func, select

from reviewer.domain import Exposure, Status

from .tables import AppearanceRow, ChangeRow, CritiqueRow, ReviewRow, VerdictRow


@dataclass(frozen=True, slots=True)
class ReviewSummary:
    id: str
    title: str
    source: str
    repository: str | None
    status: Status
    created_at: datetime
    claims: int
    """Those that are shown."""
    labelled: int
    """Those of `claims` with a verdict in force."""
    critics: tuple[str, ...]


def summaries(session: Session, limit: int | None, offset: int) -> list[ReviewSummary]:
    """Newest first."""
    page = (
        select(ReviewRow)
        .order_by(col(ReviewRow.created_at).desc(), col(ReviewRow.id))
        .limit(limit)
        .offset(offset)
        .subquery()
    )
    critics = defaultdict(list)
    ran = select(CritiqueRow.review_id, CritiqueRow.critic).join(page, page.c.id == CritiqueRow.review_id)
    for review_id, critic in session.exec(ran.order_by(col(CritiqueRow.position))):
        critics[review_id].append(critic)
    shown = select(func.count()).where(
        AppearanceRow.review_id == page.c.id,
        AppearanceRow.exposure == Exposure.SHOWN,
        col(AppearanceRow.location).is_not(None),
    )
    rows = sa.select(
        page.c.id,
        col(ChangeRow.title),
        col(ChangeRow.source),
        col(ChangeRow.repository),
        page.c.status,
        page.c.created_at,
        shown.scalar_subquery().label("claims"),
        shown.where(_has_verdict()).scalar_subquery().label("labelled"),
    ).join_from(page, ChangeRow, page.c.change_id == ChangeRow.id)
    return [
        ReviewSummary(**row, critics=tuple(critics[row["id"]]))
        for row in session.connection().execute(rows.order_by(page.c.created_at.desc(), page.c.id)).mappings()
    ]


def _has_verdict() -> sa.Exists:
    later = aliased(VerdictRow)
    return exists().where(
        col(VerdictRow.claim_id) == AppearanceRow.claim_id,
        col(VerdictRow.decision).is_not(None),
        ~exists().where(col(later.supersedes) == VerdictRow.id),
    )
