"""Differences between configurations, paired by case."""

import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.domain import Status

from .running import Outcome
from .tallies import RESAMPLES, Tally, by_group, total


@dataclass(frozen=True, slots=True)
class Difference:
    """A rate, less the first configuration's. None where either has nothing to count."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class Differences:
    cases: int
    """How many cases every configuration completed. Only they count."""
    recall: Difference
    precision: Difference
    f1: Difference
    clean_flagged: Difference


def completed_by_all(runs: Sequence[Sequence[Outcome]]) -> list[list[Outcome]]:
    lacking = {outcome.id for run in runs for outcome in run if outcome.status is not Status.COMPLETE}
    return [[outcome for outcome in run if outcome.id not in lacking] for run in runs]


def differences(first: Sequence[Outcome], other: Sequence[Outcome], seed: int) -> Differences:
    """Both hold the same cases. Each resample draws the same groups for both, so that a hard case cancels out."""
    groups = list(zip(by_group(first), by_group(other), strict=True))
    rng = random.Random(seed)
    whole = _totals(groups)
    resamples = [_totals(rng.choices(groups, k=len(groups))) for _ in range(RESAMPLES)]
    rates = ("recall", "precision", "f1", "clean_flagged")
    return Differences(len(first), *(_difference(name, whole, resamples) for name in rates))


def _totals(groups: Sequence[tuple[Tally, Tally]]) -> tuple[Tally, Tally]:
    return total(first for first, _ in groups), total(other for _, other in groups)


def _difference(name: str, whole: tuple[Tally, Tally], resamples: Sequence[tuple[Tally, Tally]]) -> Difference:
    def gain(first: Tally, other: Tally) -> float | None:
        before, after = getattr(first, name), getattr(other, name)
        return None if before is None or after is None else float(after - before)

    gains = [value for pair in resamples if (value := gain(*pair)) is not None]
    if len({round(value, 12) for value in gains}) < 2:
        return Difference(gain(*whole))
    low, *_, high = statistics.quantiles(gains, n=40, method="inclusive")
    return Difference(gain(*whole), low, high)
