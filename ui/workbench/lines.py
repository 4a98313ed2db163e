"""The lines of a file that its hunks leave out."""

from collections.abc import Iterator

from reviewer.domain import Change, FileChange, Hunk, InputError, Line, LineKind, Location, Side


def extent(hunk: Hunk, side: Side) -> range:
    """The hunk's line numbers. Where it has none on that side, the range starts at the line after it."""
    start, length = hunk.new_start if side is Side.NEW else hunk.old_start, len(hunk.side(side))
    return range(start, start + length) if length else range(start + 1, start + 1)


def whole_length(file: FileChange) -> int | None:
    return None if file.content is None else len(_whole(file))


def unchanged(file: FileChange) -> Iterator[Line]:
    """Every line outside the hunks, with both its numbers. A bare diff has none to give."""
    whole, start, shift = _whole(file), 1, 0
    for hunk in [*file.hunks, None]:
        stop = extent(hunk, Side.NEW).start if hunk else len(whole) + 1
        for number, text in enumerate(whole[start - 1 : stop - 1], start):
            yield Line(LineKind.CONTEXT, text, number + shift, number)
        if hunk:
            start = extent(hunk, Side.NEW).stop
            shift = extent(hunk, Side.OLD).stop - start


def located(change: Change, where: Location) -> list[Line]:
    """Exactly those lines, in order."""
    wanted = range(where.start_line, where.end_line + 1)
    file = change.files[where.file] if 0 <= where.file < len(change.files) else None
    lines = [*file.lines(), *unchanged(file)] if file else []
    found = {number: line for line in lines if (number := line.number(where.side)) and number in wanted}
    if not found or len(found) != where.end_line - where.start_line + 1:
        raise InputError("Its lines are not in the change.")
    return [found[number] for number in wanted]


def _whole(file: FileChange) -> list[str]:
    return file.content.removesuffix("\n").split("\n") if file.content else []
