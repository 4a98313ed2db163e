"""What a person can do in the browser, as the page sends it."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field, JsonValue, StringConstraints, TypeAdapter

from reviewer.domain import Category, Decision, Location, Reason, Severity, printable

_CENTURY_MS = 100 * 365 * 24 * 3600 * 1000

Milliseconds = Annotated[int, Field(ge=0, lt=2**31)]
Text = Annotated[str, StringConstraints(max_length=10_000), AfterValidator(printable)]


class Envelope(BaseModel):
    """Its event is read apart from the others, so that a bad one cannot hold up a queue."""

    id: UUID
    ticket: str
    event: JsonValue
    waited_ms: int = Field(default=0, ge=0, le=_CENTURY_MS)
    """How long ago it happened. Unlike a time of day, this needs no agreement between two clocks."""


class Wording(BaseModel):
    """The part of a claim that a person can write."""

    title: Annotated[Text, StringConstraints(min_length=1)]
    explanation: Text
    severity: Severity
    category: Category
    location: Location


class Judged(BaseModel):
    kind: Literal["verdict"]
    claim: str
    version: str | None = None
    """The id of the `Revision` on the screen, or None for the critic's wording."""
    decision: Decision | None
    reason: Reason | None = None
    comment: Text = ""
    active_ms: Milliseconds | None = None


class Edited(BaseModel):
    """The envelope's id becomes the revision's."""

    kind: Literal["edit"]
    claim: str
    wording: Wording


class Added(BaseModel):
    """The envelope's id becomes that of the claim, of its revision and of its finder's verdict."""

    kind: Literal["add"]
    wording: Wording
    active_ms: Milliseconds | None = None


class Finished(BaseModel):
    kind: Literal["finish"]
    active_ms: Milliseconds | None = None


Event = Judged | Edited | Added | Finished
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
