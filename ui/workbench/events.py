"""What a person did in the browser, into the store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field, JsonValue, ValidationError

from reviewer.domain import Decision, InputError, Labeller, Reason, Verdict
from reviewer.store import Store

from .tickets import Ticket, Tickets


class Envelope(BaseModel):
    """Its event is read apart from the others, so that a bad one cannot hold up a queue."""

    id: UUID
    ticket: str
    event: JsonValue


class VerdictEvent(BaseModel):
    kind: Literal["verdict"]
    claim: str
    decision: Decision | None
    reason: Reason | None = None
    active_ms: int | None = Field(default=None, ge=0, lt=2**31)


class Outcome(StrEnum):
    SAVED = "saved"
    REFUSED = "refused"
    """It can never be saved, so the browser reports it and lets it go."""
    LATER = "later"


@dataclass(frozen=True, slots=True)
class Receipt:
    id: UUID
    outcome: Outcome
    why: str = ""


def save(store: Store, tickets: Tickets, queue: Sequence[Envelope]) -> Iterator[Receipt]:
    """In order. An event that was saved before is acknowledged again and stored once."""
    for token, envelopes in groupby(queue, lambda envelope: envelope.ticket):
        if ticket := tickets.read(token):
            yield from _save_under(store, ticket, list(envelopes))
        else:
            yield from (Receipt(e.id, Outcome.LATER, "The server is using another database.") for e in envelopes)


def _save_under(store: Store, ticket: Ticket, envelopes: Sequence[Envelope]) -> list[Receipt]:
    labeller, revisions = store.labeller(ticket.name), store.revisions(ticket.review_id)
    verdicts, receipts = [], []
    for envelope in envelopes:
        try:
            verdicts.append(_verdict(envelope, labeller, revisions))
            receipts.append(Receipt(envelope.id, Outcome.SAVED))
        except InputError as error:
            receipts.append(Receipt(envelope.id, Outcome.REFUSED, str(error)))
    store.record(verdicts)
    return receipts


def _verdict(envelope: Envelope, labeller: Labeller, revisions: Mapping[str, str]) -> Verdict:
    try:
        event = VerdictEvent.model_validate(envelope.event)
    except ValidationError:
        raise InputError("The server could not read it.") from None
    if event.claim not in revisions:
        raise InputError("Its claim has been deleted.")
    return Verdict(
        id=str(envelope.id),
        claim_id=event.claim,
        revision=revisions[event.claim],
        labeller=labeller,
        decision=event.decision,
        reason=event.reason,
        # The page shows nobody else's verdicts.
        blind=True,
        active_ms=event.active_ms,
    )
