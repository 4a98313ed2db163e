"""Precision-recall curves as a picture that needs no script, font or network."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from reviewer.domain import InputError, counted, printable

from .comparing import completed_by_all
from .curves import Curve, Point, curve_of
from .running import Outcome

_TITLE = "Precision and recall, as the score threshold falls"
_WIDTH, _LEFT, _TOP, _PLOT_WIDTH, _PLOT_HEIGHT = 680, 72, 76, 576, 380
_BOTTOM = _TOP + _PLOT_HEIGHT
_LEGEND_TOP, _LEGEND_ROW = _BOTTOM + 76, 40
_LONGEST_NAME = 70
# Okabe and Ito's colours, which colour-blind readers can tell apart. The dashes do the same in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000")
_DASHES = ("none", "8 4", "2 4", "10 4 2 4", "4 4")
_MUTED = "#57606a"


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".html"):
        raise InputError(f"The name of a plot must end in .svg or .html, and {path} does not.")


def to_plot(runs: Sequence[Sequence[Outcome]], path: Path) -> str:
    """The text of a file of the kind that `path` names. It shows the cases that every run completed."""
    common = completed_by_all(runs)
    curves = [curve_of(run[0].configuration, outcomes) for run, outcomes in zip(runs, common, strict=True)]
    picture = "\n".join(_picture(curves, len(common[0])))
    if path.suffix.lower() == ".svg":
        return f"{picture}\n"
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{_TITLE}</title>\n'
        "<style>svg { display: block; margin: 2rem auto; max-width: 100%; height: auto }</style>\n"
        f"<main>\n{picture}\n</main>\n</html>\n"
    )


def _picture(curves: Sequence[Curve], cases: int) -> Iterator[str]:
    height = _LEGEND_TOP + _LEGEND_ROW * len(curves)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" height="{height}"'
        ' font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">'
    )
    yield f'<title>{_TITLE}</title><rect width="100%" height="100%" fill="#fff"/>'
    yield _text(_LEFT, 30, _TITLE, 'font-size="17" font-weight="600"')
    note = f"{counted(cases, 'case')}. A large dot marks the claims that a review shows."
    yield _text(_LEFT, 52, note, f'fill="{_MUTED}"')
    yield from _axes()
    for index, curve in enumerate(curves):
        colour, dashes = _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)]
        stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        yield from _curve(curve, colour, stroke)
        yield from _legend(curve, _LEGEND_TOP + _LEGEND_ROW * index, colour, stroke)
    yield "</svg>"


def _axes() -> Iterator[str]:
    for percent in range(0, 101, 20):
        x, y = _place(Point(percent / 100, percent / 100))
        yield f'<path d="M{x} {_TOP}V{_BOTTOM}M{_LEFT} {y}h{_PLOT_WIDTH}" stroke="#d8dee4"/>'
        yield _text(x, _BOTTOM + 22, f"{percent}%", f'text-anchor="middle" fill="{_MUTED}"')
        yield _text(_LEFT - 12, y + 4, f"{percent}%", f'text-anchor="end" fill="{_MUTED}"')
    yield _text(_LEFT + _PLOT_WIDTH / 2, _BOTTOM + 44, "Bugs located (recall)", 'text-anchor="middle"')
    yield _text(-_TOP - _PLOT_HEIGHT / 2, 20, "Precision", 'text-anchor="middle" transform="rotate(-90)"')


def _curve(curve: Curve, colour: str, stroke: str) -> Iterator[str]:
    yield f'<polyline points="{" ".join(f"{x},{y}" for x, y in map(_place, curve.points))}" {stroke}/>'
    for point in curve.points:
        yield _dot(point, f'r="2.5" fill="{colour}"', f"{curve.name}, from score {point.threshold:.2f}")
    if curve.operating:
        yield _dot(curve.operating, f'r="7" fill="{colour}" stroke="#fff" stroke-width="2"', curve.name)


def _legend(curve: Curve, y: float, colour: str, stroke: str) -> Iterator[str]:
    yield f'<path d="M{_LEFT} {y - 4}h40" {stroke}/><circle cx="{_LEFT + 20}" cy="{y - 4}" r="5" fill="{colour}"/>'
    yield _text(_LEFT + 52, y, textwrap.wrap(curve.name, _LONGEST_NAME, max_lines=1)[0], 'font-weight="600"')
    figures = _figures(curve.operating) if curve.operating else "no claim shown, or no bug to find"
    yield _text(_LEFT + 52, y + 16, figures, f'fill="{_MUTED}"')


def _place(point: Point) -> tuple[float, float]:
    return round(_LEFT + point.recall * _PLOT_WIDTH, 1), round(_BOTTOM - point.precision * _PLOT_HEIGHT, 1)


def _figures(point: Point) -> str:
    return f"{point.recall:.0%} recall at {point.precision:.0%} precision"


def _dot(point: Point, style: str, label: str) -> str:
    x, y = _place(point)
    return f'<circle cx="{x}" cy="{y}" {style}><title>{_escaped(label)}: {_figures(point)}</title></circle>'


def _text(x: float, y: float, words: str, style: str) -> str:
    return f'<text x="{x}" y="{y}" {style}>{_escaped(words)}</text>'


def _escaped(words: str) -> str:
    """XML has no way to write the two noncharacters."""
    return escape(re.sub("[\ufffe\uffff]", "\ufffd", printable(words)))
