from contextlib import closing
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reviewer.ui.workbench import Ticket, Tickets
from reviewer.ui.workbench.diff import file_views
from reviewer.ui.workbench.events import Envelope, save

from reviewer.domain import Review, printable
from reviewer.store import Store
from tests.support.changes import change_of, edit
from tests.ui.reviews import add_review, said


@pytest.fixture
def store(tmp_path):
    with closing(Store(str(tmp_path / "reviewer.db"))) as store:
        yield store


def test_events_that_cannot_be_saved_hold_up_no_others_and_a_repeat_is_stored_once(store):
    review, other, tickets = add_review(store), add_review(store), Tickets("key")

    def envelope(claim, decision, signer=tickets, **more):
        event = {"kind": "verdict", "claim": claim.id, "decision": decision, **more}
        return Envelope(id=uuid4(), ticket=signer.sign(Ticket(review.id, "ana")), event=event)

    queue = [
        envelope(other.claims[0], "accept"),
        envelope(review.claims[0], "maybe"),
        envelope(review.claims[0], "accept", reason="false"),
        envelope(review.claims[1], "accept", signer=Tickets("another key")),
        envelope(review.claims[2], "accept"),
        envelope(review.claims[2], "unsure"),
    ]
    outcomes = [receipt.outcome for receipt in save(store, tickets, queue)]
    assert outcomes == ["refused", "refused", "refused", "later", "saved", "saved"]
    assert [receipt.outcome for receipt in save(store, tickets, queue[4:5])] == ["saved"]
    assert said(store, review) == [None, None, "unsure"]
    assert [verdict.id for verdict in store.get(review.id).verdicts] == [str(e.id) for e in queue[4:]]


def test_each_database_keeps_a_signing_key_of_its_own(store, tmp_path):
    with closing(Store(store.name)) as again, closing(Store(str(tmp_path / "other.db"))) as other:
        assert store.signing_key("tickets") == again.signing_key("tickets") != other.signing_key("tickets")


def rows(file):
    return [row for hunk in file_views(Review(change=change_of(file)))[0].hunks for row in hunk.rows]


def test_a_hunk_that_starts_inside_a_string_is_coloured_as_one():
    before = '"""\n' + "if\n" * 9 + '"""\nreturn 1\n'
    coloured = rows(edit("a.py", before, before.replace("return", "yield")))
    assert coloured[0].spans == [("string", "if")]
    assert [row.spans[0] for row in coloured[-2:]] == [("keyword", "return"), ("keyword", "yield")]


texts = st.text("ab \t\n\n\r\f\"'`#/*\\<>{}$\u202e\ufeff", max_size=60)


@given(st.sampled_from(["a.py", "a.js", "a.c", "a.md", "a.yaml", "a.html", "unknown"]), texts, texts, st.booleans())
def test_colouring_never_changes_the_text(path, old, new, whole):
    file = edit(path, old, new, whole=whole)
    shown = ["".join(span.text for span in row.spans) for row in rows(file)]
    assert shown == [printable(line.text) for line in file.lines()]
