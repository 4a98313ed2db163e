"""How often the critics are wrong."""

from xml.etree.ElementTree import Element

import streamlit as st

from reviewer.measure import Figure, figures, measure, tally
from reviewer.store import Store

from .markup import show, show_empty, tag

_HEADLINES = 4


def show_metrics(store: Store) -> None:
    st.title("Metrics", anchor=False)
    metrics = measure(store.ledger())
    if not metrics.counts.decided:
        advice = "Open a review, and accept or reject its claims." if metrics.counts.claims else "Start a new review."
        show_empty("No verdicts yet", advice)
    measured = figures(metrics)
    show(
        *(tag("p.warning", warning) for warning in metrics.warnings),
        tag("div.tiles", *map(_tile, measured[:_HEADLINES])),
        tag("div.box", *map(_row, measured[_HEADLINES:])),
        tag("p.muted", f"{tally(metrics)} Only people's verdicts count."),
    )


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
