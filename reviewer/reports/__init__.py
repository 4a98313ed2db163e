"""Reviews in the forms that people and other tools read."""

from .diagnostics import to_rdjsonl, to_sarif
from .markdown import claims_as_markdown, to_markdown
from .plain import describe_gap, printable
from .structured import to_json
from .terminal import to_terminal

__all__ = [
    "claims_as_markdown",
    "describe_gap",
    "printable",
    "to_json",
    "to_markdown",
    "to_rdjsonl",
    "to_sarif",
    "to_terminal",
]
