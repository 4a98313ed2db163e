from dataclasses import replace

import pytest

from reviewer.critics.analyzers import modules
from reviewer.domain import Category, FileStatus, Location, Sample, Severity, Side
from tests.critics.analyzers.helpers import Files, claims, found
from tests.support.changes import edit

PADDING = "".join(f"value_{n} = {n}\n" for n in range(10))


def test_two_tools_reporting_one_fault_make_one_claim():
    [claim] = claims(edit("app.py", "x = 1\n", "x = 1\nprint(totl)\n"))
    assert (claim.id, claim.path, claim.quote, claim.title) == ("", "app.py", "print(totl)", "Undefined name")
    assert claim.location == Location(0, Side.NEW, 2, 2)
    assert (claim.severity, claim.category) == (Severity.HIGH, Category.CRASH)
    assert [evidence.source for evidence in claim.evidence] == ["ruff F821", "ty unresolved-reference"]
    assert claim.explanation.startswith("Undefined name `totl`. Using it raises NameError.")
    assert claim.samples == (Sample("analyzers", claim.explanation),)


def test_two_faults_on_one_line_make_two_claims():
    assert [len(claim.evidence) for claim in claims(edit("a.py", None, "print(one, two)\n"))] == [2, 2]


def test_a_removed_import_is_blamed_for_an_untouched_line():
    body = f"{PADDING}os.getcwd()\n"
    assert found(edit("a.py", f"import os\n{body}", body)) == [("F821", 11)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("print(gone)\n", f"{PADDING}print(gone)\n"),
        ("print(gone)\n", "print(gone, 1)\n"),
        (f"print(gone)\n{PADDING}", f"{PADDING}print(gone)\n"),
        ("def f(a=[]):\n    return a\n", "def g(b=[]):\n    return b\n"),
        ("def f(): ...\ndef f(): ...\n", f"{PADDING}def f(): ...\ndef f(): ...\n"),
        ("print(gone)\nx = (\n", "print(gone)\nx = ()\n"),
    ],
    ids=["shifted", "edited", "moved", "renamed", "message names a line", "old did not parse"],
)
def test_an_old_fault_is_not_claimed(old, new):
    assert found(edit("a.py", old, new)) == []


def test_a_second_copy_of_an_old_fault_is_claimed_where_it_was_added():
    assert found(edit("a.py", f"{PADDING}print(gone)\n", f"print(gone)\n{PADDING}print(gone)\n")) == [("F821", 1)]


def test_an_old_fault_is_not_claimed_in_a_renamed_file_or_moved_to_another():
    renamed = replace(edit("b.py", "print(x)\n", "y = 1\nprint(x)\n"), old_path="a.py", status=FileStatus.RENAMED)
    assert found(renamed) == []
    assert found(edit("a.py", "y = 1\nprint(x)\n", "y = 1\n"), edit("b.py", None, "print(x)\n")) == []


def test_a_changed_signature_is_blamed_for_an_untouched_call():
    old = f"def area(w):\n    return w\n{PADDING}area(1)\n"
    assert found(edit("a.py", old, old.replace("(w)", "(w, h)"))) == [("missing-argument", 13)]


@pytest.mark.parametrize("root", ["", "src/", "services/billing/"])
def test_wrong_calls_into_unchanged_modules(root):
    new = "from shop.tax import rate, gone\nfrom . import tax\nrate(1, 2)\ntax.rate(1, year=2)\n"
    rest = {f"{root}shop/__init__.py": "", f"{root}shop/tax.py": "def rate(a): ...\n", f"{root}shop/other.py": ""}
    rest["services/billing/pyproject.toml"] = ""
    head = Files(rest | {f"{root}shop/cart.py": new})
    assert found(edit(f"{root}shop/cart.py", None, new), base=Files(rest), head=head) == [
        ("missing-module-member", 1),
        ("too-many-positional-arguments", 3),
        ("unknown-argument", 4),
    ]
    assert f"{root}shop/other.py" not in head.reads


def test_modules_past_the_limit_cause_no_claims(monkeypatch):
    monkeypatch.setattr(modules, "MAX_MODULES", 1)
    head = Files({"p/__init__.py": "", "p/a.py": "x = 1\n", "p/fast.pyx": ""})
    assert found(edit("main.py", None, "from p import a, fast\nfrom p.a import x\n"), head=head) == []
    assert head.reads == ["p/__init__.py"]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("os.pth.join('a')", "missing-attribute"),
        ("name.lenght", "missing-attribute"),
        ("self.totl", "missing-attribute"),
        ("asyncio.sleep(1)", "unused-coroutine"),
        ("print(name + 1)", "unsupported-operator"),
        ("name()", "not-callable"),
        ("for _ in len(name): pass", "not-iterable"),
        ("if os.getcwd: pass", "redundant-condition"),
        ("print('%s %s' % (name,))", "F507"),
        ("ValueError(name)", "PLW0133"),
        ("raise NotImplemented", "F901"),
        ("print(name == name)", "PLR0124"),
    ],
)
def test_bugs(line, rule):
    code = f"import asyncio, os\nclass A:\n    total = 0\n    async def run(self, name: str):\n        {line}\n"
    assert found(edit("a.py", None, code)) == [(rule, 5)]


@pytest.mark.parametrize(
    "code",
    [
        "import os, sys\nl = lambda: 0\nif l == None: pass\n",
        "import pydantic, rich\nfrom typer import nothing\npydantic.nothing(rich.print(nothing=1))\n",
        "type Pair[T] = tuple[T, T]\nx = t'{Pair}'\ntry: pass\nexcept KeyError, OSError: pass\n",
        "from . import sibling\nfrom pkg import other\nfrom .missing import name\n",
        "from elsewhere import *\nprint(anything)\n",
        "try:\n    unicode\nexcept NameError:\n    pass\n",
        "import pytest\ndef f(): ...\nwith pytest.raises(TypeError):\n    f(1)\n",
        "print(injected)  # noqa: F821\n",
        "class Mixin:\n    def f(self): return self.app\nclass B(Mixin):\n    app = 1\n",
        "def f(options: dict = {}):\n    return options.get('a')\n",
        "import attr\n@attr.s\nclass A:\n    x: int\nA(x=1)\n",
        "def test_equality(x):\n    assert x == x\n",
        "class A:\n    def f(self): return type(self).last\ndef g(cls): cls.last = 1\n",
        "def is_nan(x): return x != x\n",
        "\ufeffx = 'a\x0cb'\n",
        "",
    ],
)
def test_sound_code_and_style_get_no_claim(code):
    assert found(edit("pkg/a.py", None, code)) == []


def test_only_the_handled_exception_excuses_a_fault():
    assert found(edit("a.py", None, "try:\n    print(gone)\nexcept TypeError:\n    pass\n")) == [("F821", 2)]


def test_a_mutable_default_that_is_changed():
    assert found(edit("a.py", None, "def f(x, seen: list[int] = []):\n    seen.append(x)\n")) == [("B006", 1)]


def test_a_syntax_error_is_claimed_once():
    assert found(edit("a.py", "def f():\n    pass\n", "def f()\n    pass\n  x = (\n")) == [("invalid-syntax", 1)]


@pytest.mark.parametrize("whole", [True, False])
def test_a_safe_fix_replaces_whole_lines(whole):
    old = f"{PADDING}def f(é):\n    if é:\n        return 1\n"
    [claim] = claims(edit("a.py", old, old.replace("return 1", "return ('😀', é is 'a')"), whole=whole))
    assert claim.fix == "        return ('😀', é == 'a')"
