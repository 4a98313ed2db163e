"""Ids and time stamps."""

import hashlib
import json
import uuid
from datetime import UTC, datetime


def digest(*parts: object) -> str:
    """An id that depends only on `parts`, which must be JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def new_id() -> str:
    return str(uuid.uuid4())


def now() -> datetime:
    return datetime.now(UTC)
