"""Finds tables whose columns show only as white space."""

from bisect import bisect
from itertools import pairwise

from .. import wording
from ..limits import MAX_COLUMNS
from ..markers import find_marker
from .grid import (
    Extent,
    Grid,
    edges_between,
    extents_of,
    fits,
    merged,
    row_of,
    separators,
    split_stacked_rows,
)
from .page import Box, Line
from .paragraphs import Typesetting

_MAX_ROW_GAP = 3.6
_MAX_SECTION_WORDS = 10


def with_unruled_tables(
    lines: list[Line], horizontals: list[Box], typesetting: Typesetting, carried: Grid | None
) -> list[Line | Grid]:
    """`carried` is a table that ended the page or column before, and may go on here."""
    items: list[Line | Grid] = []
    index = floor = 0
    while index < len(lines):
        start, end, edges = index, index, []
        if carried and index == 0:
            end, edges = _continuation(lines, carried.edges, typesetting), carried.edges
        if end == start and 1 < len(lines[index].pieces) <= MAX_COLUMNS:
            end, columns = _run(lines, index, typesetting)
            if not _is_table(lines[start:end], columns):
                items += lines[start:end]
                index = end
                continue
            edges = _edges(lines[start:end], columns)
            while start > floor and _is_upper_line(
                lines[start - 1 : start + 1], edges, typesetting
            ):
                start -= 1
                items.pop()
        if end == start:
            items.append(lines[index])
            index += 1
            continue
        bands = _bands(lines[start:end], edges, separators(horizontals, edges), typesetting)
        rows = [row_of(band, edges, band[0].frame.page) for band in bands]
        items.append(Grid(edges, lines[start].baseline, rows))
        index = floor = end
    return items


def _bridges(line: Line, columns: list[Extent]) -> bool:
    return any(
        sum(left < end + 2 and start - 2 < right for start, end in columns) > 1
        for left, right in extents_of([line])
    )


def _is_far(above: Line, line: Line) -> bool:
    return line.baseline - above.baseline > _MAX_ROW_GAP * line.size


def _run(lines: list[Line], start: int, typesetting: Typesetting) -> tuple[int, list[Extent]]:
    """Where the lines that keep to the same columns end, and those columns."""
    columns = kept = extents_of([lines[start]])
    end = start + 1
    for index in range(start + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        if _is_far(above, line) or line.size > 1.15 * lines[start].size:
            break
        if max(len(columns), len(line.pieces)) > MAX_COLUMNS:
            break
        if _bridges(line, columns):
            is_title = line.all_bold or line.text.isupper() or wording.is_title_case(line.text)
            is_section = is_title and len(line.words) <= _MAX_SECTION_WORDS
            if end < index or not (len(line.pieces) > 1 or is_section):
                break
            continue
        if len(line.pieces) == 1 and line.left < columns[0][1]:
            # Either more of the first column, or the text after the table.
            if end == index and _is_wrapped(above, line, typesetting):
                end += 1
            elif wording.ends_with_colon(line.text) and typesetting.is_spaced(above, line):
                break
            columns = merged(columns + extents_of([line]))
            kept = columns if end > index else kept
            continue
        columns = kept = merged(columns + extents_of([line]))
        end = index + 1
    return end, kept


def _is_wrapped(above: Line, line: Line, typesetting: Typesetting) -> bool:
    is_like = line.words[0].bold <= above.words[0].bold and not line.is_a_footnote
    return is_like and not typesetting.is_spaced(above, line)


def _continuation(lines: list[Line], edges: list[float], typesetting: Typesetting) -> int:
    """How many lines at the top keep to the columns of the table before them."""
    end = 0
    for index, line in enumerate(lines):
        if line.size > 1.15 * typesetting.body_size or (index and _is_far(lines[index - 1], line)):
            break
        if not fits(line, [edges[0] - 20, *edges[1:-1], float("inf")]):
            is_section = len(line.pieces) == 1 and line.all_bold and 0 < end == index
            if not is_section:
                return 0 if len(line.pieces) > 1 else end
        elif line.right > edges[1] and (end or len(line.pieces) > 1 or line.is_run_on):
            end = index + 1
        elif 0 < end == index and _is_wrapped(lines[index - 1], line, typesetting):
            end += 1
        elif end == 0 and not line.text[0].islower():
            break
    return end


def _is_table(lines: list[Line], columns: list[Extent]) -> bool:
    split = [line for line in lines if len(line.pieces) > 1 and not _bridges(line, columns)]
    if len(columns) < 2 or len(split) < 2:
        return False
    # A list with a date or reference at the right margin is still a list.
    listed = sum(find_marker(line.text) is not None for line in split)
    if len(columns) == 2 and listed > len(split) / 2 and not split[0].all_bold:
        return False
    # The wide spaces of justified text line up for a line or two by chance.
    if sum(piece[0].text[0].islower() for piece in split[0].pieces) > len(split[0].pieces) / 2:
        return False
    return len(split) > 2 or split[0].all_bold or min(len(line.pieces) for line in split) > 2


def _edges(lines: list[Line], columns: list[Extent]) -> list[float]:
    """A centred title that does not overlap its short values is still one column with them."""
    users = [
        {
            i
            for i, line in enumerate(lines)
            if any(a < right and left < b for a, b in extents_of([line]))
        }
        for left, right in columns
    ]
    edges = [columns[0][0] - 2]
    for index, edge in enumerate(edges_between(columns)):
        here, there = users[index], users[index + 1]
        if here.isdisjoint(there) and {0} in (here, there):
            users[index + 1] = here | there
        else:
            edges.append(edge)
    return [*edges, columns[-1][1] + 2]


def _is_upper_line(pair: list[Line], edges: list[float], typesetting: Typesetting) -> bool:
    """Whether a line is the top of a tall cell in the first row."""
    above, line = pair
    return above.left > edges[1] and fits(above, edges) and not typesetting.is_spaced(above, line)


def _bands(
    lines: list[Line], edges: list[float], heights: list[float], typesetting: Typesetting
) -> list[list[Line]]:
    """The lines of each row. Rules part rows if there are enough; else space; else the wording."""
    pairs = list(pairwise(lines))
    ruled = [bisect(heights, above.baseline) != bisect(heights, b.baseline) for above, b in pairs]
    is_ruled = sum(ruled) >= 3
    bands = [[lines[0]]]
    for (above, line), has_rule in zip(pairs, ruled, strict=True):
        if has_rule or (not is_ruled and typesetting.is_spaced(above, line)):
            bands.append([])
        bands[-1].append(line)
    rows: list[list[Line]] = []
    for band in bands:
        if rows and not is_ruled and _is_more_of_a_cell(band, edges):
            rows[-1] += band
        else:
            rows += split_stacked_rows(band, edges, eager=len(bands) < 4)
    return rows


def _is_more_of_a_cell(band: list[Line], edges: list[float]) -> bool:
    """A further paragraph in one column, rather than a new row."""
    if all(len(line.pieces) == 1 and line.left > edges[1] for line in band):
        return not band[0].all_bold
    is_prose = wording.is_punctuated(band[-1].text) or find_marker(band[0].text) is not None
    return is_prose and not band[0].all_bold and all(line.right < edges[1] for line in band)
