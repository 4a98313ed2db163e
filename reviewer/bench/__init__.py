"""Cases with known bugs: making them, running critics on them, and scoring what the critics said."""

from .cases import Bug, Case, read_cases, select, write_cases
from .material import read_material
from .running import Outcome, run_cases, write_outcomes
from .scoring import Score, Scorecard, score
from .tamper import tamper

__all__ = [
    "Bug",
    "Case",
    "Outcome",
    "Score",
    "Scorecard",
    "read_cases",
    "read_material",
    "run_cases",
    "score",
    "select",
    "tamper",
    "write_cases",
    "write_outcomes",
]
