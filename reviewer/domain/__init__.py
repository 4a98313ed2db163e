"""The records that pass between the stages. This package imports nothing else of ours."""

from .calls import Call, Message, Reply, Request, Usage
from .changes import Change, FileChange, FileStatus, Hunk, Line, LineKind, Origin, Side, Snapshot
from .claims import Category, Claim, Evidence, Exposure, Location, Sample, Severity
from .errors import InputError, ReviewerError, StoreError
from .identity import digest, new_id, now
from .languages import Language, language_of
from .reviews import Critic, Critique, Effort, Gap, Progress, Review, Status, no_progress
from .verdicts import Arm, Decision, Labeller, LabellerKind, Reason, Verdict

__all__ = [
    "Arm",
    "Call",
    "Category",
    "Change",
    "Claim",
    "Critic",
    "Critique",
    "Decision",
    "Effort",
    "Evidence",
    "Exposure",
    "FileChange",
    "FileStatus",
    "Gap",
    "Hunk",
    "InputError",
    "Labeller",
    "LabellerKind",
    "Language",
    "Line",
    "LineKind",
    "Location",
    "Message",
    "Origin",
    "Progress",
    "Reason",
    "Reply",
    "Request",
    "Review",
    "ReviewerError",
    "Sample",
    "Severity",
    "Side",
    "Snapshot",
    "Status",
    "StoreError",
    "Usage",
    "Verdict",
    "digest",
    "language_of",
    "new_id",
    "no_progress",
    "now",
]
