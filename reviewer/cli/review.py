"""`reviewer review`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reviewer.domain import Change, Decision, InputError, LabelledReview, LabellerKind, Severity, Status

from .options import with_critic_flags
from .output import Exit, ReviewFormat, ReviewPrinter, complain, tell

if TYPE_CHECKING:
    from reviewer.settings import Settings
    from reviewer.workspace import Workspace


@with_critic_flags
def review(
    settings: "Settings",
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="A diff file, a folder of them, - for standard input, a commit or a range. None: uncommitted work.",
        ),
    ] = None,
    repo: Annotated[Path | None, typer.Option(metavar="DIR", help="The repository. Default: this folder.")] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Review only what is staged.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List files and cost; call and store nothing.")] = False,
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="An empty diff is no error.")] = False,
    fail_on: Annotated[
        Severity | None, typer.Option(help="Exit 1 if a claim this severe or worse has not been rejected.")
    ] = None,
    form: Annotated[ReviewFormat, typer.Option("--format", help="How to print the result.")] = ReviewFormat.TEXT,
) -> None:
    """Review changes and store the claims.

    \b
    Examples:
      reviewer review                    uncommitted work, untracked files too
      reviewer review main..HEAD         a branch
      git diff | reviewer review - --format json
      reviewer review fix.patch --base-url http://localhost:11434/v1 --model qwen2.5-coder
    """
    from reviewer.changes import read_changes
    from reviewer.workspace import Workspace

    printer = ReviewPrinter(form)
    errors: list[str] = []
    outcomes: set[Exit] = set()
    claims = 0
    with closing(Workspace(settings)) as workspace:
        for change in read_changes(sources or [], repo=repo, staged=staged, allow_empty=allow_empty):
            if isinstance(change, InputError):
                complain(change)
                errors.append(str(change))
                continue
            labelled = review_with_progress(workspace, change, dry_run=dry_run)
            printer.add(labelled)
            outcomes.add(_outcome(labelled, fail_on))
            claims += 0 if labelled.review.status is Status.WAITING else len(labelled.review.shown)
        if outcomes or not errors:
            printer.finish(errors)
        if waiting := workspace.finish():
            tell(waiting)
    if not outcomes and not errors:
        tell("There is nothing to review.")
    if claims and form is ReviewFormat.TEXT and sys.stdout.isatty():
        tell("Accept or reject the claims with `reviewer ui`.")
    raise typer.Exit(Exit.BAD_INPUT if errors else max(outcomes, default=Exit.DONE))


def review_with_progress(workspace: "Workspace", change: Change, *, dry_run: bool = False) -> LabelledReview:
    """The review, with any verdicts that its claims already have."""
    from .progress import progress_bar

    with progress_bar(change) as watcher:
        result = workspace.review(change, dry_run=dry_run, watcher=watcher)
    stored = not dry_run and result.status is not Status.WAITING
    return workspace.store.get(result.id) if stored else LabelledReview(result)


def _outcome(labelled: LabelledReview, fail_on: Severity | None) -> Exit:
    if labelled.review.status is Status.WAITING:
        return Exit.WAITING
    if labelled.review.status is not Status.COMPLETE:
        return Exit.INCOMPLETE
    standing = labelled.standing()
    for claim in labelled.review.shown:
        peoples = (v for v in standing.get(claim.id, []) if v.labeller.kind is LabellerKind.PERSON)
        rejected = {verdict.decision for verdict in peoples} == {Decision.REJECT}
        if fail_on and claim.severity.rank >= fail_on.rank and not rejected:
            return Exit.CLAIM_FOUND
    return Exit.DONE
