"""What the page is told about a review."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reviewer.domain import Category, InputError, Location, Review, Severity, Status, printable
from reviewer.reports import claims_as_markdown, critics_line, failures, headline, usage_line
from reviewer.settings import read_config
from reviewer.store import Store
from reviewer.store.disputes import Disputes

from .cards import Card, cards
from .diff import FileView, is_in_hunks
from .tickets import Ticket

FileViews = Callable[[Review, frozenset[Location]], list[FileView]]
_DEFAULT_GUIDELINES = Path(__file__).with_name("guidelines.txt")


@dataclass(frozen=True, slots=True)
class Unlocated:
    path: str
    quote: str
    title: str
    explanation: str
    severity: Severity


@dataclass(frozen=True, slots=True)
class ReviewView:
    id: str
    title: str
    description: str
    status: Status
    headline: str
    facts: list[str]
    failures: list[str]
    notes: list[str]
    files: list[FileView]
    claims: list[Card]
    unlocated: list[Unlocated]
    name: str
    finished: bool
    adjudicating: bool
    guidelines: str
    severities: tuple[Severity, ...] = tuple(Severity)
    categories: tuple[Category, ...] = tuple(Category)


@dataclass(frozen=True, slots=True)
class Summary:
    """What follows Finish."""

    markdown: str
    others: int
    """How many other labellers' work there is to compare with."""
    next: str | None


def review_view(store: Store, ticket: Ticket, file_views: FileViews, guidelines: Path | None) -> ReviewView:
    labelled, labeller = store.get(ticket.review_id), store.labeller(ticket.name)
    review, change = labelled.review, labelled.review.change
    disputed = None
    if ticket.adjudicating:
        queue = Disputes(store.database).queue(labeller, review.id)
        disputed = frozenset(id_ for entry in queue if entry.finished for id_ in entry.claim_ids)
    claims = cards(labelled, labeller, disputed)
    places = (card.wording.location for card in claims if card.version)
    facts = [critics_line(review), usage_line(review.usage), change.repository, change.source]
    return ReviewView(
        id=review.id,
        title=printable(change.title),
        description=printable(change.description),
        status=review.status,
        headline=headline(review),
        facts=[printable(fact) for fact in facts if fact],
        failures=[printable(failure) for failure in failures(review)],
        notes=[printable(f"{critique.critic}: {note}") for critique in review.critiques for note in critique.notes],
        files=file_views(review, frozenset(p for p in places if not is_in_hunks(change.files[p.file], p))),
        claims=claims,
        unlocated=[
            Unlocated(printable(c.path), printable(c.quote), printable(c.title), printable(c.explanation), c.severity)
            for c in review.unlocated
        ],
        name=labeller.name,
        finished=labelled.finished_by(labeller),
        adjudicating=ticket.adjudicating,
        guidelines=_guidelines(guidelines or _DEFAULT_GUIDELINES),
    )


def summary(store: Store, ticket: Ticket) -> Summary:
    labeller = store.labeller(ticket.name)
    seen = store.get(ticket.review_id).seen_by(labeller)
    others = {v.labeller_id for v in seen.verdicts} | {r.labeller_id for r in seen.revisions}
    return Summary(
        markdown=claims_as_markdown(seen.review.change, seen.accepted_by(labeller)),
        others=len(others - {labeller.id}),
        next=store.next_review(ticket.name, ticket.review_id),
    )


def _guidelines(path: Path) -> str:
    """Trouble with the file is shown in its place, and keeps nobody from labelling."""
    try:
        text = read_config(path.expanduser())
    except InputError as error:
        text = str(error)
    if text is None:
        text = f"The team's guidelines should be in {path}, but there is no such file."
    return printable("\n".join(text.removeprefix("\ufeff").splitlines()))
