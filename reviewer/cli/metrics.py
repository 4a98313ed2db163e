"""`reviewer metrics`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import reviewer
from reviewer.domain import LabellerKind

from .output import PlainFormat, display, tell


def metrics(
    form: Annotated[PlainFormat, typer.Option("--format", help="How to print the figures.")] = PlainFormat.TEXT,
    labeller: Annotated[LabellerKind, typer.Option(help="Whose verdicts to count.")] = LabellerKind.PERSON,
) -> None:
    """Show how often the critics are wrong."""
    from rich.table import Column, Table

    from reviewer.measure import figures, tally

    result = reviewer.Reviewer().metrics(labeller=labeller)
    if form is PlainFormat.JSON:
        print(json.dumps(asdict(result) | {"labeller": labeller}, indent=2))
        return
    numbers = (Column(name, justify="right", no_wrap=True) for name in ("Value", "95% interval", "n"))
    table = Table(Column("", no_wrap=True), *numbers, Column("What it counts", style="dim"), box=None, pad_edge=False)
    for figure in figures(result):
        table.add_row(figure.name, figure.value, figure.interval, f"{figure.rate.n:,}", figure.sentence)
    display(table)
    print(f"\n{tally(result)}")
    print("These verdicts are model-labelled." if labeller is LabellerKind.MODEL else "Only people's verdicts count.")
    for warning in result.warnings:
        tell(f"warning: {warning}")
