import ast
import inspect
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.critics.analyzers import AnalyzersCritic, fragments
from reviewer.domain import Language
from tests.critics.analyzers.helpers import found
from tests.support.changes import change_of, edit


def hunk(path, lines):
    """A bare diff of these lines far down a file; those that begin with `+` are added, and with `-` removed."""
    old, new = ("\n" * 20 + "".join(f"{x[1:]}\n" for x in lines if x[0] != other) for other in "+-")
    change = edit(path, old, new, whole=False, context=100)
    kept = change.hunks[0].lines[20:]
    return type(change)(path, path, change.status, (type(change.hunks[0])(21, 21, kept),))


@pytest.mark.parametrize(
    "lines",
    [
        ["         total += tax", "+        done = state is 'paid'", "     return total"],
        ["     else:", "+        done = state is 'paid'", "     finally:"],
        ["         last)", "+    done = state is 'paid'", "     call(first,"],
        ['     The end of a docstring."""', "+    done = state is 'paid'", '     text = """cut'],
        ["     try:", "+        done = state is 'paid'", " @decorator"],
        ["         case 1:", "+            done = state is 'paid'", "         case 2:"],
        ["         await step()", "+    elif state is 'paid':", "         continue"],
    ],
)
def test_python_hunks_are_repaired(lines):
    assert found(hunk("a.py", lines)) == [("F632", 22)]


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("a.js", ["     run();", "+  } else if (a.id === a.id) {", "     stop();"]),
        ("a.ts", ["   }", "+  same(a: A): boolean { return a.id === a.id; }", "   other() {"]),
        ("A.java", ["    */", "+  boolean f() { return a.id == a.id; }", "   /** Cut"]),
        ("a.go", [" \t}", "+\tif a.id == a.id {", " \t\treturn nil"]),
        ("a.rs", ["     }", "+    if a.id == a.id {", "         go::<'a>(x,"]),
        ("a.c", ["   case 1:", "+    if (a.id == a.id) return;", " }"]),
    ],
)
def test_braced_hunks_are_repaired(path, lines):
    assert found(hunk(path, lines)) == [("self-comparison", 22)]


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("a.py", ["     x = 1", "+    return helper(os.sep, x", "         )"]),
        ("a.py", ["     Never write", "+    state is 'paid'", '     """', "     return 1"]),
        ("a.py", ["+    state is 'paid'", '     """', "     return 1"]),
        ("a.py", ["+        name=name"]),
        ("a.py", ["-    x = state is 'paid'", "+    y = state is 'paid'"]),
        ("a.py", ["     x = state is 'paid'", "+    y = 1"]),
        ("a.js", ["    Never write", "+   if (a.id === a.id) {}", "  */"]),
        ("a.js", ["  * Never write", "+   if (a.id === a.id) {}", "  * at all"]),
        ("a.js", ["+   if (a.id === a.id) {}", " `;"]),
        ("a.js", ["+   a.id === a.id"]),
        ("a.c", ["+  }", "+  else {"]),
    ],
)
def test_nothing_is_claimed_for_want_of_context(path, lines):
    assert found(hunk(path, lines)) == []


def test_the_limits_of_a_bare_diff_are_noted():
    [note] = AnalyzersCritic().critique(change_of(hunk("a.py", ["+x = 1"]), edit("b.py", None, "y = 1\n"))).notes
    assert note.startswith("Only the diff's hunks were available for 1 of 2 files")


SOURCE = inspect.getsource(textwrap).split("\n")


@given(st.integers(0, len(SOURCE)), st.integers(1, 30), st.sampled_from(list(Language)))
def test_a_repair_keeps_the_order_and_the_words_of_the_lines(start, length, language):
    rows = fragments.outside_strings(list(enumerate(SOURCE, 1))[start : start + length], language)
    repaired = fragments.repair_python(rows) if language is Language.PYTHON else fragments.balance(rows, language)
    kept = [(number, line.strip()) for number, line in repaired if number]
    assert kept == [(number, SOURCE[number - 1].strip()) for number in sorted(dict(kept))]


def test_every_window_on_nested_python_parses():
    code = "try:\n  for a in b:\n    if a:\n      f(a)\n    elif c: g()\n    else:\n      h()\n  else:\n    i()\n"
    rows = list(enumerate(f"{code}except E:\n  j()\nelse:\n  k()\nfinally:\n  m()".split("\n"), 1))
    for start in range(len(rows)):
        for end in range(start + 1, len(rows) + 1):
            repaired = list(fragments.repair_python(rows[start:end]))
            ast.parse("\n".join(line for _, line in repaired))
            assert [number for number, _ in repaired if number] == list(range(start + 1, end + 1))
