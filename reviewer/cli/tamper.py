"""`reviewer tamper`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import reviewer
from reviewer.domain import counted

from .output import tell


def tamper(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE", help="A commit, a range, a diff file, a source file or a folder. None: recent commits."
        ),
    ] = None,
    repo: Annotated[Path | None, typer.Option(metavar="DIR", help="The repository. Default: this folder.")] = None,
    count: Annotated[int, typer.Option(metavar="N", min=1, help="How many pairs to make.")] = 50,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed and sources give the same cases.")] = 0,
    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", metavar="KIND", help="Only this kind of bug, such as boundary or swap; repeatable."),
    ] = None,
    max_lines: Annotated[int, typer.Option(metavar="N", min=1, help="The most added lines in a case.")] = 60,
    context: Annotated[
        bool, typer.Option("--context", help="Add the unchanged source files that a change refers to.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
) -> None:
    """Put bugs into real code, to make cases for `bench`.

    \b
    Each buggy case comes with its clean twin. Your files are only read.
      reviewer tamper -o cases.jsonl
      reviewer tamper v1.0..v2.0 --count 200 -o cases.jsonl
      reviewer tamper src --kind boundary --kind negation -o cases.jsonl
    """
    file = None if str(output) == "-" else output
    cases = reviewer.Reviewer().tamper(
        *sources or (),
        repo=repo,
        count=count,
        seed=seed,
        kinds=kinds or (),
        max_lines=max_lines,
        context=context,
        to=file or sys.stdout.buffer,
    )
    pairs = len(cases) // 2
    tell(f"Made {counted(pairs, 'pair')} of cases" + (f" in {file}." if file else "."))
    if pairs < count:
        tell(f"The sources have no room for {count:,}. Name more of them, or lower --max-lines.")
