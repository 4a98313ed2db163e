"""Every claim and verdict without its text: all that measuring needs, light enough for a million claims."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col

from reviewer.domain import Decision, LabellerKind, Origin, Reason

from .listing import IS_SHOWN, Condition
from .marks import Mark, is_after, mark, only_added
from .tables import AppearanceRow, ChangeRow, ClaimRow, LabellerRow, ReviewRow, SampleRow, VerdictRow

_BATCH = 200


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
    mark: Mark | None
    """Ask for what has happened since this, next time."""
    whole: bool
    """Otherwise it holds only new critiques, and the claims that are new or have a new verdict."""


def read(session: Session, labellers: LabellerKind, since: Mark | None) -> Ledger:
    """Real claims, with the real verdicts of one kind of labeller. After a deletion it is whole, despite `since`."""
    connection = session.connection()
    now = mark(connection)
    if not (since and now and only_added(connection, since, now)):
        return Ledger(_claims(connection, labellers, None), _critiques(connection), now, whole=True)
    touched = sa.union_all(
        sa.select(col(ClaimRow.id)).where(is_after(since, ClaimRow)),
        sa.select(col(VerdictRow.claim_id)).where(is_after(since, VerdictRow)),
    )
    new_reviews = sa.select(col(ReviewRow.id)).where(is_after(since, ReviewRow)).correlate(None)
    critiques = _critiques(connection, col(ReviewRow.id).in_(new_reviews))
    return Ledger(_claims(connection, labellers, touched), critiques, now, whole=False)


def _claims(connection: sa.Connection, labellers: LabellerKind, ids: sa.CompoundSelect[Any] | None) -> list[Entry]:
    of_kind = set(connection.scalars(sa.select(col(LabellerRow.id)).filter_by(kind=labellers)))
    verdicts = (
        sa.select(*(getattr(VerdictRow, name) for name in Vote._fields))
        .where(col(VerdictRow.origin) == Origin.REAL)
        .order_by(col(VerdictRow.created_at), col(VerdictRow.id))
    )
    claims = sa.select(col(ClaimRow.id), col(ClaimRow.cluster), col(ClaimRow.located), col(ClaimRow.added_by)).where(
        col(ClaimRow.origin) == Origin.REAL
    )
    if ids is not None:
        verdicts = verdicts.where(col(VerdictRow.claim_id).in_(ids))
        claims = claims.where(col(ClaimRow.id).in_(ids))
    # The labellers are picked here: asked to, SQLite walks their index, which is slower than one scan.
    votes = defaultdict(list)
    for vote in map(Vote._make, _rows(connection, verdicts)):
        if vote.labeller_id in of_kind:
            votes[vote.claim_id].append(vote)
    return [
        Entry(claim_id, cluster, located, added_by, votes[claim_id])
        for claim_id, cluster, located, added_by in _rows(connection, claims)
        if added_by is None or added_by in of_kind
    ]


def _rows(connection: sa.Connection, query: sa.Executable) -> Iterator[Any]:
    """In small batches: one at a time is slow, and all at once keeps the garbage collector busy."""
    return chain.from_iterable(connection.execute(query).partitions(_BATCH))


def _critiques(connection: sa.Connection, *conditions: Condition) -> set[CritiqueEntry]:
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
        .where(col(ChangeRow.origin) == Origin.REAL, IS_SHOWN, *conditions)
    )
    members = defaultdict(list)
    for review_id, cluster, critic, model, claim_id in _rows(connection, shown):
        members[review_id, cluster, critic, model].append(claim_id)
    return {
        CritiqueEntry(cluster, critic, model, frozenset(ids)) for (_, cluster, critic, model), ids in members.items()
    }
