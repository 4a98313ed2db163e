"""Stored reviews for the web app's tests."""

from reviewer.domain import (
    Call,
    Claim,
    Critique,
    Location,
    Message,
    Reply,
    Request,
    Review,
    Sample,
    Side,
    Usage,
    new_id,
)
from tests.support.changes import change_of, edit

CALL = Call("key", Request("m", (Message("user", "the diff"),), {"temperature": 0.2}), Reply("{}"), Usage(calls=1))


def claim_on(line, *, end=None, file=0, side=Side.NEW, **fields):
    defaults = {
        "id": new_id(),
        "path": "app.py",
        "location": Location(file, side, line, end or line),
        "quote": f"value_{line} = {line}",
        "title": f"Claim on {line}",
        "explanation": "It is wrong.",
        "samples": (Sample("model", "It is wrong."),),
    }
    return Claim(**defaults | fields)


def numbered(lines):
    return "".join(f"value_{number} = {number}\n" for number in range(1, lines + 1))


def add_review(store, claims=3, title="A change"):
    """A new file with a claim on every fifth line."""
    review = Review(
        change=change_of(edit("app.py", None, numbered(5 * claims + 5)), title=title),
        critiques=(Critique(critic="model", calls=(CALL,)),),
        claims=tuple(claim_on(5 * (index + 1)) for index in range(claims)),
    )
    store.add(review)
    return review


def said(store, review, name="ana"):
    """The verdict in force on each claim, as "accept", "reject false" or None."""
    standing = store.get(review.id).standing()
    own = {v.claim_id: v for verdicts in standing.values() for v in verdicts if v.labeller.name == name}
    return [(v := own.get(claim.id)) and f"{v.decision} {v.reason or ''}".strip() for claim in review.claims]
