"""Finds the rows of a table that draws a line only after several of them."""

from .grid import GridRow, are_apart, cell_of, column_of, row_of, split_stacked_rows
from .page import Frame, Line, Word, lines_of
from .rules import Lattice

# Where this many bands plainly hold several rows, the others need less to show it.
_A_HABIT = 2
_LONGEST_LABEL = 4


def stacked_rows(bands: list[list[Word]], lattice: Lattice, frame: Frame) -> list[list[GridRow]]:
    """For the words between each two rules, their rows, or none if they are one row."""
    found = [_rows(band, lattice, frame, eager=False) for band in bands]
    if lattice.is_inferred and sum(len(rows) > 2 for rows in found) >= _A_HABIT:
        pairs = zip(found, bands, strict=True)
        return [rows or _rows(band, lattice, frame, eager=True) for rows, band in pairs]
    return found


def _rows(band: list[Word], lattice: Lattice, frame: Frame, *, eager: bool) -> list[GridRow]:
    edges, lines = lattice.xs, lines_of(band, frame)
    if len(lines) < 2:
        return []
    parts = split_stacked_rows(lines, edges, eager=eager)
    if len(parts) == 1 and lattice.is_inferred and _is_a_title(lines[0], lines[1]):
        parts = [lines[:1], lines[1:]]
    rows = [row_of(part, edges, frame.page) for part in parts if len(parts) > 1]
    return max(rows, _rows_beside_a_label(band, edges, frame, eager=eager), key=len)


def _is_a_title(line: Line, below: Line) -> bool:
    is_a_row = len(below.pieces) > 1 and not below.words[0].bold
    return line.all_bold and is_a_row and (are_apart(line, below) or len(line.pieces) > 2)


def _rows_beside_a_label(
    band: list[Word], edges: list[float], frame: Frame, *, eager: bool
) -> list[GridRow]:
    """The first cell, such as "Basic care", spans them all."""
    label = [word for word in band if column_of(word, edges) == 0]
    if len(edges) < 4 or not 0 < len(label) <= _LONGEST_LABEL or len(label) == len(band):
        return []
    rest = lines_of([word for word in band if column_of(word, edges) > 0], frame)
    parts = split_stacked_rows(rest, edges[1:], eager=eager)
    first = cell_of(label, edges[0], edges[1], frame.page)
    rows = [row_of(part, edges[1:], frame.page) for part in parts if len(parts) > 1]
    return [GridRow([first, *row.cells], frame.page) for row in rows]
