"""An AI code reviewer that tells you how often it is wrong. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import Reviewer
    from .domain import Claim, InputError, LabelledReview, Review, ReviewerError, StoreError, Verdict
    from .measure import Metrics, Rate
    from .settings import Settings

__all__ = [
    "Claim",
    "InputError",
    "LabelledReview",
    "Metrics",
    "Rate",
    "Review",
    "Reviewer",
    "ReviewerError",
    "Settings",
    "StoreError",
    "Verdict",
]
_MODULES = {"Reviewer": "api", "Settings": "settings", "Metrics": "measure", "Rate": "measure"}


def __getattr__(name: str) -> object:
    """Import on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'reviewer' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'domain')}", __name__), name)
