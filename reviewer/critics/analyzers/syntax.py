"""Parsing with tree-sitter, and telling true syntax errors from valid code that its grammars do not know."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from reviewer.domain import Language

from .findings import Finding, rules_of
from .texts import Text

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_OTHER_GRAMMARS = {Language.JAVASCRIPT: [Language.TSX], Language.CPP: [Language.C]}
_HEADERS = {
    Language.GO: ["func f() {", "func f() { switch {"],
    Language.RUST: ["fn f() {"],
    Language.JAVA: ["class C {", "class C { void f() { switch (x) {"],
    Language.C: ["void f() {"],
    Language.CPP: ["void f() {"],
}
_SCRIPT_HEADERS = ["class C {", "switch (x) {"]
_BRACKETS = ("()", "[]", "{}")


@dataclass(frozen=True)
class Tree:
    root: "SgNode"
    language: Language

    @cached_property
    def faults(self) -> list["SgNode"]:
        """What the parser skipped, and the tokens that it made up, which have no text."""
        nodes = self.root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
        return [node for node in nodes if node.kind() == "ERROR" or (node.is_leaf() and node.parent())]

    @cached_property
    def _fault_rows(self) -> list[int]:
        return sorted(row for node in self.faults for row in (node.range().start.line, node.range().end.line))

    def is_sound(self, node: "SgNode") -> bool:
        """Whether the parser understood the node's lines, and so the node is what it seems."""
        span, parent = node.range(), node.parent()
        clear = bisect_left(self._fault_rows, span.start.line) == bisect_left(self._fault_rows, span.end.line + 1)
        return clear and not (parent and parent.kind() == "ERROR")


def parse(text: Text) -> Tree:
    """The first reading of the text without faults, or else the one with the fewest."""
    from ast_grep_py import SgRoot

    trees = []
    for code, grammar in _readings(text, text.language):
        trees.append(Tree(SgRoot(code, grammar).root(), grammar))
        if not trees[-1].faults:
            break
    return min(trees, key=lambda tree: sum(len(node.text()) + 1 for node in tree.faults))


def _readings(text: Text, language: Language) -> Iterator[tuple[str, Language]]:
    if text.whole:
        code = text.code.removesuffix("\n") + "\n"
        yield from ((code, grammar) for grammar in [language, *_OTHER_GRAMMARS.get(language, ())])
        return
    for header in _HEADERS.get(language, []):
        yield f"{header} {text.code} {'}' * header.count('{')}\n", language
    yield f"{text.code}\n", language
    if language not in _HEADERS:
        yield from ((f"{header} {text.code} }}\n", language) for header in _SCRIPT_HEADERS)


def errors(text: Text, tree: Tree) -> Iterator[Finding]:
    """The faults that are errors in any dialect and version of the language."""
    if not tree.faults or "@flow" in text.code[:2000]:
        return
    for row, message in _bracket_errors(text, tree) or _statement_errors(text, tree):
        if location := text.locate(row + 1, row + 1):
            yield Finding(rules_of("ast-grep")["invalid-syntax"], location, message)


def _bracket_errors(text: Text, tree: Tree) -> list[tuple[int, str]]:
    if tree.language in (Language.C, Language.CPP) and _has_lopsided_directives(text.code):
        return []
    tokens = [node.kind()[-1] for node in tree.root.find_all(regex=r"^\$?[()\[\]{}]$") if not node.is_named()]
    for opener, closer in map(tuple, _BRACKETS):
        if surplus := tokens.count(opener) - tokens.count(closer):
            message = f"A `{opener}` is never closed" if surplus > 0 else f"A `{closer}` closes nothing"
            return [(tree.faults[0].range().start.line, message)]
    return []


def _has_lopsided_directives(code: str) -> bool:
    """Whether the preprocessor may supply or remove a bracket, so that counting them proves nothing."""
    pieces = re.findall(r"^[ \t]*#[ \t]*(?:if|el|define)(?:\\\n|[^\n])*((?:\n(?![ \t]*#)[^\n]*)*)", code, re.MULTILINE)
    branches = re.search(r"^[ \t]*#[ \t]*(?:el|if 0)", code, re.MULTILINE)
    return bool(branches) and any(
        piece.count(a) != piece.count(b) for piece in pieces for a, b in map(tuple, _BRACKETS)
    )


def _statement_errors(text: Text, tree: Tree) -> list[tuple[int, str]]:
    found = []
    for node in tree.faults:
        row = min(node.range().start.line, len(text.lines) - 1)
        if node.kind() == "ERROR":
            found.append((row, "The parser cannot read this line"))
        else:
            found.append((row, f"`{node.kind()}` is missing"))
    return found
