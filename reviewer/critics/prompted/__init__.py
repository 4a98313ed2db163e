"""The `model` critic: a language model, prompted with the change."""

from .critic import PromptedCritic
from .estimate import estimate

__all__ = ["PromptedCritic", "estimate"]
