import pytest

from reviewer.critics.analyzers.findings import rules_of
from tests.critics.analyzers.helpers import found
from tests.support.changes import edit

FRAMES = {
    "js": "function f(a, b) {\n%s\n}\n",
    "ts": "function f(a: A, b: B): void {\n%s\n}\n",
    "tsx": "function f(a: A) {\n%s\nreturn <p/>; }\n",
    "java": "class A { void f(int a) {\n%s\n} }\n",
    "c": "void f(char *p) {\n%s\n}\n",
    "cpp": "void A::f(char *p) {\n%s\n}\n",
    "go": "package a; func f(a int) {\n%s\n}\n",
    "rs": "fn f(a: i32) {\n%s\n}\n",
}
JS, C, ALL = "js ts tsx", "c cpp", " ".join(FRAMES)
PARENS = f"{JS} {C} java"

# The rule, the languages, a line with the bug, and the nearest lines without it.
CASES = [
    ("self-comparison", ALL, "g(a.x == a.x);", "g(a.x == b.x); g(a != a); g(h() == h()); assertTrue(a == a);"),
    ("identical-operands", ALL, "g(a > 0 && a > 0);", "g(a > 0 && b > 0); g(1 - 1); g(a * a); g(h() || h());"),
    ("self-assignment", ALL, "a.x = a.x;", "a.x = b.x; a += a; a <<= a;"),
    ("identical-branches", PARENS, "if (a) { g(1); } else { g(1); }", "if (a) { g(1); } else { g(2); }"),
    ("identical-branches", "go rs", "if a { g(1); } else { g(1); }", "if a { g(1); } else { g(2); }"),
    ("identical-choices", PARENS, "g(a ? b : b);", 'g(a ? "x y" : "x z");'),
    ("duplicate-condition", PARENS, "if (a) {} else if (b) {} else if (a) {}", "if (a) { if (b) {} else if (a) {} }"),
    ("duplicate-condition", "go rs", "if a {} else if b {} else if a {}", "if a { if b {} else if a {} }"),
    ("duplicate-condition", "go", "if ok {} else if ok {}", "if ok := g(); ok {} else if ok := h(); ok {}"),
    ("assignment-in-condition", PARENS, "if (a = 1) { g(); }", "if ((a = b)) { g(); } if (a = g()) { g(); }"),
    ("stray-semicolon", PARENS, "if (a); { g(); }", "if (a) g(); if (a); else g();"),
    ("nan-comparison", JS, "g(a === NaN);", "g(Number.isNaN(a));"),
    ("nan-comparison", "java", "g(a == Double.NaN);", "g(Double.isNaN(a));"),
    ("nan-comparison", "go", "g(a == math.NaN())", "g(math.IsNaN(a))"),
    ("nan-comparison", "rs", "g(a == f64::NAN);", "g(a.is_nan());"),
    ("always-unequal", ALL, "g(a != 1 || a != 2);", "g(a != 1 && a != 2); g(a != 1 || b != 2);"),
    ("unused-comparison", f"{JS} {C}", "a == 1;", "a == 1 && g();"),
    ("bitwise-precedence", f"{JS} {C}", "g(a & 4 == 0);", "g((a & 4) == 0); g(a == 1 & b == 2);"),
    (
        "index-past-end",
        f"{JS} java",
        "for (i = 0; i <= a.length; i++) { g(a[i]); }",
        "for (i = 1; i <= a.length; i++) { g(a[i - 1]); }",
    ),
    ("exception-not-thrown", f"{JS} java", 'new TypeError("no");', 'throw new TypeError("no");'),
    ("discarded-result", f"{JS} java", "a.toLowerCase();", "b = a.toLowerCase();"),
    ("jump-in-finally", f"{JS} java", "try { g(); } finally { return; }", "try { return; } finally { g(); }"),
    ("invalid-typeof", JS, "g(typeof a === 'array');", "g(typeof a === 'object', typeof a === b);"),
    ("negated-left-operand", JS, "g(!a instanceof B);", "g(!(a instanceof B));"),
    ("fresh-object-comparison", JS, "g(a === []);", "g(a === b[0]);"),
    ("duplicate-key", JS, "g({ a: 1, b: 2, a: 3 });", "g({ a: 1, b: { a: 2 } });"),
    ("string-identity", "java", 'g(s == "paid");', 'g("paid".equals(s));'),
    ("sizeof-pointer", C, "memset(p, 0, sizeof(p));", "char b[9]; memset(b, 0, sizeof(b)); memset(p, 0, sizeof(*p));"),
    ("memset-zero-length", C, "memset(p, n, 0);", "memset(p, 0, n);"),
    ("string-address-comparison", "c", 'g(p == "a");', "g(*p == 'a');"),
    ("discarded-append", "go", "_ = append(s, 1)", "s = append(s, 1)"),
    ("deferred-lock", "go", "m.Lock(); defer m.Lock()", "m.Unlock(); defer m.Lock()"),
    ("dropped-guard", "rs", "let _ = m.lock().unwrap();", "let _guard = m.lock().unwrap();"),
    ("invalid-syntax", ALL, "g(a;", "g(a);"),
    ("invalid-syntax", f"java rs {C}", "  a = g(1)\n  b = 2;", "a = g(1); b = 2;"),
    ("invalid-syntax", f"{JS} java go rs", "a = b +* / 2;", "a = b + 2;"),
]


