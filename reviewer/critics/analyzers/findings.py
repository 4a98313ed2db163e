"""What the tools find, and the claims that are made of it."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from reviewer.domain import Category, Change, Claim, Evidence, FileChange, Location, Sample, Severity, Side

NAME = "analyzers"


@dataclass(frozen=True, slots=True)
class Rule:
    tool: str
    id: str
    title: str
    advice: str
    """What goes wrong, and what to do about it."""
    severity: Severity
    category: Category
    score: float
    needs_file: bool = False
    """The rule is unsound on a hunk."""
    when: str = ""
    """A pattern for the start of the tool's message, where only some of a rule's messages are reliable."""
    suffix: str = ""
    """The rule holds only for files whose name ends so."""
    same_as: tuple[str, ...] = ()
    """Other tools' rules for the same fault."""

    def accepts(self, message: str) -> bool:
        return re.match(self.when, message) is not None


@dataclass(frozen=True, slots=True)
class Finding:
    rule: Rule
    location: Location
    message: str = ""
    """The tool's words on this occurrence."""
    subject: str = ""
    """The code that the tool points at."""
    fix: str | None = field(default=None, compare=False)

    @property
    def is_syntax_error(self) -> bool:
        return self.rule.id == "invalid-syntax"


@cache
def rule_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "rules" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def rules_of(tool: str) -> dict[str, Rule]:
    return {
        name: Rule(
            tool,
            name,
            entry["title"],
            entry["advice"],
            Severity(entry.get("severity", "medium")),
            Category(entry.get("category", "logic")),
            entry["score"],
            entry.get("needs_file", False),
            entry.get("when", ""),
            entry.get("suffix", ""),
            tuple(entry.get("same_as", ())),
        )
        for name, entry in rule_file(f"{tool}-rules").items()
    }


def source_lines(file: FileChange, side: Side) -> dict[int, str]:
    """Every line that is known on one side, by number."""
    content = file.content if side is Side.NEW else file.old_content()
    if content is not None:
        return dict(enumerate(content.removesuffix("\n").split("\n"), 1))
    return {number: line.text for line in file.lines() if (number := line.number(side)) is not None}


def claims_of(findings: Iterable[Finding], change: Change) -> Iterator[Claim]:
    by_line: defaultdict[tuple[int, int], list[list[Finding]]] = defaultdict(list)
    for finding in sorted(dict.fromkeys(findings), key=lambda finding: -finding.rule.score):
        faults = by_line[finding.location.file, finding.location.start_line]
        if fault := next((fault for fault in faults if _same_fault(fault[0], finding)), None):
            fault.append(finding)
        else:
            faults.append([finding])
    lines = {index: source_lines(change.files[index], Side.NEW) for index in {index for index, _ in by_line}}
    for (index, _), faults in sorted(by_line.items()):
        yield from (_claim(fault, change.files[index].path, lines[index]) for fault in faults)


def _same_fault(one: Finding, other: Finding) -> bool:
    if one.rule.id == other.rule.id:
        return one.message == other.message
    if one.rule.id not in other.rule.same_as and other.rule.id not in one.rule.same_as:
        return False
    return one.subject == other.subject or one.rule.id != "F821" != other.rule.id


def _claim(fault: list[Finding], path: str, lines: dict[int, str]) -> Claim:
    lead = fault[0]
    rule, location = lead.rule, lead.location
    opening = lead.message if lead.message.endswith((".", "?", "!")) or not lead.message else f"{lead.message}."
    explanation = f"{opening} {rule.advice}".strip()
    evidence = (Evidence(f"{f.rule.tool} {f.rule.id}".strip(), f.message or f.subject) for f in fault)
    return Claim(
        path=path,
        location=location,
        quote="\n".join(lines[number] for number in range(location.start_line, location.end_line + 1)),
        title=rule.title,
        explanation=explanation,
        severity=rule.severity,
        category=rule.category,
        fix=lead.fix,
        evidence=tuple(dict.fromkeys(evidence)),
        score=rule.score,
        samples=(Sample(NAME, explanation),),
    )
