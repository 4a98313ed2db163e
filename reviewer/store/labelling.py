"""Recording one labeller's work on one review."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property

import sqlalchemy as sa
from sqlmodel import Session, col, select

from reviewer.domain import Change, Claim, Finish, InputError, Labeller, Revision, Verdict, latest

from . import labels
from .database import Database
from .rows import from_row
from .tables import AppearanceRow, ChangeRow, ClaimRow, FinishRow, ReviewRow, RevisionRow, VerdictRow


class Sitting:
    """One transaction. Every write is safe to repeat."""

    def __init__(self, session: Session, review_id: str, labeller: Labeller) -> None:
        self._session = session
        self._review_id = review_id
        self.labeller = labeller

    @cached_property
    def change(self) -> Change:
        return from_row(Change, self._session.get_one(ChangeRow, self._review().change_id))

    def wording(self, claim_id: str, revision_id: str | None = None) -> Claim:
        """The claim as that revision has it, or else as its critic or finder does."""
        here = {"review_id": self._review_id, "claim_id": claim_id}
        if revision_id is not None:
            if revision := self._session.exec(select(RevisionRow).filter_by(id=revision_id, **here)).first():
                return revision.claim
        elif appearance := self._session.exec(select(AppearanceRow).filter_by(**here)).first():
            return from_row(Claim, appearance, id=claim_id)
        elif (claim := self._session.get(ClaimRow, claim_id)) and (found := self._revision(claim_id, claim.added_by)):
            return found.claim
        raise InputError("Its claim has been deleted.")

    def verdicts(self, claim_id: str) -> list[Verdict]:
        """The labeller's own, oldest first."""
        rows = select(VerdictRow).filter_by(claim_id=claim_id, labeller_id=self.labeller.id)
        ordered = self._session.exec(rows.order_by(col(VerdictRow.created_at)))
        return [from_row(Verdict, row, labeller=self.labeller) for row in ordered]

    def was_blind(self, claim_id: str, moment: datetime) -> bool:
        """Whether nobody else's word on the claim was open to the labeller, as after finishing any review of it."""
        reviews = sa.union(
            select(AppearanceRow.review_id).filter_by(claim_id=claim_id),
            select(RevisionRow.review_id).filter_by(claim_id=claim_id),
        )
        finished = sa.exists().where(
            col(FinishRow.review_id).in_(reviews),
            col(FinishRow.labeller_id) == self.labeller.id,
            col(FinishRow.created_at) <= moment,
        )
        others = (
            sa.exists().where(
                col(table.claim_id) == claim_id,
                col(table.labeller_id) != self.labeller.id,
                col(table.created_at) <= moment,
            )
            for table in (VerdictRow, RevisionRow)
        )
        return not self._session.scalar(sa.select(finished & sa.or_(*others)))

    def judge(self, verdict: Verdict) -> None:
        labels.append_verdict(self._session, verdict)

    def revise(self, revision: Revision) -> None:
        last = self._revision(revision.claim_id, revision.labeller_id)
        chained = replace(revision, supersedes=last.id if last else None)
        labels.insert_revisions(self._session, self._review_id, self.change, [chained])

    def finish(self, finish: Finish) -> None:
        """The first one stands."""
        labels.insert_finishes(self._session, self._review().id, [finish])

    def _review(self) -> ReviewRow:
        if review := self._session.get(ReviewRow, self._review_id):
            return review
        raise InputError("Its review has been deleted.")

    def _revision(self, claim_id: str, labeller_id: str | None) -> RevisionRow | None:
        rows = select(RevisionRow).filter_by(review_id=self._review_id, claim_id=claim_id, labeller_id=labeller_id)
        return next(iter(latest(self._session.exec(rows.order_by(col(RevisionRow.created_at))))), None)


class Labelling:
    """A review's id is given whole here."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def sitting(self, review_id: str, labeller: Labeller) -> Iterator[Sitting]:
        with self._database.write() as session:
            yield Sitting(session, review_id, labeller)

    def has_finished(self, review_id: str, labeller: Labeller) -> bool:
        with self._database.read() as session:
            return session.get(FinishRow, {"review_id": review_id, "labeller_id": labeller.id}) is not None
