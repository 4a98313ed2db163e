"""Which page is shown, and to whom."""

from pathlib import Path

import streamlit as st

from reviewer.domain import ReviewerError
from reviewer.workspace import Workspace, own_name

from ..workbench import Ticket, Tickets
from .inbox import show_inbox
from .markup import show_problem
from .metrics import show_metrics
from .new_review import show_new_review
from .review import show_review

_STATIC = Path(__file__).parents[1] / "static"


def show_page(workspace: Workspace, tickets: Tickets) -> None:
    name = _labeller_name()

    def review_or_inbox() -> None:
        if review_id := st.query_params.get("review"):
            show_review(tickets, Ticket(workspace.store.review_id(review_id), workspace.store.labeller(name).name))
        else:
            show_inbox(workspace.store, name)

    def new_review() -> None:
        if review := show_new_review(workspace):
            st.switch_page(home, query_params={"review": review.id, "as": name})

    st.set_page_config(page_icon=_STATIC / "icon.svg", layout="wide")
    st.html(_STATIC / "pages.css")
    # A link to the current page keeps the query, so the way back from a review must be another page.
    home = st.Page(review_or_inbox, title="Reviews", default=True, visibility="hidden")
    pages = [
        home,
        st.Page(lambda: show_inbox(workspace.store, name), title="Reviews", url_path="reviews"),
        st.Page(new_review, title="New review", url_path="new"),
        st.Page(lambda: show_metrics(workspace.store), title="Metrics", url_path="metrics"),
    ]
    try:
        st.navigation(pages, position="top").run()
    except ReviewerError as error:
        show_problem(str(error))


def _labeller_name() -> str:
    """The address names the labeller. Moving between pages clears it, so the session remembers.

    Writing it back to the address would add to the browser's history and trap the Back button.
    """
    name = st.query_params.get("as", "").strip() or st.session_state.get("name") or own_name()
    st.session_state["name"] = name
    return name
