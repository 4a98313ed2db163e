"""A review's files as rows for the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from reviewer.domain import FileChange, FileStatus, Hunk, Line, LineKind, Location, Review, Side, printable

from .highlight import Highlighter, Span

_CONTEXT = 3


class Row(NamedTuple):
    kind: LineKind
    old: int | None
    new: int | None
    spans: list[Span]


@dataclass(frozen=True, slots=True)
class HunkView:
    header: str
    rows: list[Row]


@dataclass(frozen=True, slots=True)
class FileView:
    path: str
    old_path: str | None
    status: FileStatus
    skipped: str | None
    added: int
    removed: int
    hunks: list[HunkView]


def file_views(review: Review) -> list[FileView]:
    highlighter = Highlighter()
    places = [claim.location for claim in review.shown if claim.location]
    return [
        FileView(
            path=printable(file.path),
            old_path=file.old_path and printable(file.old_path),
            status=file.status,
            skipped=skipped and printable(skipped),
            added=len(file.added),
            removed=len(file.removed),
            hunks=_hunk_views(file, [place for place in places if place.file == index], highlighter),
        )
        for index, (file, skipped) in enumerate(review.coverage())
    ]


def _hunk_views(file: FileChange, places: Sequence[Location], highlighter: Highlighter) -> list[HunkView]:
    headed = [(hunk, hunk.header) for hunk in file.hunks]
    headed += [(hunk, "Unchanged lines") for hunk in _beyond_hunks(file, places)]
    headed.sort(key=lambda pair: pair[0].new_start)
    spans = highlighter.lines(file, [hunk for hunk, _ in headed])
    return [
        HunkView(printable(header), [Row(line.kind, line.old, line.new, spans[line]) for line in hunk.lines])
        for hunk, header in headed
    ]


def _beyond_hunks(file: FileChange, places: Sequence[Location]) -> Iterator[Hunk]:
    """The code of claims that lie outside the diff, as when a change breaks a line that it does not touch."""
    shown = {line.new for line in file.lines()}
    wanted: set[int] = set()
    for place in places:
        if place.side is Side.NEW and not shown.issuperset(range(place.start_line, place.end_line + 1)):
            wanted.update(range(place.start_line - _CONTEXT, place.end_line + _CONTEXT + 1))
    whole = file.content.removesuffix("\n").split("\n") if file.content and wanted else []
    for is_wanted, run in groupby(enumerate(whole, 1), lambda pair: pair[0] in wanted and pair[0] not in shown):
        if is_wanted:
            lines = tuple(Line(LineKind.CONTEXT, text, None, number) for number, text in run)
            yield Hunk(0, lines[0].new or 0, lines)
