"""`reviewer label`."""

from typing import Annotated

import typer

import reviewer
from reviewer.domain import Decision, LabellerKind, Reason, printable


def label(
    claim_id: Annotated[str, typer.Argument(metavar="CLAIM_ID", help="A claim's id, or its first few characters.")],
    decision: Decision,
    reason: Annotated[Reason | None, typer.Option(help="Why it is rejected. Only false is a hallucination.")] = None,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="A remark to keep with the verdict.")] = "",
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Who judges. Default: your login.")] = None,
    labeller: Annotated[LabellerKind, typer.Option(help="Models' verdicts are counted apart.")] = LabellerKind.PERSON,
    blind: Annotated[bool, typer.Option("--blind", help="Made without seeing anybody else's verdict.")] = False,
) -> None:
    """Accept or reject a claim from a script.

    \b
    Example:
      reviewer label 3f9a1c2e reject --reason false --comment "the caller checks for None"
    """
    verdict = reviewer.Reviewer().label(
        claim_id, decision, reason=reason, comment=comment, name=name, labeller=labeller, blind=blind
    )
    print(printable(f"Recorded {verdict.decision} on claim {verdict.claim_id} as {verdict.labeller.name}."))
