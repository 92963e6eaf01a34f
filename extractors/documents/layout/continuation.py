"""Joins a table, and its last row, to their remainder on the next page."""

from .. import wording
from .grid import Grid, GridCell, GridRow

_MAX_HEADER_ROWS = 3


def join_tables(table: Grid, rest: Grid) -> bool:
    """Adds `rest` to `table` if it is more of the same table."""
    if not table.rows or not rest.rows or len(table.edges) != len(rest.edges):
        return False
    repeated = 0
    for old, new in zip(table.rows[:_MAX_HEADER_ROWS], rest.rows, strict=False):
        if _texts(old) != _texts(new):
            break
        repeated += 1
    has_header = repeated > 0 or _drop_unruled_header(table.rows[0], rest.rows[0])
    shift = rest.left - table.left
    lines_up = all(abs(b - a - shift) < 6 for a, b in zip(table.edges, rest.edges, strict=True))
    if not has_header and (not lines_up or _is_new_header(rest.rows[0])):
        return False
    rows = rest.rows[repeated:]
    if len(table.rows) > 1 and _is_notice(table.rows[-1], table.rows[-2]):
        table.rows.pop()
    if rows and len(table.rows) > repeated and _join_rows(table.rows[-1], rows[0], rows[1:]):
        del rows[0]
    table.rows += rows
    table.edges = rest.edges
    return True


def _texts(row: GridRow) -> list[str]:
    return [wording.without_continued(cell.text) for cell in row.cells]


def _drop_unruled_header(header: GridRow, first: GridRow) -> bool:
    """Removes a repeated header that no rule parts from the remainder of a cut row."""
    pairs = list(zip(header.cells, first.cells, strict=False))
    if not all(old.lines and new.text.startswith(old.text) for old, new in pairs):
        return False
    for old, new in pairs:
        del new.lines[: len(old.lines)]
    return True


def _is_new_header(row: GridRow) -> bool:
    filled = [cell for cell in row.cells if cell.lines]
    is_bold = all(line.all_bold for cell in filled for line in cell.lines)
    return len(filled) > 1 and is_bold and not any(c.text[0] in "$0123456789" for c in filled)


def _is_notice(row: GridRow, above: GridRow) -> bool:
    own = [cell for cell in row.cells if not any(cell is other for other in above.cells)]
    return wording.is_page_turn_notice(" ".join(cell.text for cell in own).strip())


def _join_rows(last: GridRow, first: GridRow, later: list[GridRow]) -> bool:
    """Adds the first row of a page to the last of the page before, if a page break cut it."""
    if [cell.span for cell in last.cells] != [cell.span for cell in first.cells]:
        return False
    pairs = list(zip(last.cells, first.cells, strict=True))
    opening = first.cells[0]
    is_cut = any(_is_cut(old, new) for old, new in pairs)
    if not _drop_repeated_title(last.cells[0], opening):
        if opening.lines:
            is_chart = _has_title(last.cells[0]) and not opening.lines[0].words[0].bold
            if not (_is_cut(last.cells[0], opening) or is_chart):
                return False
        elif not is_cut and all(new.lines for _, new in pairs[1:]) and len(pairs) > 2:
            # A whole new row, beside a first cell that reaches down from the page before.
            for row in (first, *later):
                if row.cells[0] is opening:
                    row.cells[0] = last.cells[0]
            return False
    for old, new in pairs:
        old.lines += new.lines
        for row in later:
            row.cells = [old if cell is new else cell for cell in row.cells]
    return True


def _has_title(cell: GridCell) -> bool:
    """A bold name over plain text, as in a benefit chart."""
    return len(cell.lines) > 1 and cell.lines[0].all_bold and not cell.lines[-1].all_bold


def _is_cut(old: GridCell, new: GridCell) -> bool:
    if not old.lines or not new.lines:
        return False
    is_lower = new.lines[0].is_run_on and not old.lines[0].is_run_on
    return is_lower or wording.is_open_ended(old.lines[-1].text)


def _drop_repeated_title(old: GridCell, new: GridCell) -> bool:
    """Removes "Hearing services (continued)" from the top of a cell."""
    for count in range(1, min(len(new.lines), 5) + 1):
        text = " ".join(line.text for line in new.lines[:count])
        title = wording.without_continued(text)
        if title != text and "".join(old.text.split()).startswith("".join(title.split())[:20]):
            del new.lines[:count]
            return True
    return False
