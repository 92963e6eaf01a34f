"""A table on a page, and how its lines are cut into rows and cells."""

import re
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

from .. import wording
from ..markers import find_marker
from .page import Box, Frame, Line, Word, lines_of

Extent = tuple[float, float]

_CODE = re.compile(r"[A-Z]?\d{4,5}\b")
# Lines further apart than this many times their size are not lines of one cell.
_ROW_PITCH = 1.7
_MAX_PADDING = 8.0


@dataclass(slots=True)
class GridCell:
    lines: list[Line]
    span: int = 1

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass(slots=True)
class GridRow:
    cells: list[GridCell]
    page: int | None


@dataclass(slots=True)
class Grid:
    # From the left edge of the first column to the right edge of the last.
    edges: list[float]
    baseline: float
    rows: list[GridRow]
    # The page, if this only holds the place of a picture.
    picture_on: int | None = None

    @property
    def left(self) -> float:
        return self.edges[0]

    @property
    def right(self) -> float:
        return self.edges[-1]


def column_of(word: Word, edges: list[float]) -> int:
    return bisect(edges, (word.left + word.right) / 2, 1, len(edges) - 1) - 1


def crosses(line: Line, edge: float) -> bool:
    """Whether text runs on over a column's edge."""
    if not any(piece[0].left < edge - 2 and edge + 2 < piece[-1].right for piece in line.pieces):
        return False
    # A full cell leaves less room than columns usually have, but more than a space.
    return not any(
        before.right - 1 < edge <= word.left < edge + 5
        and word.left - before.right > 0.45 * line.size
        for before, word in pairwise(line.words)
    )


def fits(line: Line, edges: list[float]) -> bool:
    is_inside = edges[0] - 2 <= line.left and line.right <= edges[-1] + 2
    return is_inside and not any(crosses(line, edge) for edge in edges[1:-1])


def merged(extents: list[Extent]) -> list[Extent]:
    columns: list[Extent] = []
    for left, right in sorted(extents):
        if columns and left < columns[-1][1] + 2:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    return columns


def extents_of(lines: list[Line]) -> list[Extent]:
    """The stretches of the page's width that hold text."""
    return merged([(piece[0].left, piece[-1].right) for line in lines for piece in line.pieces])


def edges_between(columns: list[Extent]) -> list[float]:
    """Close to the next column, which leaves room for longer text on a later page."""
    return [max(start - 4, (end + start) / 2) for (_, end), (start, _) in pairwise(columns)]


def titles_above(floor: float, lines: list[Line]) -> list[Line]:
    """Bold column titles that stand on top of the drawn part of a table."""
    titles: list[Line] = []
    margin = min((line.left for line in lines), default=0)
    for line in reversed([line for line in lines if line.baseline < floor]):
        is_title = line.all_bold and (len(line.pieces) > 1 or line.left > margin + 60)
        if not is_title or floor - line.baseline > 1.6 * line.size:
            break
        titles.insert(0, line)
        floor = line.baseline
    return titles if len(extents_of(titles)) > 1 else []


def cell_of(words: list[Word], left: float, right: float, page: int | None) -> GridCell:
    padding = min([_MAX_PADDING, *(word.left - left for word in words)])
    return GridCell(lines_of(words, Frame(left, right - max(padding, 0), page)))


def row_of(lines: list[Line], edges: list[float], page: int | None) -> GridRow:
    """Cuts lines at the column edges, except at those that their text runs over."""
    kept = [
        index
        for index, edge in enumerate(edges)
        if index in (0, len(edges) - 1) or not any(crosses(line, edge) for line in lines)
    ]
    walls = [edges[index] for index in kept]
    words: list[list[Word]] = [[] for _ in walls[1:]]
    for line in lines:
        for word in line.words:
            words[column_of(word, walls)].append(word)
    cells = []
    for own, (first, end) in zip(words, pairwise(kept), strict=True):
        cells.append(cell_of(own, edges[first], edges[end], page))
        cells[-1].span = end - first
    return GridRow(cells, page)


