"""Counts that add up over cases, which makes resampling cheap."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .running import Outcome

RESAMPLES = 1_000


class Tally(NamedTuple):
    buggy: int = 0
    found: int = 0
    claims: int = 0
    hits: int = 0
    clean: int = 0
    flagged: int = 0

    @property
    def recall(self) -> float | None:
        return self.found / self.buggy if self.buggy else None

    @property
    def precision(self) -> float | None:
        return self.hits / self.claims if self.claims else None

    @property
    def f1(self) -> float | None:
        if not self.found:
            return 0.0 if self.buggy else None
        return 2 / (self.buggy / self.found + self.claims / self.hits)

    @property
    def clean_flagged(self) -> float | None:
        return self.flagged / self.clean if self.clean else None


def tally(outcome: Outcome) -> Tally:
    hits, is_clean = sum(claim.hit for claim in outcome.claims), not outcome.bugs
    return Tally(not is_clean, hits > 0, len(outcome.claims), hits, is_clean, is_clean and bool(outcome.claims))


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def split(outcomes: Iterable[Outcome], key: Callable[[Outcome], str]) -> dict[str, list[Outcome]]:
    parts = defaultdict(list)
    for outcome in outcomes:
        parts[key(outcome)].append(outcome)
    return dict(sorted(parts.items()))


def by_group(outcomes: Iterable[Outcome]) -> list[Tally]:
    return [total(map(tally, part)) for part in split(outcomes, lambda outcome: outcome.group).values()]
