"""Bytes or git in, a `Change` out."""

from .errors import EmptyDiff
from .parser import parse_diff
from .repository import Repository
from .revisions import read_revision, revision_of
from .skipping import skip_matching, with_skip_reason
from .sources import read_changes
from .text import as_utf8, file_text, split_lines, storable

__all__ = [
    "EmptyDiff",
    "Repository",
    "as_utf8",
    "file_text",
    "parse_diff",
    "read_changes",
    "read_revision",
    "revision_of",
    "skip_matching",
    "split_lines",
    "storable",
    "with_skip_reason",
]
