"""The `model` critic: a language model, prompted with the change."""

from .critic import PromptedCritic

__all__ = ["PromptedCritic"]
