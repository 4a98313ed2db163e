"""Outcomes to figures. Nothing here runs a critic."""

import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from reviewer.domain import Status, Usage
from reviewer.measure import Observation, Rate, rate

from .running import Outcome

_RESAMPLES = 1_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """Incomplete reviews count in `cases`, `incomplete`, `usage` and `seconds`, and in nothing else."""

    cases: int
    incomplete: int
    unread: int
    recall: Rate
    precision: Rate
    f1: Rate
    clean_flagged: Rate
    unlocated: Rate
    claims_per_1000_lines: float | None
    clean_claims_per_1000_lines: float | None
    usage: Usage
    seconds: float


@dataclass(frozen=True, slots=True)
class Scorecard:
    critics: tuple[str, ...]
    overall: Score
    by_language: dict[str, Score]
    by_kind: dict[str, Score]
    """A clean twin goes with the kind of its pair's bug."""
    failures: dict[str, int]
    """Why reviews are incomplete, with how many cases each reason touched."""


class _Tally(NamedTuple):
    buggy: int
    found: int
    claims: int
    hits: int

    @property
    def f1(self) -> float:
        recall, precision = self.found / (self.buggy or 1), self.hits / (self.claims or 1)
        return statistics.harmonic_mean([recall, precision])


def score(outcomes: Sequence[Outcome], *, seed: int = 0) -> Scorecard:
    kinds = {outcome.pair: outcome.bugs[0].kind for outcome in outcomes if outcome.bugs}
    paired = [outcome for outcome in outcomes if outcome.pair in kinds]
    return Scorecard(
        tuple(dict.fromkeys(critic for outcome in outcomes for critic in outcome.critics)),
        _score(outcomes, seed),
        {language: _score(part, seed) for language, part in _split(outcomes, lambda o: o.language).items()},
        {kind: _score(part, seed) for kind, part in _split(paired, lambda o: kinds[o.pair]).items()},
        dict(Counter(failure for outcome in outcomes for failure in outcome.failures).most_common()),
    )


def _split(outcomes: Iterable[Outcome], key: Callable[[Outcome], str]) -> dict[str, list[Outcome]]:
    parts = defaultdict(list)
    for outcome in outcomes:
        parts[key(outcome)].append(outcome)
    return dict(sorted(parts.items()))


def _score(outcomes: Sequence[Outcome], seed: int) -> Score:
    complete = [outcome for outcome in outcomes if outcome.status is Status.COMPLETE]
    clean = [outcome for outcome in complete if not outcome.bugs]
    return Score(
        cases=len(outcomes),
        incomplete=len(outcomes) - len(complete),
        unread=sum(not outcome.read for outcome in complete),
        recall=rate(Observation(o.group, _found(o)) for o in complete if o.bugs),
        precision=rate(Observation(o.group, claim.hit) for o in complete for claim in o.claims),
        f1=_f1(complete, seed),
        clean_flagged=rate(Observation(o.group, bool(o.claims)) for o in clean),
        unlocated=rate(
            Observation(o.group, lost) for o in complete for lost in [0] * len(o.claims) + [1] * o.unlocated
        ),
        claims_per_1000_lines=_density(complete),
        clean_claims_per_1000_lines=_density(clean),
        usage=sum((outcome.usage for outcome in outcomes), Usage()),
        seconds=sum(outcome.seconds for outcome in outcomes),
    )


def _found(outcome: Outcome) -> bool:
    return any(claim.hit for claim in outcome.claims)


def _density(outcomes: Sequence[Outcome]) -> float | None:
    lines = sum(outcome.added_lines for outcome in outcomes)
    return 1000 * sum(len(outcome.claims) for outcome in outcomes) / lines if lines else None


def _tally(outcome: Outcome) -> _Tally:
    return _Tally(bool(outcome.bugs), _found(outcome), len(outcome.claims), sum(claim.hit for claim in outcome.claims))


def _total(tallies: Iterable[_Tally]) -> _Tally:
    return _Tally(*map(sum, zip(*tallies, strict=True)))


def _f1(outcomes: Sequence[Outcome], seed: int) -> Rate:
    """A percentile bootstrap over groups. Where every resample agrees it knows nothing, and gives no interval."""
    if not any(outcome.bugs for outcome in outcomes):
        return Rate()
    groups = [_total(map(_tally, part)) for part in _split(outcomes, lambda o: o.group).values()]
    rng = random.Random(seed)
    resamples = (_total(rng.choices(groups, k=len(groups))) for _ in range(_RESAMPLES))
    low, *_, high = statistics.quantiles((t.f1 for t in resamples if t.buggy), n=40, method="inclusive")
    estimate = Rate(float(_total(groups).f1), n=len(outcomes), changes=len(groups))
    return replace(estimate, low=low, high=high) if low < high else estimate
