"""The list of reviews."""

import math
from urllib.parse import urlencode
from xml.etree.ElementTree import Element

import streamlit as st

from reviewer.domain import Status, counted
from reviewer.store import ReviewSummary, Store

from .markup import show, show_empty, tag

_PAGE_SIZE = 25


def show_inbox(store: Store, name: str) -> None:
    st.title("Reviews", anchor=False)
    total = store.count()
    if not total:
        new = tag("a", "Start a new review", href=f"/new?{urlencode({'as': name})}")
        show_empty("No reviews yet", new, ", or run ", tag("code", "reviewer review"), " in a repository.")
        return
    rows = st.container()
    page = st.pagination(math.ceil(total / _PAGE_SIZE), key="page", bind="query-params") if total > _PAGE_SIZE else 1
    with rows:
        summaries = store.summaries(_PAGE_SIZE, (page - 1) * _PAGE_SIZE)
        heading = tag("div.heading", tag("strong", counted(total, "review")), tag("span.muted", f"Labelling as {name}"))
        show(tag("div.box", heading, *(_row(summary, name) for summary in summaries)))


def _row(summary: ReviewSummary, name: str) -> Element:
    when = f"{summary.created_at.astimezone():%Y-%m-%d %H:%M}"
    facts = [when, summary.repository, summary.source, ", ".join(summary.critics)]
    status = [] if summary.status is Status.COMPLETE else [tag("span.badge", summary.status.capitalize())]
    return tag(
        "a.review",
        tag("div", tag("strong", summary.title), *status, tag("div.muted.small", " · ".join(filter(None, facts)))),
        _progress(summary),
        href=f"/?{urlencode({'review': summary.id, 'as': name})}",
    )


def _progress(summary: ReviewSummary) -> Element:
    if not summary.claims:
        return tag("div.tally.muted", "No claims" if summary.status is Status.COMPLETE else "Not fully reviewed")
    bar = tag("progress", value=str(summary.labelled), max=str(summary.claims))
    return tag("div.tally", f"{summary.labelled:,} of {counted(summary.claims, 'claim')} judged", bar)
