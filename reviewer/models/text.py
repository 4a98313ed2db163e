"""Text on its way to and from a model whose tokenizer we do not have."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PIECE = re.compile(r"[^\r\n\w]?[^\W\d]+|\d{1,3}| ?[^\s\w]+[\r\n]*|\s+")


def harmless(text: str) -> str:
    """Replace what UTF-8 or a database cannot hold: NULs and lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)


def estimate_tokens(text: str) -> int:
    """A small vocabulary can need somewhat more. The room kept for the reply absorbs that."""
    return len(text.encode(errors="replace")) // 3 + 1


def fewest_tokens(text: str) -> int:
    """A count that no tokenizer should come under: they cut text into words and signs before merging anything."""
    return int(min(0.85 * len(_PIECE.findall(text)), len(text) / 4.5))
