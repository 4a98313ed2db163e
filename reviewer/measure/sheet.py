"""A row of numbers for each claim. Adding up columns is quick, and a new verdict rewrites one row."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reviewer.store import CritiqueEntry, Entry, Ledger, Vote

from .intervals import Column
from .outcomes import Check, Outcome, check, outcome, standing

_IDENTITY = {"cluster": int, "located": bool, "added": bool}
_SCORES = {"labelled": bool, "decided": bool, **Outcome.__annotations__, **Check.__annotations__}
_ROW = np.dtype(list((_IDENTITY | _SCORES).items()), align=True)
_UNDECIDED = Outcome(0, 0, 0, 0)

Claims = np.recarray[Any, Any]
"""Each column of `_ROW` is an attribute."""


def _no_numbers() -> Column:
    return np.empty(0, dtype=int)


@dataclass(frozen=True, slots=True)
class Critiques:
    cluster: Column = field(default_factory=_no_numbers)
    sizes: Column = field(default_factory=_no_numbers)
    members: Column = field(default_factory=_no_numbers)
    """The rows of the first critique's claims, then of the second's, and so on."""

    def over_claims(self, operation: np.ufunc, column: Column) -> Column:
        """For each critique, `operation` folded over its claims' values in `column`."""
        return operation.reduceat(column[self.members], self.sizes.cumsum() - self.sizes)


class Sheet:
    def __init__(self) -> None:
        self.claims: Claims = np.recarray(0, _ROW)
        self.critiques = Critiques()
        self.labellers: set[str] = set()
        self._rows: dict[str, int] = {}
        self._clusters: dict[str, int] = {}
        self._entered: set[Hashable] = set()

    def enter(self, ledger: Ledger) -> None:
        """Add what is new, and rewrite the rows of claims that are here already."""
        self._enter_claims(ledger.claims)
        self._enter_critiques(ledger.critiques)
        self.labellers.update(vote.labeller_id for claim in ledger.claims for vote in claim.votes)

    def _enter_claims(self, claims: list[Entry]) -> None:
        scored: dict[Hashable, tuple[float, ...]] = {}
        rows = []
        for claim in claims:
            if (pattern := _pattern(claim.votes)) not in scored:
                scored[pattern] = _score(claim.votes)
            rows.append((self._cluster(claim.cluster), claim.located, claim.added_by is not None, *scored[pattern]))
        places = [self._rows.setdefault(claim.id, len(self._rows)) for claim in claims]
        if new := len(self._rows) - len(self.claims):
            self.claims = np.concatenate([self.claims, np.zeros(new, _ROW)]).view(np.recarray)
        self.claims[places] = np.array(rows, _ROW)

    def _enter_critiques(self, critiques: set[CritiqueEntry]) -> None:
        clusters, sizes, members = [], [], list[int]()
        for cluster, critic, model, claim_ids in critiques:
            if claim_ids <= self._rows.keys():
                rows = tuple(self._rows[claim_id] for claim_id in sorted(claim_ids))
                if (key := (cluster, critic, model, rows)) not in self._entered:
                    self._entered.add(key)
                    clusters.append(self._cluster(cluster))
                    sizes.append(len(rows))
                    members.extend(rows)
        old = self.critiques
        self.critiques = Critiques(_join(old.cluster, clusters), _join(old.sizes, sizes), _join(old.members, members))

    def _cluster(self, name: str) -> int:
        return self._clusters.setdefault(name, len(self._clusters))


def _join(column: Column, more: list[int]) -> Column:
    return np.concatenate([column, np.array(more, dtype=int)])


def _score(votes: Sequence[Vote]) -> tuple[float, ...]:
    in_force = standing(votes)
    result = outcome(in_force)
    return (bool(in_force), result is not None, *(result or _UNDECIDED), *check(votes))


def _pattern(votes: Sequence[Vote]) -> Hashable:
    """A history with its ids and people numbered in order. Most claims share theirs with many others."""
    numbers: dict[str | None, int] = {None: 0}
    pattern: list[object] = []
    for vote_id, _claim_id, labeller_id, supersedes, *said in votes:
        for name in (vote_id, labeller_id, supersedes):
            pattern.append(numbers.setdefault(name, len(numbers)))  # noqa: PERF401 - a generator here is slower
        pattern += said
    return tuple(pattern)
