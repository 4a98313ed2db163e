"""Bytes or git in, a `Change` out."""

from .errors import EmptyDiff
from .parser import parse_diff
from .revisions import read_revision
from .skipping import skip_matching
from .sources import read_changes

__all__ = ["EmptyDiff", "parse_diff", "read_changes", "read_revision", "skip_matching"]
