"""A share with its 95% interval, for observations that come in clusters."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Column = NDArray[Any]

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
    numbers: dict[str, int] = {}
    rows = [(numbers.setdefault(cluster, len(numbers)), value, weight) for cluster, value, weight in observations]
    clusters, values, weights = np.array(rows, dtype=float).reshape(-1, 3).T
    return rate_of(clusters.astype(int), values, weights)


def rate_of(clusters: Column, values: Column, weights: Column | None = None) -> Rate:
    """`rate`, for observations that are held in columns, with their clusters numbered."""
    if not len(clusters):
        return Rate()
    weights = np.ones(len(clusters)) if weights is None else weights
    present = np.bincount(clusters) > 0
    hits, sizes = np.bincount(clusters, values * weights)[present], np.bincount(clusters, weights)[present]
    share = _sum(hits) / _sum(sizes)
    size = _effective_size(share, hits, sizes, _sum(np.bincount(clusters, weights**2)))
    return Rate(share, *wilson(share, size), len(clusters), len(sizes))


def _sum(column: Column) -> float:
    """Exact, so that the order of the clusters changes no digit."""
    return math.fsum(column.tolist())


def wilson(share: float, size: float) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * size)
    spread = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    # Rounding must not put the share outside its own interval at 0 or 1.
    return max(0.0, min(share, (centre - spread) / scale)), min(1.0, max(share, (centre + spread) / scale))


def _effective_size(share: float, hits: Column, sizes: Column, squared_weights: float) -> float:
    """How many independent observations would say as much as these.

    It is p(1-p) over the cluster-robust variance of the share, shrunk by (z/t)² because that variance is itself
    estimated from the clusters (Korn and Graubard's adjustment). It is held between Kish's effective sizes for
    clusters that always agree within and for independent observations, and is the former when the data cannot tell.
    """
    total, clusters = _sum(sizes), len(sizes)
    fewest, most = total**2 / _sum(sizes**2), total**2 / squared_weights
    if clusters < 2 or share in (0, 1):
        return fewest
    residuals = _sum((hits - share * sizes) ** 2)
    variance = clusters / (clusters - 1) * residuals / total**2
    estimate = min(most, share * (1 - share) / variance) if variance else most
    return max(fewest, estimate * (_Z / float(stdtrit(clusters - 1, _UPPER_TAIL))) ** 2)
