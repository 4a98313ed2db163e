"""How often the critics are wrong."""

import io
from functools import partial
from xml.etree.ElementTree import Element

import streamlit as st

from reviewer.datasets import write_jsonl
from reviewer.measure import Figure, Meter, figures, tally
from reviewer.models import in_background
from reviewer.store import Store

from ..visit import Visit
from .markup import link, show, show_empty, tag

_HEADLINES = 4
_MOST_DOWNLOADED = 1000
"""Reviews. A download is built in memory, while the command writes as it reads."""


def show_metrics(visit: Visit) -> None:
    st.title("Metrics", anchor=False)
    with st.spinner("Reading every verdict, once"):
        metrics = _meter(visit.workspace.store).read()
    if not metrics.counts.claims:
        new = link("a", visit.viewer, "/new", "Start a new review")
        show_empty("No claims yet", new, ", and accept or reject its claims.")
    elif not metrics.counts.decided:
        inbox = link("a", visit.viewer, "/reviews", "Open a review")
        show_empty("No verdicts yet", inbox, ", and accept or reject its claims.")
    measured = figures(metrics)
    show(
        *(tag("p.warning", warning) for warning in metrics.warnings),
        tag("div.tiles", *map(_tile, measured[:_HEADLINES])),
        tag("div.box", *map(_row, measured[_HEADLINES:])),
        tag("p.muted", f"{tally(metrics)} Only people's verdicts count."),
    )
    # The export holds everybody's verdicts, so it is for whoever can read the database anyway.
    if not visit.viewer.logged_in:
        _offer_export(visit.workspace.store)


def prepare_metrics(store: Store) -> None:
    """Begin the one slow reading before anybody waits for it."""
    _meter(store)


@st.cache_resource(hash_funcs={Store: id}, show_spinner=False)
def _meter(store: Store) -> Meter:
    meter = Meter(store)
    in_background(meter.read)  # If it fails, so will the page's own reading, which says why.
    return meter


def _offer_export(store: Store) -> None:
    if (count := store.count()) > _MOST_DOWNLOADED:
        show(tag("p.muted", "To export every review and verdict, run ", tag("code", "reviewer export -o FILE"), "."))
    elif count:
        label = "Download every review and verdict (JSONL)"
        st.download_button(label, partial(_export, store), "reviews.jsonl", "application/jsonl", on_click="ignore")


def _export(store: Store) -> bytes:
    stream = io.BytesIO()
    write_jsonl(store.everything(), stream)
    return stream.getvalue()


def _tile(figure: Figure) -> Element:
    return tag("div.tile", tag("strong", figure.name), *_numbers(figure), tag("p.muted.small", figure.sentence))


def _row(figure: Figure) -> Element:
    meaning = tag("div", tag("strong", figure.name), tag("div.muted.small", figure.sentence))
    return tag("div.figure", meaning, *_numbers(figure))


def _numbers(figure: Figure) -> list[Element]:
    if figure.rate.value is None:
        return [tag("div.value.muted", figure.value), tag("div.muted.small", "n = 0")]
    spread = f"95% interval {figure.interval}, n = {figure.rate.n:,}"
    return [tag("div.value", figure.value), tag("div.small", spread)]
