"""Bytes to clean lines, however a diff was saved or pasted."""

import codecs
import re

from .errors import MalformedError

BOM = "\ufeff"

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_WIDE = {
    "utf-32-le": re.compile(rb"\xff\xfe\0\0|(?:[^\0]\0\0\0){4}"),
    "utf-32-be": re.compile(rb"\0\0\xfe\xff|(?:\0\0\0[^\0]){4}"),
    "utf-16-le": re.compile(rb"\xff\xfe|(?:[^\0]\0){4}"),
    "utf-16-be": re.compile(rb"\xfe\xff|(?:\0[^\0]){4}"),
}
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")
_FLUSH_DIFF = re.compile(r"^(?:@@+ -\d|diff --git .*\n(?:index|old|new|deleted|similarity|rename|copy) )", re.MULTILINE)
_MARGIN = re.compile(r"([ \t>|]+)(?:@@+ -\d|diff --git )")


def decode(data: bytes) -> str:
    """UTF-8, with any other byte read as Windows-1252: one diff can hold files in several encodings."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape").translate(_STRAY_BYTES)
    return text.replace("\0", "\ufffd")


def storable(text: str) -> str:
    """A name from the command line or the file system, free of lone surrogates and NULs."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def is_binary(data: bytes) -> bool:
    """Git's own rule."""
    return b"\0" in data[:8000]


def file_text(data: bytes) -> str | None:
    """A file's text, with each line exactly as a hunk would give it."""
    if is_binary(data):
        return None
    return "\n".join(line.rstrip("\r") for line in decode(data).removeprefix(BOM).split("\n"))


def split_lines(text: str) -> list[str]:
    """Only a line feed ends a line: `str.splitlines` would also split at a form feed or a lone CR."""
    return text.removesuffix("\n").split("\n") if text else []


def as_utf8(data: bytes) -> bytes:
    for encoding, start in _WIDE.items():
        if start.match(data):
            data = data.decode(encoding, "replace").encode()
            break
    return data.removeprefix(codecs.BOM_UTF8)


def diff_lines(data: bytes) -> list[str]:
    text = decode(data)
    if "\n" not in text:
        text = text.replace("\r", "\n")
    # Colour starts before a line's marker. In a diff that has none, an escape belongs to the code.
    if "\n\x1b[" in text or not _FLUSH_DIFF.search(text):
        text = _COLOUR.sub("", text)
    lines = [line.rstrip("\r").removeprefix(BOM) for line in split_lines(text)]
    return lines if _FLUSH_DIFF.search(text) else _without_margin(lines)


def _without_margin(lines: list[str]) -> list[str]:
    """Undo the indentation or mail quoting of a pasted diff."""
    margins = [(index, match[1]) for index, line in enumerate(lines) if (match := _MARGIN.match(line))]
    if not margins:
        return lines
    margin = margins[0][1]
    for index, other in margins:
        # One more space is a line of context, in the diff of a patch file.
        if other not in (margin, f"{margin} "):
            raise MalformedError(index, "the diff is indented or quoted unevenly. Save it straight to a file.")
    return [_unquoted(line, margin) for line in lines]


def _unquoted(line: str, margin: str) -> str:
    if line.startswith(margin):
        return line[len(margin) :]
    if line.rstrip() in ("", margin.rstrip()):
        return ""
    # Prose around the quotation must not pass for a line of a hunk.
    return f"({line})" if line[0] in "+- " else line
