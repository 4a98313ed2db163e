"""One database and one configuration, wired together for the command line, the web app and the API."""

import getpass
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from reviewer.changes import skip_matching
from reviewer.critics import Panel
from reviewer.domain import Change, Review
from reviewer.review import Watcher, review_change, unwatched
from reviewer.settings import CONFIG_NAME, Settings, complete_settings, read_config
from reviewer.store import Store


class Workspace:
    def __init__(self, given: Settings) -> None:
        self._given = given
        self.settings = complete_settings(given)

    @cached_property
    def store(self) -> Store:
        """Opened on first use, so that a dry run leaves no database behind."""
        return Store(self.settings.db)

    @cached_property
    def _panel(self) -> Panel:
        return Panel(self.store.replies)

    def close(self) -> None:
        if "store" in vars(self):
            self.store.close()

    def prepare(self) -> None:
        """Build the critics now, so that a download or a bad setting shows before any work is queued."""
        self._panel.critics(self.settings)

    def critique(self, change: Change, *, dry_run: bool = False, watcher: Watcher = unwatched) -> Review:
        """Run the critics, unless it is a dry run. Only their calls are kept, in the cache."""
        settings = complete_settings(self._given, _project_file(change))
        change = skip_matching(change, settings.skip)
        if dry_run:
            return Review(change=change, effort=settings.effort)
        return review_change(change, self._panel.critics(settings), settings.effort, watcher)

    def review(self, change: Change, *, dry_run: bool = False, watcher: Watcher = unwatched) -> Review:
        """Run the critics and store the review. A dry run does neither."""
        review = self.critique(change, dry_run=dry_run, watcher=watcher)
        if dry_run:
            return review
        self.store.add(review)
        return replace(review, change=replace(review.change, base=None, head=None))


def _project_file(change: Change) -> str | None:
    """A change must not configure its own review, so the file comes from before it."""
    if change.repository is not None:
        return change.base.read(CONFIG_NAME) if change.base else None
    touched = any(Path(file.path).name == CONFIG_NAME for file in change.files)
    return None if touched else read_config(Path(CONFIG_NAME))


def own_name() -> str:
    """Who labels when nobody is named."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "me"
