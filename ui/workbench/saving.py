"""What a person did in the browser, into the store."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import groupby

from pydantic import ValidationError

from reviewer.domain import Claim, Decision, Finish, InputError, Revision, Verdict, latest, now
from reviewer.store import Store
from reviewer.store.labelling import Labelling, Sitting

from .events import EVENT, Added, Edited, Envelope, Finished, Judged, Wording
from .lines import located
from .tickets import Ticket, TicketError


class Outcome(StrEnum):
    SAVED = "saved"
    REFUSED = "refused"
    """It can never be saved, so the browser reports it and lets it go."""
    LATER = "later"


@dataclass(frozen=True, slots=True)
class Receipt:
    id: str
    outcome: Outcome
    why: str = ""


def save(store: Store, admit: Callable[[str], Ticket], queue: Sequence[Envelope]) -> Iterator[Receipt]:
    """In order. An event that was saved before is acknowledged again and stored once."""
    arrived = now()
    for token, envelopes in groupby(queue, lambda envelope: envelope.ticket):
        try:
            ticket = admit(token)
        except TicketError as error:
            yield from (Receipt(str(envelope.id), Outcome.LATER, str(error)) for envelope in envelopes)
            continue
        with Labelling(store.database).sitting(ticket.review_id, store.labeller(ticket.name)) as sitting:
            receipts = [_save(sitting, ticket, envelope, arrived) for envelope in envelopes]
        yield from receipts


def _save(sitting: Sitting, ticket: Ticket, envelope: Envelope, arrived: datetime) -> Receipt:
    id_ = str(envelope.id)
    try:
        match event := EVENT.validate_python(envelope.event):
            case Judged():
                _judge(sitting, id_, event, arrived - timedelta(milliseconds=envelope.waited_ms), ticket.adjudicating)
            case Edited():
                claim = _reworded(sitting, sitting.wording(event.claim), event.wording)
                sitting.revise(Revision(id=id_, claim=claim, labeller=sitting.labeller))
            case Added():
                _add(sitting, id_, event)
            case Finished():
                sitting.finish(Finish(labeller=sitting.labeller, active_ms=event.active_ms))
    except ValidationError:
        return Receipt(id_, Outcome.REFUSED, "The server could not read it.")
    except InputError as error:
        return Receipt(id_, Outcome.REFUSED, str(error))
    return Receipt(id_, Outcome.SAVED)


def _judge(sitting: Sitting, id_: str, event: Judged, moment: datetime, adjudicating: bool) -> None:
    history = sitting.verdicts(event.claim)
    # A comment on one's own adjudication leaves the claim settled.
    repeats = any(v.adjudication and (v.decision, v.reason) == (event.decision, event.reason) for v in latest(history))
    verdict = Verdict(
        id=id_,
        claim_id=event.claim,
        revision=sitting.wording(event.claim, event.version).revision,
        labeller=sitting.labeller,
        decision=event.decision,
        reason=event.reason,
        comment=event.comment,
        blind=not adjudicating and sitting.was_blind(event.claim, moment),
        adjudication=event.decision is not None and (adjudicating or repeats),
        active_ms=event.active_ms,
    )
    if adjudicating and event.decision is None and (own := [v for v in history if not v.adjudication]):
        # Taking back an adjudication restores what the adjudicator had said as a labeller.
        verdict = replace(latest(own)[0], id=id_, active_ms=event.active_ms, created_at=verdict.created_at)
    sitting.judge(verdict)


def _add(sitting: Sitting, id_: str, event: Added) -> None:
    blank = Claim(id=id_, path="", location=None, quote="", title="", explanation="", score=1)
    claim, labeller = _reworded(sitting, blank, event.wording), sitting.labeller
    sitting.revise(Revision(id=id_, claim=claim, labeller=labeller, adds=True))
    accepted = Verdict(id=id_, claim_id=id_, revision=claim.revision, labeller=labeller, decision=Decision.ACCEPT)
    sitting.judge(replace(accepted, blind=True, active_ms=event.active_ms))


def _reworded(sitting: Sitting, claim: Claim, wording: Wording) -> Claim:
    if (where := wording.location) != claim.location:
        quote = "\n".join(line.text for line in located(sitting.change, where))
        # A fix replaces the lines that it was written for, and no others.
        claim = replace(claim, path=sitting.change.files[where.file].path, quote=quote, fix=None)
    return replace(claim, **dict(wording))
