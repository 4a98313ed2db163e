import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.domain import Critique, Gap, Review, Status
from tests.support.changes import change_of, edit

texts = st.lists(st.sampled_from(["a", "b", "c", "", "d\fe"]), max_size=25).map(
    lambda ls: "".join(f"{x}\n" for x in ls)
)
CHANGE = change_of(edit("a.py", None, "x\n"), edit("b.rb", None, "y\n"))
DONE = Critique(critic="analyzers", declined=(Gap("b.rb", "unknown language"),))
IDLE = Critique(critic="analyzers", declined=(Gap("a.py", "no"), Gap("b.rb", "no")))
FAILED = Critique(critic="model", status=Status.FAILED, gaps=(Gap("a.py", "down"), Gap("b.rb", "down")))


@given(texts, texts, st.integers(0, 3))
def test_the_old_file_is_the_new_one_with_its_hunks_undone(old, new, context):
    assert edit("f", old, new, context=context).old_content() == old


@pytest.mark.parametrize(
    ("critiques", "status"),
    [((DONE,), "complete"), ((FAILED, DONE), "partial"), ((FAILED,), "failed"), ((FAILED, IDLE), "failed")],
)
def test_a_failure_is_never_complete(critiques, status):
    assert Review(change=CHANGE, critiques=critiques).status == status


def test_a_file_is_skipped_only_when_no_critic_took_it():
    def reasons(*critiques):
        return [reason for _, reason in Review(change=CHANGE, critiques=critiques).coverage()]

    assert reasons(DONE) == [None, "unknown language"]
    assert reasons(DONE, Critique(critic="model")) == [None, None]
