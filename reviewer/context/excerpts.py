"""Which lines to show of a function, a definition or a call. Each answer lists its options, the fullest first."""

from collections.abc import Iterable, Sequence

from .outline import Definition, Role
from .source import Source

_WHOLE_FUNCTION = 80
_WHOLE_DEFINITION = 30
_WHOLE_CALLER = 16
_SIGNATURE = 12
_DOC = 8
_MEMBERS = 12

Options = list[Iterable[int]]


def function_around(source: Source, line: int) -> Definition | None:
    """The outermost function that is short enough to show whole, or else the innermost."""
    functions = [each for each in source.outline.around(line) if each.role is Role.FUNCTION]
    short = [each for each in functions if each.end - each.signature.start < _WHOLE_FUNCTION]
    return short[0] if short else functions[-1] if functions else None


def enclosing(source: Source, holder: Definition | None, lines: Sequence[int]) -> Options:
    if holder is None:
        return [_near(lines, 15, 15), _near(lines, 7, 7)]
    owners = [each.signature.start for each in source.outline.around(holder.signature.start) if each.name]
    whole = [*owners, *holder.lines]
    wide, narrow = ({*owners, *_head(holder), *_near(lines, by, by // 2) & {*holder.lines}} for by in (30, 12))
    shorter: Options = [wide, narrow, holder.signature[:_SIGNATURE]]
    if holder.role is not Role.FUNCTION:
        return shorter[1:]
    return [whole, *shorter] if len(holder.lines) <= _WHOLE_FUNCTION else shorter


def defining(source: Source, definition: Definition) -> Options:
    head = _head(definition)
    if len(definition.lines) <= _WHOLE_DEFINITION:
        return [definition.lines, head] if definition.role is not Role.VALUE else [definition.lines]
    body = range(definition.doc_end + 1, definition.end + 1)
    if definition.role is Role.FUNCTION:
        return [head]
    methods = [each for each in source.outline.definitions if each.role is Role.FUNCTION and each.end in body]
    fields = range(body.start, min((each.top for each in methods), default=body.stop))[:_MEMBERS]
    constructors = [each for each in methods if is_constructor(each) and each.owner == definition.name]
    return [[*head, *fields, *(constructors[0].signature[:_SIGNATURE] if constructors else ())], head]


def calling(source: Source, line: int) -> Options:
    holder = function_around(source, line)
    if holder is None:
        return [_near([line], 1, 3), [line]]
    near = {holder.signature.start, *_near([line], 4, 5) & {*holder.lines}}
    shorter: Options = [near, _near([line], 1, 2) & {*holder.lines}]
    return [holder.lines, *shorter] if len(holder.lines) <= _WHOLE_CALLER else shorter


def is_constructor(definition: Definition) -> bool:
    return bool(definition.owner) and definition.name in ("__init__", "constructor", definition.owner)


def _head(definition: Definition) -> list[int]:
    """The comments above, the signature and the docstring."""
    signature = definition.signature
    doc = range(signature.stop, definition.doc_end + 1)
    return [*range(definition.top, signature.start), *signature[:_SIGNATURE], *doc[:_DOC]]


def _near(lines: Iterable[int], before: int, after: int) -> set[int]:
    return {near for line in lines for near in range(line - before, line + after + 1)}
