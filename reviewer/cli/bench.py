"""`reviewer bench`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import reviewer
from reviewer.domain import Progress, counted

from .options import with_critic_flags
from .output import Exit, PlainFormat, display, tell

if TYPE_CHECKING:
    from reviewer.settings import Settings

_FAILURES_SHOWN = 5


@with_critic_flags
def bench(
    settings: "Settings",
    cases: Annotated[Path, typer.Argument(metavar="CASES", help="A file of cases, such as `reviewer tamper` makes.")],
    form: Annotated[PlainFormat, typer.Option("--format", help="How to print the scores.")] = PlainFormat.TEXT,
    sample: Annotated[int | None, typer.Option(metavar="PAIRS", min=1, help="Only so many pairs, at random.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the sample, and the interval of F1.")] = 0,
    languages: Annotated[
        list[str] | None, typer.Option("--language", metavar="NAME", help="Only this language; repeatable.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write each case's claims here, as JSONL.")
    ] = None,
) -> None:
    """Score the critics on changes whose bugs are known.

    \b
    No review is stored. A model's replies are, so an interrupted run resumes.
      reviewer tamper -o cases.jsonl && reviewer bench cases.jsonl
      reviewer bench cases.jsonl --critic model --model qwen2.5-coder --sample 20
    """
    from reviewer.bench.tables import to_terminal

    with reviewer.Reviewer(settings) as api, _progress() as progress:
        card = api.bench(cases, sample=sample, seed=seed, languages=languages or (), to=output, progress=progress)
    if form is PlainFormat.JSON:
        print(json.dumps(asdict(card), indent=2))
    else:
        display(to_terminal(card))
    for failure, times in list(card.failures.items())[:_FAILURES_SHOWN]:
        tell(f"warning: in {counted(times, 'case')}, {failure}")
    raise typer.Exit(Exit.INCOMPLETE if card.overall.incomplete else Exit.DONE)


@contextmanager
def _progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each tenth."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        yield _tell_tenths
        return
    columns = "Cases", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _tell_tenths(done: int, total: int) -> None:
    if done and 10 * done // total > 10 * (done - 1) // total:
        tell(f"Reviewed {done:,} of {counted(total, 'case')}.")
