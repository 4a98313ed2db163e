"""From what critics said to claims that are placed, distinct, scored and named."""

from .identify import identify
from .locate import Locator
from .merge import fold, merge, same_bug
from .reward import FixedScorer, Scorer, best_candidate, critique_reward, rebalanced

__all__ = [
    "FixedScorer",
    "Locator",
    "Scorer",
    "best_candidate",
    "critique_reward",
    "fold",
    "identify",
    "merge",
    "rebalanced",
    "same_bug",
]
