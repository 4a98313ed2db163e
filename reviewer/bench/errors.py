"""Why a run of the bench has no result."""

from reviewer.domain import ReviewerError


class WaitingError(ReviewerError):
    """Some calls are in a batch. The same run goes on once their replies are there."""
