"""`reviewer ui` and `reviewer demo`."""

from importlib import import_module, resources
from typing import TYPE_CHECKING, Annotated

import typer

from reviewer.domain import InputError, Status

from .options import with_critic_flags
from .output import tell
from .review import review_with_progress

if TYPE_CHECKING:
    from reviewer.settings import Settings

Port = Annotated[int | None, typer.Option(min=1, max=65535, metavar="N", help="Default: 8501, or the next free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the address without opening it.")]


@with_critic_flags
def ui(settings: "Settings", port: Port = None, no_browser: NoBrowser = False) -> None:
    """Open the web app, to accept or reject claims."""
    _serve(settings, port, no_browser)


@with_critic_flags
def demo(settings: "Settings", port: Port = None, no_browser: NoBrowser = False) -> None:
    """Review the bundled changes and open the web app.

    The critics really run. The demo has a database of its own, so its verdicts stay out of your figures.
    """
    from reviewer.changes import read_changes
    from reviewer.critics import critic_names
    from reviewer.reports import failures, headline
    from reviewer.settings import data_folder
    from reviewer.workspace import Workspace

    settings = settings.model_copy(update={"db": str(data_folder() / "demo.db")})
    workspace = Workspace(settings)
    critics = critic_names(workspace.settings)
    done = {s.title for s in workspace.store.summaries() if s.status is Status.COMPLETE and s.critics == critics}
    tell(f"Reviewing the demo's changes with: {', '.join(critics)}")
    with resources.as_file(resources.files("reviewer.data")) as folder:
        # The inbox lists the newest first.
        for change in reversed([*read_changes([str(folder)])]):
            if isinstance(change, InputError):
                raise change
            if change.title not in done or not settings.cache:
                review = review_with_progress(workspace, change).review
                tell("\n    ".join([f"  {change.title}: {headline(review)}", *failures(review)]))
    tell(f"For other commands to see the demo, set REVIEWER_DB to {workspace.store.name}")
    workspace.close()
    _serve(settings, port, no_browser)


def _serve(settings: "Settings", port: int | None, no_browser: bool) -> None:
    # By name, since the package is `ui` in a checkout and `reviewer.ui` only once installed.
    import_module("reviewer.ui.server").serve(settings, port=port, open_browser=not no_browser)