@pytest.mark.parametrize(
    ("rule", "suffix", "bad", "good"), [(rule, s, bad, good) for rule, ss, bad, good in CASES for s in ss.split()]
)
def test_rules(rule, suffix, bad, good):
    path, frame = f"a.{suffix}", FRAMES[suffix]
    assert found(edit(path, frame % good, frame % bad)) == [(rule, 2)]
    assert found(edit(path, frame % "", frame % good)) == []
    assert found(edit(path, frame % bad, "// A comment.\n" + frame % f"  {bad}")) == []


def test_every_rule_has_a_case():
    assert {case[0] for case in CASES} == set(rules_of("ast-grep"))


@pytest.mark.parametrize("suffix", FRAMES)
def test_an_added_file_with_an_unclosed_brace(suffix):
    assert [rule for rule, _ in found(edit(f"a.{suffix}", None, FRAMES[suffix] % "{ g();"))] == ["invalid-syntax"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.h", '#ifdef __cplusplus\nextern "C" {\n#endif\nAPI int f(void) ATTR;\n#ifdef __cplusplus\n}\n#endif\n'),
        ("a.c", "void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\n"),
        ("a.c", "void f() {\nlist_for_each(a, b) { g(a); }\nx = va_arg(ap, struct s *);\n}\n"),
        ("a.cpp", 'class A {\nQ_OBJECT\npublic slots:\nbool f() { return s == "a"; }\n};\n'),
        ("a.rs", "fn f() {\n    let g = #[inline]\n    |a| a;\n}\n"),
        ("a.ts", 'export declare function f<T>(a: T): import("./b").B<T>;\n'),
        ("a.go", "package a\nfunc f() {\n\tg(``)\n}\n"),
        ("a.rs", 'fn f() {\n    g(r"", r#""#);\n}\n'),
        ("a.cpp", 'void f() {\n    g(R"()");\n}\n'),
        ("a.js", "// @flow\nexport type A = {| a: ?string |};\n"),
        ("a.js", "const a = `${b} (`, c = /[(]/, d = <p>:)</p>;\n"),
        ("a.rs", 'unsafe extern "C" { pub safe fn f(); }\nfn g(a: &A) -> impl Sized + use<> { &raw const a }\n'),
    ],
)
def test_macros_and_dialects_are_not_syntax_errors(path, code):
    assert found(edit(path, None, code)) == []
    assert found(edit(path, "// Empty.\n", code)) == []
