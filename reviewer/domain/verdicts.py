"""A verdict: what somebody made of a claim."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from .changes import Origin


class Decision(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNSURE = "unsure"


class Reason(StrEnum):
    """Why a claim was rejected."""

    FALSE = "false"
    NITPICK = "nitpick"
    DUPLICATE = "duplicate"
    OFF_TOPIC = "off-topic"


class LabellerKind(StrEnum):
    PERSON = "person"
    MODEL = "model"


class Arm(StrEnum):
    """How somebody reviewed a change in a study."""

    ALONE = "alone"
    WITH_CRITIC = "with-critic"


@dataclass(frozen=True, slots=True)
class Labeller:
    id: str
    name: str
    kind: LabellerKind = LabellerKind.PERSON


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """Verdicts are never altered: a change of mind is a new verdict that names the one it supersedes."""

    id: str
    claim_id: str
    revision_id: str
    """The wording of the claim that was judged."""
    labeller: Labeller
    decision: Decision | None
    """None withdraws the superseded verdict and leaves the claim unlabelled."""
    reason: Reason | None = None
    comment: str = ""
    supersedes: str | None = None
    blind: bool = False
    """Made without seeing anybody else's verdict on the claim."""
    adjudication: bool = False
    """Settles the claim, whatever others said."""
    arm: Arm | None = None
    selection_probability: float | None = None
    """The chance with which the claim was sent to this labeller for a second judgement, if it was drawn at random."""
    origin: Origin = Origin.REAL
    active_ms: int | None = None
    created_at: datetime
