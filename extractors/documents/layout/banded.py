"""Supplies the missing column lines of tables that draw or shade only their rows."""

from bisect import bisect
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from .grid import Extent, crosses, edges_between, extents_of, merged, titles_above
from .page import Box, Line, Page, lines_of
from .rules import Lattice

_MIN_WIDTH = 120
_MIN_ROWS = 3


class _Band(NamedTuple):
    top: float
    bottom: float
    lines: list[Line]
    extents: list[Extent]
    # Each of its cells is shaded on its own, which shows columns that stand too close to see.
    is_tiled: bool = False


def banded_lattices(
    page: Page, lines: list[Line], horizontals: list[Box], drawn: list[Lattice]
) -> list[Lattice]:
    stacks: defaultdict[tuple[float, float], list[float]] = defaultdict(list)
    for rule in horizontals if len(horizontals) < 600 else ():
        if rule.right - rule.left > _MIN_WIDTH:
            same = (key for key in stacks if abs(key[0] - rule.left) + abs(key[1] - rule.right) < 8)
            stacks[next(same, (rule.left, rule.right))].append(rule.top)
    found: list[Lattice] = []
    for (left, right), heights in sorted(stacks.items(), key=lambda stack: -len(stack[1]))[:4]:
        if len(heights) <= _MIN_ROWS or not lines:
            continue
        words = [w for line in lines for w in line.words if left - 2 < w.left < right]
        own = lines_of(words, lines[0].frame)
        bands = [_with_tiles(band, page, (left, right)) for band in _bands(own, sorted(heights))]
        usable = [_may_be_row(band, page, (left, right), drawn + found) for band in bands]
        for is_usable, group in groupby(zip(bands, usable, strict=True), lambda pair: pair[1]):
            run = [band for band, _ in group]
            if is_usable and (lattice := _lattice(run, own, (left, right), horizontals)):
                found.append(lattice)
    return found


def _bands(lines: list[Line], heights: list[float]) -> list[_Band]:
    between: list[list[Line]] = [[] for _ in range(len(heights) + 1)]
    for line in lines:
        between[bisect(heights, line.words[0].middle)].append(line)
    return [
        _Band(top, bottom, own, extents_of(own))
        for (top, bottom), own in zip(pairwise(heights), between[1:], strict=False)
        if own or bottom - top > 8
    ]


def _with_tiles(band: _Band, page: Page, width: Extent) -> _Band:
    tiles = merged(
        [
            (box.left + 2, box.right - 2)
            for box in page.shades
            if abs(box.top - band.top) < 4 and abs(box.bottom - band.bottom) < 4
            if width[0] - 4 < box.left and box.right < width[1] + 4
        ]
    )
    covers = sum(right - left + 4 for left, right in tiles) > 0.9 * (width[1] - width[0])
    if covers and len(tiles) > len(band.extents) and len(band.lines) > 1:
        return band._replace(extents=tiles, is_tiled=True)
    return band


def _may_be_row(band: _Band, page: Page, width: Extent, taken: list[Lattice]) -> bool:
    for lattice in taken:
        is_level = lattice.ys[0] < band.bottom - 2 and band.top + 2 < lattice.ys[-1]
        if is_level and lattice.xs[0] < width[1] and width[0] < lattice.xs[-1]:
            return False
    if len(band.extents) > 1:
        return band.bottom - band.top < 0.5 * page.height
    # A section row fills its band. A caption between two tables does not.
    return 0 < len(band.lines) <= 2 and band.bottom - band.top < 3.2 * band.lines[0].size


def _lattice(
    bands: list[_Band], lines: list[Line], width: Extent, horizontals: list[Box]
) -> Lattice | None:
    while bands and len(bands[-1].extents) < 2:
        bands = bands[:-1]
    if sum(len(band.extents) > 1 for band in bands) < _MIN_ROWS:
        return None
    if titles := titles_above(bands[0].top, lines):
        top = titles[0].baseline - titles[0].size
        bands = [_Band(top, bands[0].top, titles, extents_of(titles)), *bands]
    columns = _columns(bands)
    if not columns:
        return None
    xs = [width[0], *edges_between(columns), width[1]]
    ys = [bands[0].top, *(band.bottom for band in bands)]
    walls = [
        Box(x, band.top, x, band.bottom)
        for band in bands
        if len(band.extents) > 1 or not band.lines[0].all_bold
        for x in xs[1:-1]
        if band.is_tiled or not any(crosses(line, x) for line in band.lines)
    ]
    floors = [Box(width[0], y, width[1], y) for y in ys]
    # A rule that stops short of the first column parts rows under one spanning cell.
    short = [
        rule
        for rule in horizontals
        if ys[0] < rule.top < ys[-1]
        and columns[0][1] < rule.left < columns[1][0]
        and abs(rule.right - width[1]) < 4
        and min(abs(rule.top - y) for y in ys) > 6
        and rule.top > ys[1]
    ]
    return Lattice(floors + short, walls, xs, sorted([*ys, *(rule.top for rule in short)]), True)


def _columns(bands: list[_Band]) -> list[Extent]:
    """Takes the columns from the fullest rows, and widens them by the others."""
    counts = Counter(len(band.extents) for band in bands)
    count = max((n for n, times in counts.items() if times > 1 or n == len(bands[0].extents)))
    if count < 2:
        return []
    columns = list(next(band.extents for band in bands if len(band.extents) == count))
    for band in sorted(bands, key=lambda band: len(band.extents) != count):
        for left, right in band.extents if len(band.extents) > 1 else ():
            distances = [max(start - right, left - end) for start, end in columns]
            if sum(distance < 2 for distance in distances) <= 1:
                index = distances.index(min(distances))
                columns[index] = (min(left, columns[index][0]), max(right, columns[index][1]))
    return columns
