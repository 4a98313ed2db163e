"""`reviewer export` and `import`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import reviewer
from reviewer.domain import counted

from .output import tell


class ExportFormat(StrEnum):
    JSONL = "jsonl"


def export(
    form: Annotated[ExportFormat, typer.Option("--format", help="jsonl is lossless.")] = ExportFormat.JSONL,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
) -> None:
    """Export the reviews and verdicts as a dataset."""
    to_stdout = output is None or str(output) == "-"
    count = reviewer.Reviewer().export(sys.stdout.buffer if to_stdout or not output else output)
    tell(f"Exported {counted(count, 'review')}" + ("." if to_stdout else f" to {output}."))
    if not count:
        tell("warning: the database is empty. `reviewer doctor` says which one is in use.")


def import_(file: Annotated[Path, typer.Argument(metavar="FILE", help="Written by `reviewer export`.")]) -> None:
    """Merge an export into this database.

    What is here already is left as it is, and a bad line imports nothing.
    """
    tell(f"Imported {counted(reviewer.Reviewer().import_(file), 'review')}.")
