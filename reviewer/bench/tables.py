"""A scorecard for the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table

from reviewer.domain import counted, printable
from reviewer.measure import Rate

from .scoring import Score, Scorecard

_NOTHING = "-"


def to_terminal(card: Scorecard) -> RenderableType:
    heading = printable(f"{counted(card.overall.cases, 'case')}, reviewed by {', '.join(card.critics)}.")
    parts: list[RenderableType] = [heading, *_caveats(card.overall), "", _overall(card.overall)]
    for name, scores in (("Language", card.by_language), ("Kind of bug", card.by_kind)):
        if len(scores) > 1:
            parts += ["", _breakdown(name, scores)]
    return Group(*parts, "", _cost(card.overall))


def _caveats(score: Score) -> Iterator[str]:
    if score.incomplete:
        yield f"Left out of every rate, because the review is partial or failed: {counted(score.incomplete, 'case')}."
    if score.unread:
        yield f"Scored as having no claim, because no critic reads the files: {counted(score.unread, 'case')}."


def _overall(score: Score) -> Table:
    table = _table("", "Value", "95% interval", "Of")
    for name, rate, unit in (
        ("Bugs located (recall)", score.recall, "buggy case"),
        ("Precision", score.precision, "located claim"),
        ("F1", score.f1, "case"),
        ("Clean cases flagged", score.clean_flagged, "clean case"),
        ("Unlocated claims", score.unlocated, "claim"),
    ):
        value = _NOTHING if rate.value is None else f"{rate.value:.1%}"
        interval = "" if rate.low is None else f"{rate.low:.0%} to {rate.high:.0%}"
        table.add_row(name, value, interval, counted(rate.n, unit))
    table.add_row("Claims per 1,000 added lines", _number(score.claims_per_1000_lines))
    table.add_row("  in clean cases alone", _number(score.clean_claims_per_1000_lines))
    return table


def _breakdown(name: str, scores: dict[str, Score]) -> Table:
    table = _table(name, "Cases", "Located", "Precision", "F1", "Clean flagged")
    for label, score in scores.items():
        rates = score.recall, score.precision, score.f1, score.clean_flagged
        table.add_row(printable(label), f"{score.cases - score.incomplete:,}", *map(_brief, rates))
    return table


def _table(first: str, *others: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in others), box=None, pad_edge=False)


def _brief(rate: Rate) -> str:
    if rate.value is None:
        return _NOTHING
    if rate.low is None or rate.high is None:
        return f"{rate.value:.0%}"
    return f"{rate.value:.0%} ({100 * rate.low:.0f}-{100 * rate.high:.0f})"


def _number(value: float | None) -> str:
    return _NOTHING if value is None else f"{value:,.1f}"


def _cost(score: Score) -> str:
    usage, time = score.usage, f"{score.seconds:,.1f} s, {score.seconds / score.cases:.2f} s a case."
    if not usage.calls and not usage.cached_calls:
        return time
    tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
    cost = "" if usage.cost is None else f", costing {usage.cost:.4f}"
    return f"{time} {counted(usage.calls, 'call')} and {usage.cached_calls:,} from the cache; {tokens}{cost}."
