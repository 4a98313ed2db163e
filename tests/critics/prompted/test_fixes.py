import pytest

from reviewer.critics.prompted.fixes import whole_line_fix


@pytest.mark.parametrize(
    ("lines", "quote", "replacement", "expected"),
    [
        ("    a = 1", "    a = 1", "    a = 2", "    a = 2"),
        ("    a = 1", "a = 1", "a = 2", "    a = 2"),
        ("\ta = 1", "a = 1", "```go\na = 2\n```", "\ta = 2"),
        ("    a = 1", "+    a = 1", "+    a = 2", "    a = 2"),
        ("    f(a)", "f(a)", "if a:\n    f(a)", "    if a:\n        f(a)"),
        ("    f(a)", "f(a)", "if a:\n        f(a)", "    if a:\n        f(a)"),
        ("    f(a)", "f(a)", "g()\n    f(a)", "    g()\n    f(a)"),
        ("    f(a)", "f(a)", "g()\nf(a)", "    g()\n    f(a)"),
        ("  if a:\n    b()", "if a:\n  b()", "if c:\n  b()", "  if c:\n    b()"),
        ("    if i <= n:", "i <= n", "i < n", "    if i < n:"),
        ("    if i <= n:", "i <= n", "if i < n:", "    if i < n:"),
        ("    a = 1  # why", "a = 1", "a = 2", "    a = 2  # why"),
        ("    f(a);", "f(a)", "f(b);", "    f(b);"),
        ("    f(a, a)", "a", "b", None),
        ("    if i <= n:", "i <= n", "check()\ni < n", None),
        ("    a()\n    b()\n    c()", "a()\n...\nc()", "a()\n...\nd()", None),
        ("    a = 1", "a = 1", "-a = 1\n+a = 2", None),
        ("    a = 1", "a = 1", "Use a larger value here", None),
        ("    a = 1", "a = 1", "a = 1", None),
        ("    a = 1", "a = 1", "", None),
        ("    a = 1", "a = 1", "```\n\n```", None),
        ("\tf(a)", "f(a)", "if a {\n    f(a)\n}", None),
    ],
)
def test_a_replacement_becomes_whole_lines_or_nothing(lines, quote, replacement, expected):
    assert whole_line_fix(lines.split("\n"), quote, replacement) == expected


def test_markers_with_nothing_after_them_are_no_fix():
    assert whole_line_fix(["a = 1"], "+a = 1", "+") is None
