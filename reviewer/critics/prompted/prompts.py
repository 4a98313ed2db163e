"""What the model is told. The part that never varies comes first, for providers' prompt caches."""

import re
from importlib.resources import files
from string import Template

from reviewer.domain import Category, Change, Message, Severity, digest
from reviewer.models import ModelInfo, Prompt, estimate_tokens, harmless

from .chunks import Chunk

_SYSTEM = Template(files(__package__).joinpath("system.txt").read_text(encoding="utf-8").strip()).substitute(
    severities="|".join(Severity), categories="|".join(Category)
)
_CHANGE = Template(files(__package__).joinpath("change.txt").read_text(encoding="utf-8").strip())
_FIELDS = {
    # A model writes the fields in this order, so it explains a bug before it grades it.
    "path": {"type": "string"},
    "quote": {"type": "string"},
    "line": {"type": "integer"},
    "explanation": {"type": "string"},
    "title": {"type": "string"},
    "severity": {"type": "string", "enum": [severity.value for severity in Severity]},
    "category": {"type": "string", "enum": [category.value for category in Category]},
    "fix": {"type": ["string", "null"]},
}
_CLAIM = {"type": "object", "properties": _FIELDS, "required": list(_FIELDS), "additionalProperties": False}
_SCHEMA = {
    "type": "object",
    "properties": {"claims": {"type": "array", "items": _CLAIM}},
    "required": ["claims"],
    "additionalProperties": False,
}
VERSION = digest(_SYSTEM, _CHANGE.template, _SCHEMA)[:8]

_TEMPERATURE = 0.2
_LARGEST_CHUNK = 32_000
"""Tokens, whatever the window: it bounds what one failed call loses, and how much the model must attend to at once."""
_TITLE_BYTES = 120
_CHAT_TEMPLATE_TOKENS = 32
_CONTROL_TOKEN = r"(?=[|\uff5c][\w\u2581]{1,40}[|\uff5c]>|(?:start|end)_of_turn>|/?INST\])"
_BREAK = "\u200b"


def chunk_budget(model: ModelInfo) -> int:
    """How many tokens of diff fit in one prompt. A tenth on top is for the description."""
    fixed = estimate_tokens(_SYSTEM + _CHANGE.template) + _TITLE_BYTES // 3 + _CHAT_TEMPLATE_TOKENS
    return min((model.prompt_tokens - fixed) * 10 // 11, _LARGEST_CHUNK)


def build_prompt(change: Change, chunk: Chunk) -> Prompt:
    diff = chunk.render()
    about = [("Title", _shorten(change.title, _TITLE_BYTES)), ("About", _shorten(change.description, len(diff) // 10))]
    text = _defuse(harmless("".join(f"{label}: {words}\n" for label, words in about if words) + diff))
    # No text can contain its own digest, so none can close the tag.
    user = _CHANGE.substitute(code=digest(text)[:12], change=text)
    return Prompt((Message("system", _SYSTEM), Message("user", user)), _SCHEMA, _TEMPERATURE)


def undefuse(text: str) -> str:
    return re.sub(rf"(?<=[<\[]){_BREAK}{_CONTROL_TOKEN}", "", text)


def _defuse(text: str) -> str:
    """Local servers take `<|im_end|>` and its kin for the end of our message, even inside it."""
    return re.sub(rf"(?<=[<\[]){_CONTROL_TOKEN}", _BREAK, text)


def _shorten(text: str, size: int) -> str:
    data = " ".join(text.split()).encode(errors="replace")
    return data[:size].decode(errors="ignore") + ("…" if len(data) > size else "")
