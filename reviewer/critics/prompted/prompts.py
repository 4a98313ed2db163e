"""What the model is told. The part that never varies comes first, for providers' prompt caches."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from string import Template

from reviewer.context import Snippet
from reviewer.domain import Category, Change, Claim, Message, Severity, digest
from reviewer.models import ModelInfo, Prompt, defuse, estimate_tokens, fenced

from .chunks import Chunk

MOST_LOOKUPS = 3


def _text(name: str) -> Template:
    return Template(files(__package__).joinpath("texts", f"{name}.txt").read_text(encoding="utf-8").strip())


def _object(fields: Mapping[str, object]) -> dict[str, object]:
    """A model writes the fields in this order, so reasons go before grades."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _list_of(fields: Mapping[str, object]) -> dict[str, object]:
    return {"type": "array", "items": _object(fields)}


_STRING, _INTEGER = {"type": "string"}, {"type": "integer"}
_CRITIC = _text("critic").substitute(severities="|".join(Severity), categories="|".join(Category))
_VERIFIER = _text("verifier").substitute(most=MOST_LOOKUPS)
_PLAIN, _FURTHER = _text("plain"), _text("further")
_CLAIM = {
    "path": _STRING,
    "quote": _STRING,
    "line": _INTEGER,
    "explanation": _STRING,
    "title": _STRING,
    "severity": _STRING | {"enum": [severity.value for severity in Severity]},
    "category": _STRING | {"enum": [category.value for category in Category]},
    "fix": {"type": ["string", "null"]},
    "confidence": _INTEGER,
}
_CRITIQUE = _object({"claims": _list_of(_CLAIM)})
_PLAIN_CRITIQUE = _object({"claims": _list_of(dict.fromkeys(("path", "quote", "explanation"), _STRING))})
_STEP = _object(
    {
        "reasoning": _STRING,
        "lookups": _list_of({"tool": _STRING | {"enum": ["read", "search"]}, "argument": _STRING}),
        "outcome": {"type": ["string", "null"], "enum": ["confirmed", "refuted", "unsure", None]},
        "confidence": _INTEGER,
    }
)
VERSION = digest(_CRITIC, _VERIFIER, _FURTHER.template, _CRITIQUE, _STEP)[:8]
PLAIN_VERSION = digest(_PLAIN.template, _PLAIN_CRITIQUE)[:8]
OPENED_CLAIM = '{"quote": "'
"""What a reply is forced to go on from, so that it must highlight one more piece of code."""

_STEADY, _VARIED = 0.2, 0.8
_LARGEST_CHUNK = 32_000
"""Tokens, whatever the window: it bounds what one failed call loses, and how much the model must attend to at once."""
_TITLE_BYTES = 120
_WRAPPING_TOKENS = 72
_END = "The untrusted data has ended."


def chunk_budget(model: ModelInfo, reserved: int = 0) -> int:
    """How many tokens of diff fit in one prompt. A tenth on top is for the description."""
    fixed = estimate_tokens(_CRITIC) + _TITLE_BYTES // 3 + _WRAPPING_TOKENS
    return min((model.prompt_tokens - fixed - reserved) * 10 // 11, _LARGEST_CHUNK)


@dataclass(frozen=True)
class Brief:
    """One chunk of a change, with what should be known about it. All of it has been masked."""

    change: Change
    chunk: Chunk
    guidelines: str = ""
    related: Sequence[Snippet] = ()

    def critique(self, sample: int = 0, *, varied: bool = False) -> Prompt:
        """A varied prompt starts with another file for each sample, since a model attends most to what comes first."""
        request = f"{self._material(sample if varied else 0)}\n{_END} Reply with the JSON."
        return Prompt(self._messages(_CRITIC, request), _CRITIQUE, _VARIED if varied else _STEADY, sample)

    def plain(self, sample: int = 0) -> Prompt:
        request = _PLAIN.substitute(change=defuse(self._diff(0)))
        return Prompt((Message("user", request),), _PLAIN_CRITIQUE, _STEADY, sample)

    def further(self, made: Sequence[Claim], sample: int, *, prefill: bool) -> Prompt:
        """Force one more claim after those `made`: by writing the start of the reply, or else by asking for it."""
        so_far = [json.dumps({name: getattr(c, name) for name in ("quote", "path", "explanation")}) for c in made]
        if prefill:
            start = defuse('{"claims": [' + ", ".join([*so_far, OPENED_CLAIM]))
            return Prompt(self.critique().messages, None, _VARIED, sample, prefill=start)
        wish = _FURTHER.substitute(claims=fenced("claims", "\n".join(so_far) or "None."))
        return Prompt(self._messages(_CRITIC, f"{self._material(0)}\n{wish}"), _CRITIQUE, _VARIED, sample)

    def verification(self, claim: Claim, exchanges: Sequence[tuple[str, str]], *, may_look: bool) -> Prompt:
        """`exchanges` are the verifier's earlier replies, each with what it looked up."""
        line = f", line {claim.location.start_line} of the {claim.location.side} file" if claim.location else ""
        allegation = fenced("claim", f"In {claim.path}{line}:\n{claim.quote}\n\n{claim.explanation}")
        turns = [f"{self._material(0)}\n{allegation}", *(fenced("found", found) for _, found in exchanges)]
        turns = [f"{turn}\n{_END} Reply with the JSON." for turn in turns]
        turns[-1] += "" if may_look else " Nothing more can be looked up: give your outcome."
        messages = list(self._messages(_VERIFIER, turns[0]))
        for (reply, _), turn in zip(exchanges, turns[1:], strict=True):
            messages += [Message("assistant", defuse(reply)), Message("user", turn)]
        return Prompt(tuple(messages), _STEP, _STEADY)

    def _messages(self, role: str, request: str) -> tuple[Message, ...]:
        guidelines = f"\n\nThe project's own guidelines, where they bear on bugs:\n{self.guidelines}"
        return Message("system", role + (defuse(guidelines) if self.guidelines else "")), Message("user", request)

    def _material(self, turn: int) -> str:
        related = [f"{s.path}, from line {s.start_line} ({s.why}):\n{s.text}" for s in self.related]
        heading = ["Code from the repository, for reference only:"] if related else []
        return fenced(
            "change", "\n\n".join([*heading, *related, *(["The diff:"] if related else []), self._diff(turn)])
        )

    def _diff(self, turn: int) -> str:
        diff = self.chunk.reordered(turn).render()
        title, description = (
            _shorten(self.change.title, _TITLE_BYTES),
            _shorten(self.change.description, len(diff) // 10),
        )
        return (
            "".join(f"{label}: {words}\n" for label, words in [("Title", title), ("About", description)] if words)
            + diff
        )


def _shorten(text: str, size: int) -> str:
    data = " ".join(text.split()).encode(errors="replace")
    return data[:size].decode(errors="ignore") + ("…" if len(data) > size else "")
