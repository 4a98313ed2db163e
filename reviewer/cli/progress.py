"""A progress bar on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from reviewer.domain import Change, printable
from reviewer.review import Watcher

_TITLE_WIDTH = 40


@contextmanager
def progress_bar(change: Change) -> Iterator[Watcher]:
    """Shown only on a terminal, and gone when the review is done."""
    console = Console(stderr=True)
    title = printable(change.title)[:_TITLE_WIDTH]
    label = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn("line"), label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda critic, done, total: bar.update(
            task, description=f"{title}: {critic}", completed=done, total=total
        )
