"""Labelled reviews, out to files and back."""

from .files import replacing
from .jsonl import read_jsonl, write_jsonl

__all__ = ["read_jsonl", "replacing", "write_jsonl"]
