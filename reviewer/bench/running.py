"""Showing each case to the critics, and keeping what they said beside the answer."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import IO

from reviewer.domain import Change, Claim, Progress, Review, Side, Status, Usage

from .cases import Bug, Case

_LONGEST_HIT = 10


@dataclass(frozen=True, slots=True)
class Finding:
    """A claim that was shown."""

    path: str
    side: Side
    start_line: int
    end_line: int
    title: str
    explanation: str
    score: float
    critics: tuple[str, ...]
    hit: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """One review of one case: all that scoring needs."""

    id: str
    pair: str
    group: str
    language: str
    bugs: tuple[Bug, ...]
    added_lines: int
    critics: tuple[str, ...]
    status: Status
    failures: tuple[str, ...]
    read: bool
    """False when every file was skipped, or was outside the competence of every critic."""
    claims: tuple[Finding, ...]
    unlocated: int
    usage: Usage
    seconds: float


def hits(bug: Bug, path: str, start_line: int, end_line: int) -> bool:
    """A claim must be narrow too, or quoting a whole change would find every bug."""
    overlaps = path == bug.path and start_line <= bug.end_line and bug.start_line <= end_line
    return overlaps and end_line - start_line + 1 <= max(_LONGEST_HIT, bug.end_line - bug.start_line + 1)


def run_cases(cases: Sequence[Case], review: Callable[[Change], Review], progress: Progress) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for case in cases:
        progress(len(outcomes), len(cases))
        change, started = case.change(), time.perf_counter()
        outcomes.append(_outcome(case, review(change), time.perf_counter() - started))
    progress(len(cases), len(cases))
    return outcomes


def write_outcomes(outcomes: Iterable[Outcome], out: IO[bytes]) -> None:
    out.writelines(json.dumps(asdict(outcome)).encode() + b"\n" for outcome in outcomes)


def _outcome(case: Case, review: Review, seconds: float) -> Outcome:
    critiques = review.critiques
    return Outcome(
        id=case.id,
        pair=case.pair,
        group=case.group,
        language=case.language,
        bugs=case.bugs,
        added_lines=sum(len(file.added) for file in review.change.files),
        critics=tuple(f"{c.critic} ({c.model})" if c.model else c.critic for c in critiques),
        status=review.status,
        failures=tuple(dict.fromkeys(f"{c.critic}: {gap.reason}" for c in critiques for gap in c.gaps)),
        read=any(reason is None for _, reason in review.coverage()),
        claims=tuple(_finding(claim, case.bugs) for claim in review.shown),
        unlocated=len(review.unlocated),
        usage=review.usage,
        seconds=seconds,
    )


def _finding(claim: Claim, bugs: Sequence[Bug]) -> Finding:
    assert claim.location is not None
    side, start, end = claim.location.side, claim.location.start_line, claim.location.end_line
    hit = side is Side.NEW and any(hits(bug, claim.path, start, end) for bug in bugs)
    critics = tuple(claim.critics)
    return Finding(claim.path, side, start, end, claim.title, claim.explanation, claim.score, critics, hit)
