"""The queue of claims that wait for an adjudicator."""

from xml.etree.ElementTree import Element

import streamlit as st

from reviewer.domain import InputError, LabelledReview, counted
from reviewer.store.disputes import DisputedReview, Disputes

from ..visit import Viewer, Visit
from .markup import link, show, show_empty, tag

_LISTED = 20


def show_disagreements(visit: Visit) -> None:
    st.title("Disagreements", anchor=False)
    store, viewer = visit.workspace.store, visit.viewer
    if not viewer.adjudicator:
        raise InputError("Only an adjudicator can settle disagreements.")
    queue = Disputes(store.database).queue(store.labeller(viewer.name))
    ready, blind = [entry for entry in queue if entry.finished], [entry for entry in queue if not entry.finished]
    if not queue:
        advice = "When two people label a review and their verdicts on a claim conflict, the claim waits here."
        show_empty("Nothing to settle", advice)
    if ready:
        heading = f"{counted(sum(len(entry.claim_ids) for entry in ready), 'claim')} to settle"
        show(_box(heading, len(ready), [_ready(entry, store.get(entry.id), viewer) for entry in ready[:_LISTED]]))
    if blind:
        why = "These hold disagreements too. So that your own verdicts are blind, you see which once you have finished."
        rows = [_link(entry, viewer, "Label it") for entry in blind[:_LISTED]]
        show(tag("p.muted", why), _box(f"{counted(len(blind), 'review')} to finish first", len(blind), rows))


def _box(heading: str, reviews: int, rows: list[Element]) -> Element:
    more = f"The oldest {len(rows)} of {reviews:,} reviews" if reviews > len(rows) else ""
    return tag("div.box", tag("div.heading", tag("strong", heading), tag("span.muted", more)), *rows)


def _ready(entry: DisputedReview, labelled: LabelledReview, viewer: Viewer) -> Element:
    standing, lines = labelled.standing(), []
    for claim in [*labelled.review.claims, *labelled.added()]:
        if claim.id in entry.claim_ids:
            said = (f"{v.labeller.name}: {v.decision} {v.reason or ''}".strip() for v in standing.get(claim.id, []))
            lines.append(tag("div.small", claim.title, tag("span.muted", *(f" · {words}" for words in said))))
    return _link(entry, viewer, f"Settle {counted(len(lines), 'claim')}", *lines)


def _link(entry: DisputedReview, viewer: Viewer, action: str, *details: Element) -> Element:
    query = {"review": entry.id} | ({"adjudicate": "1"} if entry.finished else {})
    title = tag("div", tag("strong", entry.title), *details)
    return link("a.review", viewer, "/", title, tag("span"), tag("div.tally", action), **query)
