"""Everything that makes claims about a change."""

from .panel import Panel, critic_names

__all__ = ["Panel", "critic_names"]
