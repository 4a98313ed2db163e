from pathlib import Path

import pytest

from reviewer.critics.analyzers.findings import rules_of

MANUAL = Path(__file__).parents[3] / "docs" / "analyzers.md"


@pytest.mark.parametrize("tool", ["ruff", "ty", "ast-grep"])
def test_the_manual_lists_every_rule(tool):
    rows = MANUAL.read_text(encoding="utf-8").splitlines()
    rules = rules_of(tool).values()
    assert [rule.id for rule in rules if not any(rule.id in row and rule.title in row for row in rows)] == []
