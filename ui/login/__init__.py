"""Logging in, to an account or through an OIDC provider, and keeping strangers out."""

from .door import Door, open_door
from .gate import may_use

__all__ = ["Door", "may_use", "open_door"]