def separators(boxes: list[Box], edges: list[float]) -> list[float]:
    """The heights of the horizontal rules that cross most of a table."""
    left, right = edges[0], edges[-1]
    return sorted(
        box.top
        for box in boxes
        if min(box.right, right) - max(box.left, left) > 0.7 * (right - left)
    )


def are_apart(above: Line, line: Line) -> bool:
    return line.baseline - above.baseline > _ROW_PITCH * line.size


def split_stacked_rows(band: list[Line], edges: list[float], *, eager: bool) -> list[list[Line]]:
    """Splits lines that no rule parts, where several cells start anew together.

    Unless `eager`, that must hold on most lines: in a tall row it also happens by chance.
    """
    openings = [_openings(line, edges) for line in band]
    spaced = [0] + [index for index, pair in enumerate(pairwise(band), 1) if are_apart(*pair)]
    groups = list(pairwise([*spaced, len(band)]))
    filled = [set().union(*openings[start:end]) for start, end in groups]
    is_padded = 3 <= len(groups) < len(band)
    starts = [0]
    for index in range(1, len(band)):
        if _starts_row(band, openings, index, starts[-1], edges):
            starts.append(index)
    in_first_column = sum(0 in opening for opening in openings)
    is_padded = is_padded and (len(starts) < in_first_column or len(starts) <= len(groups))
    if is_padded and sum(0 in own and len(own) > 2 for own in filled) >= 0.85 * len(groups):
        return [band[start:end] for start, end in groups]
    is_regular = len(starts) >= 3 and len(starts) >= 0.7 * in_first_column
    if paired := _paired_items(band, openings, edges):
        starts = paired
    elif not (eager or is_regular):
        return [band]
    starts = [start - _is_centred(band, openings, start) for start in starts]
    return [band[start:end] for start, end in pairwise([*starts, len(band)])]


def _is_centred(band: list[Line], openings: list[dict[int, Word]], start: int) -> bool:
    """Whether a taller cell of the row starts half a line above its name."""
    if start < 2 or 0 in openings[start - 1]:
        return False
    return band[start].baseline - band[start - 1].baseline < 0.8 * band[start].size


def _paired_items(
    band: list[Line], openings: list[dict[int, Word]], edges: list[float]
) -> list[int]:
    """The lines of a list's items, where each sentence in the last column starts beside one."""
    markers = (find_marker(line.text) for line in band)
    items = [i for i, mark in enumerate(markers) if mark and mark.is_bullet and 0 in openings[i]]
    last = len(edges) - 2
    beside = [i for i, opening in enumerate(openings) if last in opening]
    starts = [i for above, i in pairwise(beside) if band[above].text.endswith(".")]
    is_paired = len(starts) >= max(2, len(items) // 2) and set(beside[:1] + starts) <= set(items)
    return items if is_paired and items[0] == 0 else []


def _openings(line: Line, edges: list[float]) -> dict[int, Word]:
    """The first word in each column."""
    return {column_of(word, edges): word for word in reversed(line.words)}


def _starts_row(
    band: list[Line], openings: list[dict[int, Word]], index: int, start: int, edges: list[float]
) -> bool:
    line, above, opening = band[index], band[index - 1], openings[index]
    first = opening.get(0)
    if first and line.is_a_footnote and index == len(band) - 1:
        return True
    if first is None or first.text[0].islower() or first.text[0] == "(":
        return False
    if line.all_bold and above.all_bold:
        return len(opening) == 1 and len(openings[index - 1]) > 2
    if line.all_bold or above.all_bold:
        return True
    if len(opening) < 2 or ((marker := find_marker(line.text)) and marker.is_bullet):
        return False
    last = [word for word in above.words if column_of(word, edges) == 0]
    if not last:
        return True
    if wording.is_open_ended(last[-1].text) or last[-1].text.endswith((",", "-")):
        return False
    would_have_fitted = last[-1].right + first.right - first.left + 2 * first.size < edges[1]
    is_complete = len(opening) >= len(openings[start])
    return would_have_fitted or is_complete or bool(_CODE.match(first.text))
