"""The first reviewer's verdicts, scored by judgements that were made independently of them."""

from dataclasses import dataclass

import numpy as np

from .intervals import Rate, rate_of
from .sheet import Claims


@dataclass(frozen=True, slots=True)
class Team:
    precision: Rate
    automation_bias: Rate
    kept: int
    """Claims that their first reviewer accepted or added."""
    representative: bool
    """False when precision rests on claims that a second labeller picked out, for want of any others."""


def measure_team(claims: Claims) -> Team:
    kept = claims.located & claims.kept
    # People choose to look again at the claims that they doubt, so a change checked in part is no fair sample.
    checked_in_part = np.isin(claims.cluster, claims.cluster[kept & ~claims.seconded])
    judged = kept & claims.judged
    fair = judged & (claims.drawn | ~checked_in_part)
    sample = fair if fair.any() else judged
    wrong = claims.located & ~claims.added & (claims.refuted > 0)
    return Team(
        rate_of(claims.cluster[sample], claims.confirmed[sample], claims.weight[sample]),
        rate_of(claims.cluster[wrong], claims.kept[wrong], (claims.refuted * claims.weight)[wrong]),
        int(kept.sum()),
        representative=bool(fair.any() or not judged.any()),
    )
