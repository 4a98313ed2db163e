"""What ruff and ty share: which comments they obey, and which faults the code itself expects."""

import re
from collections.abc import Iterable, Iterator

from .findings import Finding
from .texts import Text

_FILE_DIRECTIVE = re.compile(
    r"^([ \t]*)#(?=[ \t]*(?:///|(?:ruff|flake8|ty|type)[ \t]*:))[^\n\"']*", re.MULTILINE | re.IGNORECASE
)
_EXPECTS = re.compile(r"(?:async )?with\b.*(?:[rR]aises|suppress\(|[wW]arns)")
_HANDLES = re.compile(r"except\b.*\b(?:Name|Attribute|Type|Import|ModuleNotFound)Error\b")


def disarmed(code: str) -> str:
    """The code without the comments that configure a tool for a whole file: a change may not set up its own review."""
    return _FILE_DIRECTIVE.sub(r"\1#", code)


def unexpected(found: Iterable[tuple[Text, int, Finding]]) -> Iterator[Finding]:
    """The findings, each given with its text and row, but for those where the code expects to fail."""
    guarded: dict[int, set[int]] = {}
    for text, row, finding in found:
        if id(text) not in guarded:
            guarded[id(text)] = _guarded_rows(text.lines)
        if finding.is_syntax_error or row not in guarded[id(text)]:
            yield finding


def _guarded_rows(lines: list[str]) -> set[int]:
    """The rows in `with raises(...)`, and in a `try` that probes for a name, an attribute or a signature."""
    rows: set[int] = set()
    blocks: list[tuple[int, int, str]] = []
    for row, line in enumerate([*lines, "pass"], 1):
        code = line.lstrip()
        if not code or code.startswith(("#", ")")):
            continue
        indent = len(line) - len(code)
        while blocks and blocks[-1][0] >= indent:
            _, start, header = blocks.pop()
            if not header.startswith("try:") or _HANDLES.match(code):
                rows.update(range(start + 1, row))
        if code.startswith("try:") or _EXPECTS.match(code):
            blocks.append((indent, row, code))
    return rows
