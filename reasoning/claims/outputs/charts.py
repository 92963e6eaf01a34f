"""Charts as inline SVG that needs no script or style sheet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from markupsafe import Markup

from .spelling import Number, short

# They differ in lightness too, so that they tell apart in grey print.
COLOURS = {
    "violation": "#a63d35",
    "review": "#e2ae55",
    "records": "#6f94b8",
    "payable": "#b9d3c3",
    "untouched": "#b4bcc4",
    "first": "#a9bacb",
    "second": "#27496b",
}

_WIDTH, _HEIGHT = 1040, 200
_LEFT, _TOP, _BOTTOM = 52, 10, 24
_WIDEST_COLUMN = 44
_MOST_LABELS = 12
_MOST_STEPS = 4
# In percent of a bar's room, so that a small amount never looks like none.
_THINNEST = 0.6

_RECTANGLE = Markup('<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>')
_TEXT = Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>')


@dataclass(frozen=True, slots=True)
class Column:
    label: str
    # By the name of a colour.
    parts: Mapping[str, Number]
    tip: str


def bar(parts: Mapping[str, Number], full: Number) -> Markup:
    """Parts end to end. It stands beside its figures, so screen readers skip it."""
    shapes, start = [], 0.0
    for name, value in parts.items():
        if value > 0 and full > 0:
            width = max(100 * float(value) / float(full), _THINNEST)
            shapes.append(_RECTANGLE.format(f"{start:.2f}%", 0, f"{width:.2f}%", 12, COLOURS[name]))
            start += width
    svg = Markup('<svg class="bar" width="100%" height="12" aria-hidden="true">{}</svg>')
    return svg.format(Markup().join(shapes))


def swatch(name: str) -> Markup:
    svg = Markup('<svg class="swatch" width="9" height="9" aria-hidden="true">{}</svg>')
    return svg.format(_RECTANGLE.format(0, 0, 9, 9, COLOURS[name]))


def column_chart(columns: Sequence[Column], title: str, *, unit: str, stacked: bool) -> Markup:
    """`unit` goes before the numbers of the axis."""
    tallest = sum if stacked else max
    ticks = axis_ticks(max((float(tallest(each.parts.values())) for each in columns), default=0))
    floor = _HEIGHT - _BOTTOM
    scale = (floor - _TOP) / ticks[-1]
    room = (_WIDTH - _LEFT) / max(len(columns), 1)
    every = _label_step(len(columns))
    shapes = []
    for tick in ticks:
        y = round(floor - tick * scale, 1)
        shapes.append(_RECTANGLE.format(_LEFT, y, _WIDTH - _LEFT, 1, "#e6e9ed"))
        shapes.append(_TEXT.format(_LEFT - 8, y + 4, "end", unit + short(tick)))
    for position, column in enumerate(columns):
        middle = _LEFT + room * (position + 0.5)
        shapes.append(_column(column, middle, min(room * 0.72, _WIDEST_COLUMN), scale, stacked))
        if position % every == 0 and middle < _WIDTH - 26:
            shapes.append(_TEXT.format(middle, floor + 17, "middle", column.label))
    return Markup(
        '<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}" font-size="11" '
        'fill="#5d6b79">{}</svg>'
    ).format(_WIDTH, _HEIGHT, title, Markup().join(shapes))


def axis_ticks(top: float) -> list[int]:
    """From zero to at least `top`, in round steps."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * _MOST_STEPS >= top)
    return [step * n for n in range(max(math.ceil(top / step), 1) + 1)]


def _label_step(columns: int) -> int:
    """A divisor or a multiple of twelve, so that each year has the same months labelled."""
    least = math.ceil(columns / _MOST_LABELS)
    return next((step for step in (1, 2, 3, 4, 6) if step >= least), 12 * math.ceil(least / 12))


def _column(column: Column, middle: float, width: float, scale: float, stacked: bool) -> Markup:
    x, y = middle - width / 2, _HEIGHT - _BOTTOM
    if not stacked:
        width /= len(column.parts)
    shapes = []
    for name, value in column.parts.items():
        height = max(float(value) * scale, 1) if value > 0 else 0
        if height:
            box = (round(size, 1) for size in (x, y - height, width, height))
            shapes.append(_RECTANGLE.format(*box, COLOURS[name]))
        x, y = (x, y - height) if stacked else (x + width, y)
    return Markup("<g><title>{}</title>{}</g>").format(column.tip, Markup().join(shapes))
