"""What every page is given."""

from dataclasses import dataclass

from reviewer.workspace import Workspace

from .jobs import Jobs
from .workbench import Tickets


@dataclass(frozen=True)
class Viewer:
    name: str
    adjudicator: bool
    """Without a login, everybody may adjudicate."""
    logged_in: bool


@dataclass(frozen=True)
class Visit:
    workspace: Workspace
    tickets: Tickets
    jobs: Jobs
    viewer: Viewer
