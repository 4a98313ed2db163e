"""The pipeline: a change goes to each critic, and what they say becomes one review."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from reviewer.claims import identify, merge
from reviewer.domain import Change, Critic, Effort, Review

Watcher = Callable[[str, int, int], None]
"""Told the critic's name, and how many of its steps are done of how many."""


def unwatched(critic: str, done: int, total: int) -> None:
    """For callers who show no progress."""


def review_change(change: Change, critics: Sequence[Critic], effort: Effort, watcher: Watcher = unwatched) -> Review:
    critiques = [critic.critique(change, partial(watcher, critic.name)) for critic in critics]
    claims = identify(change, merge(claim for critique in critiques for claim in critique.claims))
    return Review(
        change=change,
        critiques=tuple(replace(critique, claims=()) for critique in critiques),
        claims=tuple(claims),
        effort=effort,
    )
