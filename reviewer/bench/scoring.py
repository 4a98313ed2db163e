"""Outcomes to figures. Nothing here runs a critic."""

import random
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.domain import Status, Usage
from reviewer.measure import Observation, Rate, rate

from .comparing import Differences, completed_by_all, differences
from .running import Outcome
from .tallies import RESAMPLES, by_group, split, total


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """Incomplete reviews count in `cases`, `incomplete`, tokens and time, and in nothing else."""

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
    estimated_tokens: int
    seconds: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Explained:
    """The rates when a hit must also describe the bug. The labels are the judge's, which is a model."""

    judge: str
    recall: Rate
    precision: Rate
    f1: Rate
    unjudged: int
    """Cases with a hit that the judge gave no answer on. They are in none of these rates."""
    usage: Usage


@dataclass(frozen=True, slots=True, kw_only=True)
class Scorecard:
    name: str
    critics: tuple[str, ...]
    overall: Score
    by_language: dict[str, Score]
    by_kind: dict[str, Score]
    """A clean twin goes with the kind of its pair's bug."""
    failures: dict[str, int]
    """Why reviews or judgements are incomplete, with how many cases each reason touched."""
    explained: Explained | None = None
    versus: tuple["Scorecard", ...] = ()
    """On the first configuration's card: the cards of the others."""
    difference: Differences | None = None
    """On those others: how they differ from the first."""

    @property
    def is_complete(self) -> bool:
        cards = (self, *self.versus)
        return not any(card.overall.incomplete or (card.explained and card.explained.unjudged) for card in cards)


def score(runs: Sequence[Sequence[Outcome]], *, seed: int = 0, judge: str | None = None) -> Scorecard:
    """Each run is one configuration's outcomes on the same cases."""
    first, *others = (_card(run, seed, judge) for run in runs)
    reference, *rivals = completed_by_all(runs)
    compared = (replace(c, difference=differences(reference, r, seed)) for c, r in zip(others, rivals, strict=True))
    return replace(first, versus=tuple(compared))


def _card(outcomes: Sequence[Outcome], seed: int, judge: str | None) -> Scorecard:
    kinds = {outcome.pair: outcome.bugs[0].kind for outcome in outcomes if outcome.bugs}
    paired = [outcome for outcome in outcomes if outcome.pair in kinds]
    failures = Counter(failure for o in outcomes for failure in (*o.failures, *_judge_failures(o)))
    return Scorecard(
        name=outcomes[0].configuration,
        critics=tuple(dict.fromkeys(critic for outcome in outcomes for critic in outcome.critics)),
        overall=_score(outcomes, seed),
        by_language={name: _score(part, seed) for name, part in split(outcomes, lambda o: o.language).items()},
        by_kind={kind: _score(part, seed) for kind, part in split(paired, lambda o: kinds[o.pair]).items()},
        failures=dict(failures.most_common()),
        explained=None if judge is None else _explained(outcomes, seed, judge),
    )


def _judge_failures(outcome: Outcome) -> list[str]:
    return list(dict.fromkeys(f"judge: {j.reason}" for j in outcome.judgements if j.explained is None))


def _explained(outcomes: Sequence[Outcome], seed: int, judge: str) -> Explained:
    judged = [
        replace(o, claims=tuple(replace(c, hit=bool(c.judgement and c.judgement.explained)) for c in o.claims))
        for o in outcomes
        if not _judge_failures(o)
    ]
    strict = _score(judged, seed)
    return Explained(
        judge=judge,
        recall=strict.recall,
        precision=strict.precision,
        f1=strict.f1,
        unjudged=len(outcomes) - len(judged),
        usage=sum((judgement.usage for outcome in outcomes for judgement in outcome.judgements), Usage()),
    )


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
        estimated_tokens=sum(outcome.estimated_tokens for outcome in outcomes),
        seconds=sum(outcome.seconds for outcome in outcomes),
    )


def _found(outcome: Outcome) -> bool:
    return any(claim.hit for claim in outcome.claims)


def _density(outcomes: Sequence[Outcome]) -> float | None:
    lines = sum(outcome.added_lines for outcome in outcomes)
    return 1000 * sum(len(outcome.claims) for outcome in outcomes) / lines if lines else None


def _f1(outcomes: Sequence[Outcome], seed: int) -> Rate:
    """A percentile bootstrap over groups. Where every resample agrees it knows nothing, and gives no interval."""
    if not any(outcome.bugs for outcome in outcomes):
        return Rate()
    groups = by_group(outcomes)
    rng = random.Random(seed)
    resamples = (total(rng.choices(groups, k=len(groups))) for _ in range(RESAMPLES))
    low, *_, high = statistics.quantiles((t.f1 for t in resamples if t.f1 is not None), n=40, method="inclusive")
    estimate = Rate(total(groups).f1, n=len(outcomes), changes=len(groups))
    return replace(estimate, low=low, high=high) if low < high else estimate
