"""From what critics said to claims that are placed, distinct and named."""

from .identify import identify
from .locate import Locator
from .merge import merge

__all__ = ["Locator", "identify", "merge"]
