"""Reads tables whose columns are drawn."""

from bisect import bisect
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from .grid import (
    Grid,
    GridCell,
    GridRow,
    are_apart,
    cell_of,
    column_of,
    fits,
    row_of,
    separators,
    split_stacked_rows,
    titles_above,
)
from .page import Box, Frame, Line, Page, Word, lines_of
from .rules import Lattice
from .stacked import stacked_rows


def take_ruled_tables(
    page: Page, lines: list[Line], lattices: list[Lattice], horizontals: list[Box]
) -> tuple[list[Line], list[Grid]]:
    """The lines that stand outside the tables, and the tables."""
    grids = []
    for lattice in sorted(lattices, key=lambda lattice: lattice.ys[0]):
        words = [word for line in lines for word in line.words]
        inside = [word for word in words if _holds(lattice, word)]
        if not inside or _is_page_border(lattice, page):
            continue
        frame = lines[0].frame
        lines = lines_of([word for word in words if not _holds(lattice, word)], frame)
        rows = _rows(lattice, inside, [w for w in page.sideways if _holds(lattice, w)], frame)
        heights = separators(horizontals, lattice.xs)
        above = titles_above(lattice.ys[0], lines)
        if not all(fits(line, lattice.xs) for line in above):
            above = []
        below = (
            _body_below(lattice, lines, heights) if len(rows) == 1 or lattice.is_inferred else []
        )
        if above:
            rows.insert(0, row_of(above, lattice.xs, page.number))
        for band in _between(heights, below):
            for part in split_stacked_rows(band, lattice.xs, eager=False):
                rows.append(row_of(part, lattice.xs, page.number))
        taken = set(above + below)
        lines = [line for line in lines if line not in taken]
        grids.append(Grid(lattice.xs, lattice.ys[0], rows))
    return lines, grids


def _between(heights: list[float], lines: list[Line]) -> list[list[Line]]:
    return [list(band) for _, band in groupby(lines, lambda line: bisect(heights, line.baseline))]


def _holds(lattice: Lattice, word: Word) -> bool:
    return (
        lattice.ys[0] < word.middle < lattice.ys[-1]
        and lattice.xs[0] < (word.left + word.right) / 2 < lattice.xs[-1]
    )


def _is_page_border(lattice: Lattice, page: Page) -> bool:
    """A frame with a line between two columns of text."""
    return len(lattice.ys) == 2 and lattice.ys[1] - lattice.ys[0] > 0.85 * page.height


def _rows(lattice: Lattice, words: list[Word], sideways: list[Word], frame: Frame) -> list[GridRow]:
    xs, ys = lattice.xs, lattice.ys
    bands: list[list[Word]] = [[] for _ in ys[1:]]
    for word in words:
        bands[bisect(ys, word.middle) - 1].append(word)
    for word in sideways:
        # Laid flat at the top of its cell, in the order in which it was written.
        band, left = bisect(ys, word.middle) - 1, xs[column_of(word, xs)] + 1
        bands[band].append(replace(word, left=left, right=left, baseline=ys[band] + word.size))
    walls = [
        [i for i, x in enumerate(xs) if i in (0, len(xs) - 1) or lattice.has_wall(x, middle)]
        for middle in ((top + bottom) / 2 for top, bottom in pairwise(ys))
    ]
    pairs = zip(bands, walls, strict=True)
    in_columns = [band if _keeps_to_columns(band, own, lattice) else [] for band, own in pairs]
    stacks = stacked_rows(in_columns, lattice, frame)
    rows = []
    above: dict[tuple[int, int], GridCell] = {}
    for band, top, own_walls, stacked in zip(bands, ys, walls, stacks, strict=False):
        if stacked:
            rows += stacked
            above = {}
            continue
        cells = {}
        for first, end in pairwise(own_walls):
            own = [word for word in band if first <= column_of(word, xs) < end]
            cell = cell_of(own, xs[first], xs[end], frame.page)
            cell.span = end - first
            is_open = not lattice.has_floor((xs[first] + xs[end]) / 2, top)
            if is_open and _goes_on(above.get((first, end)), cell, lattice):
                above[first, end].lines += cell.lines
                cell = above[first, end]
            cells[first, end] = cell
        if band:
            rows.append(GridRow(list(cells.values()), frame.page))
        above = cells
    return rows


def _keeps_to_columns(band: list[Word], walls: list[int], lattice: Lattice) -> bool:
    """A drawn cell that spans columns holds one value, unless it is empty."""
    if lattice.is_inferred:
        return len(walls) > 2
    used = {column_of(word, lattice.xs) for word in band}
    return all(column in walls and column + 1 in walls for column in used)


def _goes_on(above: GridCell | None, cell: GridCell, lattice: Lattice) -> bool:
    """Where rows are only shaded, no edge shows under an unshaded cell that spans several."""
    if above and above.lines and cell.lines and lattice.is_inferred:
        return not are_apart(above.lines[-1], cell.lines[0])
    return above is not None


def _body_below(lattice: Lattice, lines: list[Line], heights: list[float]) -> list[Line]:
    """The rows of a table that draws columns only in its header, or leaves its end open."""
    below = [line for line in lines if line.baseline > lattice.ys[-1]]
    body = list(takewhile(lambda line: fits(line, lattice.xs) and not line.is_a_footnote, below))
    if not body or body[0].baseline - lattice.ys[-1] > 3 * body[0].size:
        return []
    # Without a rule under them, lines belong to the table only if they use its later columns.
    for band in reversed(_between(heights, body)):
        last = [line for line in band if line.right > lattice.xs[1]]
        if last:
            closing = bisect(heights, last[-1].baseline)
            end = heights[closing] if closing < len(heights) else last[-1].baseline
            return [line for line in body if line.baseline <= end]
    return []
