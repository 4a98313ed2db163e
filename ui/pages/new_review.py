"""A new review, from a pasted or uploaded diff or from a repository on this machine."""

import os
from collections import deque
from collections.abc import Callable
from contextlib import closing
from multiprocessing.pool import ThreadPool
from pathlib import Path

import streamlit as st

from reviewer.changes import parse_diff, read_revision
from reviewer.critics import critic_names
from reviewer.domain import Change, InputError, Review
from reviewer.workspace import Workspace

from .markup import show, tag

_SECONDS_BETWEEN_UPDATES = 0.2


def show_new_review(workspace: Workspace) -> Review | None:
    """The review, once one has been asked for and made."""
    st.title("New review", anchor=False)
    show(tag("p.muted", f"Critics: {', '.join(critic_names(workspace.settings))}"))
    forms = {"Paste a diff": _pasted, "Upload a diff": _uploaded, "Local repository": _local}
    tabs = st.tabs(list(forms))
    # Every form is drawn before any is read, so that an error leaves what was typed in place.
    readers = []
    for tab, (name, form) in zip(tabs, forms.items(), strict=True):
        with tab, st.form(name, border=False):
            read = form()
            if st.form_submit_button("Review", type="primary"):
                readers.append(read)
    return _review(workspace, readers[0]()) if readers else None


def _pasted() -> Callable[[], Change]:
    text = st.text_area("Diff", height=300, placeholder="The output of git diff, git show or diff -u", key="diff")
    return lambda: parse_diff(text.encode(errors="replace"), source="Pasted diff")


def _uploaded() -> Callable[[], Change]:
    file = st.file_uploader("A diff or patch file")

    def read() -> Change:
        if file is None:
            raise InputError("Choose a file first.")
        return parse_diff(file.getvalue(), source=file.name)

    return read


def _local() -> Callable[[], Change]:
    folder = st.text_input("Repository folder", str(Path.cwd())).strip()
    revision = st.text_input("Commit or range", placeholder="HEAD, or main..feature").strip()

    def read() -> Change:
        # Unlike `Path`, `os.path` does not raise for an unknown user, or a name that is too long.
        path = os.path.expanduser(folder.strip('"'))  # noqa: PTH111
        if not os.path.isdir(path):  # noqa: PTH112
            raise InputError(f"There is no folder {folder!r}.")
        return read_revision(Path(path), revision or "HEAD")

    return read


def _review(workspace: Workspace, change: Change) -> Review:
    """Critics report from any thread and only this one may draw, so they work on another, which Ctrl-C abandons."""
    latest = deque([("the critics", 0, 0)], maxlen=1)
    bar = st.empty()
    with closing(ThreadPool(1)) as pool:
        work = pool.apply_async(lambda: workspace.review(change, watcher=lambda *step: latest.append(step)))
        while not work.ready():
            critic, done, total = latest[0]
            steps = f": {done} of {total}" if total else ""
            bar.progress(min(done / max(total, 1), 1.0), f"Reviewing with {critic}{steps}")
            work.wait(_SECONDS_BETWEEN_UPDATES)
    bar.empty()
    return work.get()
