"""A share with its 95% interval, for observations that come in clusters."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

from scipy.special import stdtrit

_UPPER_TAIL = 0.975
_Z = NormalDist().inv_cdf(_UPPER_TAIL)


class Observation(NamedTuple):
    cluster: str
    value: float
    """From 0 to 1; in between where labellers differ."""
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Rate:
    """`value` and its 95% interval are None when nothing was observed."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    changes: int = 0
    """How many changes the `n` observations come from."""


def rate(observations: Iterable[Observation]) -> Rate:
    hits: dict[str, float] = defaultdict(float)
    sizes: dict[str, float] = defaultdict(float)
    n, squared_weights = 0, 0.0
    for cluster, value, weight in observations:
        hits[cluster] += value * weight
        sizes[cluster] += weight
        squared_weights += weight**2
        n += 1
    if not n:
        return Rate()
    share = sum(hits.values()) / sum(sizes.values())
    size = _effective_size(share, list(hits.values()), list(sizes.values()), squared_weights)
    return Rate(share, *wilson(share, size), n, len(sizes))


def wilson(share: float, size: float) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * size)
    spread = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    # Rounding must not put the share outside its own interval at 0 or 1.
    return max(0.0, min(share, (centre - spread) / scale)), min(1.0, max(share, (centre + spread) / scale))


def _effective_size(share: float, hits: list[float], sizes: list[float], squared_weights: float) -> float:
    """How many independent observations would say as much as these.

    It is p(1-p) over the cluster-robust variance of the share, shrunk by (z/t)² because that variance is itself
    estimated from the clusters (Korn and Graubard's adjustment). It is held between Kish's effective sizes for
    clusters that always agree within and for independent observations, and is the former when the data cannot tell.
    """
    total, clusters = sum(sizes), len(sizes)
    fewest, most = total**2 / sum(size**2 for size in sizes), total**2 / squared_weights
    if clusters < 2 or share in (0, 1):
        return fewest
    residuals = sum((hit - share * size) ** 2 for hit, size in zip(hits, sizes, strict=True))
    variance = clusters / (clusters - 1) * residuals / total**2
    estimate = min(most, share * (1 - share) / variance) if variance else most
    return max(fewest, estimate * (_Z / float(stdtrit(clusters - 1, _UPPER_TAIL))) ** 2)
