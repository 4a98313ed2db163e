"""Read the body of a chat completion, trusting no part of it to be there."""

import json
from dataclasses import dataclass

from reviewer.domain import Reply, Usage
from reviewer.settings import Settings

from .masking import Masker
from .model import Failure, ModelError
from .refusals import Refusal
from .text import harmless

CUT_OFF = ("length", "max_tokens", "model_length")
_BROKEN_OFF = ("error", "abort", "aborted", "cancelled", "insufficient_system_resource")


@dataclass(frozen=True, slots=True)
class Completion:
    reply: Reply | None
    usage: Usage
    error: ModelError | None = None


def parse_json(body: bytes) -> object:
    """None if it is not JSON."""
    try:
        return json.loads(body.decode("utf-8-sig", errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def dig(value: object, *path: str | int) -> object:
    """The value at `path` in JSON of unknown shape, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def count(value: object) -> int:
    """Zero for anything but a believable number of tokens."""
    return int(value) if isinstance(value, int | float) and 0 < value < 2**31 else 0


def read_completion(body: bytes, settings: Settings, masker: Masker) -> Completion:
    data = parse_json(body)
    usage = _usage(dig(data, "usage"), settings)
    message = dig(data, "choices", 0, "message")
    if not isinstance(message, dict):
        said = Refusal(200, masker.error(body[:20_000].decode(errors="replace")))
        if said.failure is not Failure.UNAVAILABLE:
            return Completion(None, usage, said.error())
        reason = f"the server's response is not a chat completion ({said.message or 'it is empty'})"
        return Completion(None, usage, ModelError(Failure.UNAVAILABLE, reason))

    finish = dig(data, "choices", 0, "finish_reason")
    refusal = _text(message.get("refusal"))
    text = masker.own_keys(harmless(_text(message.get("content")) or refusal))
    reply = Reply(text, masker.own_keys(harmless(finish))[:40] if isinstance(finish, str) else None)
    problem = "the model refused to answer" if refusal else _problem(reply)
    return Completion(reply, usage, ModelError(Failure.UNUSABLE, problem) if problem else None)


def _problem(reply: Reply) -> str | None:
    if reply.finish_reason in CUT_OFF:
        return "the model's reply was cut off at its length limit"
    if reply.finish_reason == "content_filter":
        return "the provider's content filter stopped the reply"
    if reply.finish_reason in _BROKEN_OFF:
        return "the server broke off the reply"
    return None if reply.text.strip() else "the model's reply was empty"


def _text(content: object) -> str:
    """Content is a string, or on some servers a list of parts."""
    parts = [dig(part, "text") for part in content] if isinstance(content, list) else [content]
    return "".join(part for part in parts if isinstance(part, str))


def _usage(reported: object, settings: Settings) -> Usage:
    prompt, completion = count(dig(reported, "prompt_tokens")), count(dig(reported, "completion_tokens"))
    cost = dig(reported, "cost")
    if settings.input_price is not None and settings.output_price is not None and prompt + completion:
        cost = (prompt * settings.input_price + completion * settings.output_price) / 1e6
    known = float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e9 else None
    return Usage(calls=1, prompt_tokens=prompt, completion_tokens=completion, cost=known)
