"""One claim for one bug, however many critics, chunks or samples made it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from rapidfuzz import fuzz, utils

from reviewer.domain import Claim, Exposure

# Showing one bug twice costs a key press; folding two bugs into one loses a bug. So the bar is high.
_ALIKE = 75


def merge(claims: Iterable[Claim]) -> list[Claim]:
    """Fold claims that say the same of the same lines into the best-scored of them."""
    by_path: dict[str, list[Claim]] = defaultdict(list)
    for claim in sorted(claims, key=lambda claim: -claim.score):
        kept = by_path[claim.path]
        twin = next((index for index, other in enumerate(kept) if _same_bug(other, claim)), None)
        if twin is None:
            kept.append(claim)
        else:
            kept[twin] = _fold(kept[twin], claim)
    return [claim for kept in by_path.values() for claim in kept]


def _same_bug(one: Claim, other: Claim) -> bool:
    if one.location and other.location:
        same_place = one.location.overlaps(other.location)
    else:
        same_place = one.location == other.location and one.quote == other.quote
    if not same_place:
        return False
    if one.location == other.location and one.explanation == other.explanation:
        return True
    if set(one.critics) & set(other.critics):
        # A critic that words two claims differently in one breath means two bugs, as in `x` and `y` are undefined.
        return False
    same_fix = one.fix is not None and (one.location, one.fix) == (other.location, other.fix)
    return (
        same_fix or fuzz.token_set_ratio(one.explanation, other.explanation, processor=utils.default_process) >= _ALIKE
    )


def _fold(best: Claim, other: Claim) -> Claim:
    return replace(
        best,
        fix=other.fix if best.fix is None and best.location == other.location else best.fix,
        exposure=Exposure.SHOWN if other.exposure is Exposure.SHOWN else best.exposure,
        severity=max(best.severity, other.severity, key=lambda severity: severity.rank),
        evidence=tuple(dict.fromkeys(best.evidence + other.evidence)),
        samples=tuple(dict.fromkeys(best.samples + other.samples)),
    )
