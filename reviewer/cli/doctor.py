"""`reviewer doctor`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from reviewer.domain import printable

from .options import with_critic_flags
from .output import Exit, PlainFormat

if TYPE_CHECKING:
    from reviewer.settings import Settings


@with_critic_flags
def doctor(
    settings: "Settings",
    form: Annotated[PlainFormat, typer.Option("--format", help="How to print the checks.")] = PlainFormat.TEXT,
) -> None:
    """Check what is configured, reachable and missing.

    Exits 3 if something that is configured does not work.
    """
    from reviewer.health import State, check_health
    from reviewer.workspace import Workspace

    checks = [*check_health(Workspace(settings))]
    if form is PlainFormat.JSON:
        print(json.dumps({"checks": [asdict(check) for check in checks]}, indent=2))
    else:
        for check in checks:
            print(printable(f"{check.state:<9}{check.name:<10}{check.detail}"))
    raise typer.Exit(Exit.INCOMPLETE if any(check.state is State.PROBLEM for check in checks) else Exit.DONE)
