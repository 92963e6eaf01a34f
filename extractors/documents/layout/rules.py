"""Joins the strokes drawn on a page into whole lines, and those into lattices."""

from dataclasses import dataclass
from itertools import pairwise

from .page import Box

# Strokes this close are one line, as are the two strokes of a double border.
_SNAP = 3.5
# A page with more lines than this is a drawing, and comparing them all would be slow.
_MAX_LINES = 600


@dataclass(slots=True)
class Lattice:
    """Horizontal and vertical lines that touch."""

    horizontals: list[Box]
    verticals: list[Box]
    xs: list[float]
    ys: list[float]
    # The verticals are not drawn, but inferred from gaps in the text.
    is_inferred: bool = False

    def has_wall(self, x: float, y: float) -> bool:
        return any(abs(v.left - x) <= _SNAP and v.top <= y <= v.bottom for v in self.verticals)

    def has_floor(self, x: float, y: float) -> bool:
        return any(abs(h.top - y) <= _SNAP and h.left <= x <= h.right for h in self.horizontals)


def horizontal_lines(boxes: list[Box]) -> list[Box]:
    """The horizontal rules among the boxes, and the upper and lower edges of the others."""
    wide = [box for box in boxes if box.right > box.left]
    strokes = [(y, box.left, box.right) for box in wide for y in {box.top, box.bottom}]
    return [Box(start, y, end, y) for y, start, end in _joined(strokes)]


def lattices(rules: list[Box]) -> list[Lattice]:
    strokes = [(rule.left, rule.top, rule.bottom) for rule in rules if rule.left == rule.right]
    verticals = [Box(x, start, x, end) for x, start, end in _joined(strokes) if end - start > 7]
    horizontals = horizontal_lines(rules) if verticals else []
    if max(len(verticals), len(horizontals)) > _MAX_LINES:
        return []
    groups: list[tuple[set[Box], list[Box]]] = []
    for vertical in verticals:
        touched = {horizontal for horizontal in horizontals if _touch(horizontal, vertical)}
        joined = [group for group in groups if not touched.isdisjoint(group[0])]
        groups = [group for group in groups if touched.isdisjoint(group[0])]
        own = [vertical, *(other for _, others in joined for other in others)]
        groups.append((touched.union(*(others for others, _ in joined)), own))
    found = [_lattice(sorted(across), down) for across, down in groups if across]
    return [lattice for lattice in found if len(lattice.xs) > 2 and len(lattice.ys) > 1]


def _lattice(horizontals: list[Box], verticals: list[Box]) -> Lattice:
    lefts, tops, rights, bottoms = zip(*horizontals, *verticals, strict=True)
    xs = _distinct([min(lefts), max(rights), *(vertical.left for vertical in verticals)])
    ys = _distinct([min(tops), max(bottoms), *(horizontal.top for horizontal in horizontals)])
    return Lattice(horizontals, verticals, xs, ys)


def _touch(horizontal: Box, vertical: Box) -> bool:
    return (
        horizontal.left - _SNAP <= vertical.left <= horizontal.right + _SNAP
        and vertical.top - _SNAP <= horizontal.top <= vertical.bottom + _SNAP
    )


def _distinct(values: list[float]) -> list[float]:
    values = sorted(values)
    return [values[0], *(value for before, value in pairwise(values) if value - before > _SNAP)]


def _joined(strokes: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    """Strokes are a position across their direction, a start and an end."""
    snapped: list[tuple[float, float, float]] = []
    for position, start, end in sorted(strokes):
        is_same = snapped and position - snapped[-1][0] <= _SNAP
        snapped.append((snapped[-1][0] if is_same else position, start, end))
    lines: list[tuple[float, float, float]] = []
    for position, start, end in sorted(snapped):
        if lines and lines[-1][0] == position and start <= lines[-1][2] + _SNAP:
            lines[-1] = (position, lines[-1][1], max(end, lines[-1][2]))
        else:
            lines.append((position, start, end))
    return lines
