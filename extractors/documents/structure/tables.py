"""Tells header rows, section rows and chart entries from a table's ordinary rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ....kg.passage import CELL_SEPARATOR
from .. import wording
from ..blocks import Block, Cell, Paragraph, Picture, Row, Table, add_marker
from ..limits import MAX_CELLS, MAX_COLUMNS, MAX_TABLE_CHARACTERS, check_limit
from ..markers import DIVISION, find_marker, is_marker
from .cells import cell_text
from .row_groups import self_contained

_COLUMN_WORD = re.compile(
    r"\b(?:codes?|description|services?|procedures?|benefits?|frequency|limit(?:ation)?s?|ages?"
    r"|authori[sz]ation|notes?|items?|fees?|units?|coverage|network|requirements?)\b",
    re.IGNORECASE,
)
_A_SHARE = re.compile(r"\d+ ?%(?: [A-Za-z]+){0,3}\W*")
_MAX_HEADER_ROWS = 3
_MAX_TITLE_WORDS = 24
# A cell this long, in several paragraphs, is a piece of the document rather than a value.
_LONG_CELL = 700


@dataclass(slots=True)
class Values:
    """An ordinary row."""

    text: str
    columns: tuple[str, ...]
    page: int | None


@dataclass(slots=True)
class Prose:
    """The content of a cell that is read like running text, under these headings."""

    blocks: list[Block]
    headings: tuple[str, ...] = ()


@dataclass(slots=True)
class Section:
    """A row across the whole table, which heads the rows after it."""

    title: Paragraph
    # A sentence that announces the rows is their lead-in, and stays a passage.
    is_lead_in: bool = False


def layout_content(table: Table) -> list[Block] | None:
    """The text of a table that is only a box around it, or only hangs it beside its numbers."""
    if table.is_box or isinstance(table, Picture):
        return None
    content: list[Block] = []
    for cells in table.own_cells():
        filled = [cell for cell in cells if cell.blocks]
        blocks = [block for cell in filled for block in cell.blocks]
        if len(filled) > 1:
            number, first = cell_text(filled[0]), filled[1].blocks[0]
            is_number = is_marker(number) or DIVISION.fullmatch(number.rstrip(".:"))
            if len(filled) > 2 or not is_number or not isinstance(first, Paragraph):
                return None
            add_marker(first := replace(first), number)
            blocks = [first, *filled[1].blocks[1:]]
        content += blocks
    return content


def read_table(table: Table) -> Iterator[Values | Prose | Section]:
    rows = [row for row in table.rows if any(cell.blocks for cell in row.cells)]
    width = max((sum(cell.span for cell in row.cells) for row in rows), default=0)
    check_limit(width, MAX_COLUMNS, "columns in a table", "Split the table.")
    # Counted in each row that they span.
    repeated = sum(len(cell.blocks) for row in rows for cell in row.cells)
    check_limit(repeated, MAX_CELLS, "paragraphs in a table", "Split the table.")
    sizes = {id(cell): len(cell_text(cell)) for cells in table.own_cells() for cell in cells}
    characters = sum(sizes[id(cell)] * cell.span for row in rows for cell in row.cells)
    check_limit(characters, MAX_TABLE_CHARACTERS, "characters in a table", "Split the table.")
    rows = self_contained(rows)
    header: list[list[str]] = []
    columns = ("",) * width
    has_body = False
    seen: set[tuple[int, tuple[str, ...]]] = set()
    for index, row in enumerate(rows):
        if _is_full_width(row, width):
            yield _section_or_note(next(cell for cell in row.cells if cell.blocks))
            continue
        names = _spread(row, width, repeat=True)
        if names in header:
            continue
        is_last = index == len(rows) - 1
        is_alike = bool(header) and (names[0] == header[0][0] != "" or _repeats(names, header))
        is_retitled = is_alike and all(map(_is_bold, row.cells))
        if has_body and (row.is_header or is_retitled) and not is_last:
            header, has_body = [], False
        may_be_header = not (has_body or is_last or all(map(_is_bullet_list, row.cells)))
        if may_be_header and _is_header(row, header, rows[index + 1]):
            header.append(names)
            parts = zip(*header, strict=True)
            columns = tuple(" ".join(dict.fromkeys(filter(None, part))) for part in parts)
            continue
        # With column titles and other rows, bullets that stand side by side belong together.
        is_list = all(map(_is_bullet_list, row.cells)) and (
            not header or (is_last and not has_body)
        )
        is_list = is_list or _lists_services(row)
        has_body = True
        is_chart = bool(seen) and len(row.cells[0].blocks) > 1
        entry = _prose(row, columns) if is_list else _chart_entry(row, columns, is_chart)
        if not entry:
            text = CELL_SEPARATOR.join(_spread(row, width, repeat=False))
            yield Values(text, columns, row.page)
        for prose in entry:
            # A description that spans several rows is read once.
            if prose.blocks and (id(prose.blocks[0]), prose.headings) not in seen:
                seen.add((id(prose.blocks[0]), prose.headings))
                yield prose


def _repeats(names: list[str], header: list[list[str]]) -> bool:
    """Whether a row has the titles of the header, but for the first."""
    return any(names[1:]) and names[1:] == header[-1][1:]


def _lists_services(row: Row) -> bool:
    """Many lines that share nothing but a percentage. Run together, they would swap limits."""
    first, *others = row.cells
    costs = [cell_text(cell) for cell in others if cell.blocks]
    return len(first.blocks) > 2 and bool(costs) and all(map(_A_SHARE.fullmatch, costs))


def _spread(row: Row, width: int, *, repeat: bool) -> list[str]:
    """One text for each column."""
    texts: list[str] = []
    for cell in row.cells:
        text = cell_text(cell)
        texts += [text] + [text if repeat else ""] * (cell.span - 1)
    return texts + [""] * (width - len(texts))


def _is_bold(cell: Cell) -> bool:
    return all(isinstance(block, Paragraph) and block.all_bold for block in cell.blocks)


def _opens_in_bold(row: Row) -> bool:
    firsts = [cell.blocks[0] for cell in row.cells if cell.blocks]
    return all(isinstance(first, Paragraph) and first.bold for first in firsts)


def _is_full_width(row: Row, width: int) -> bool:
    filled = [cell for cell in row.cells if cell.blocks]
    if len(filled) > 1:
        return False
    if len(row.cells) == 1 or filled[0].span == width:
        return True
    # Without merged cells, a section row is a bold or capital first cell beside empty ones.
    text = cell_text(filled[0])
    is_set_off = _is_bold(filled[0]) or (text.isupper() and not re.search(r"\d", text))
    return filled[0] is row.cells[0] and is_set_off


def _section_or_note(cell: Cell) -> Section | Prose:
    text, first = cell_text(cell), cell.blocks[0]
    if not isinstance(first, Paragraph):
        return Prose(cell.blocks)
    # A title may be followed by a long remark in brackets.
    title = text.partition(" (")[0] if first.bold and text.endswith(")") else text
    is_short = len(title.split()) <= _MAX_TITLE_WORDS and not wording.ends_sentence(title)
    if is_short and (len(cell.blocks) == 1 or _is_bold(cell)):
        return Section(replace(first, text=wording.without_continued(text)))
    if len(cell.blocks) == 1 and wording.introduces(text):
        return Section(first, is_lead_in=True)
    return Prose(cell.blocks)


def _is_header(row: Row, header: list[list[str]], below: Row) -> bool:
    if len(header) >= _MAX_HEADER_ROWS:
        return False
    if row.is_header:
        return True
    texts = [cell_text(cell) for cell in row.cells]
    if any(
        len(text) > 160 or re.match(r"\$ ?\d|[\d.]+ ?%$|[A-Z]?\d{4,5}$", text) for text in texts
    ):
        return False
    if all(map(_is_bold, row.cells)):
        # A second bold row is a header only if it subdivides the first.
        return not header or texts[0] in ("", header[-1][0]) or not header[-1][0]
    if not header and _opens_in_bold(row) and not _opens_in_bold(below):
        return True
    if header or any(map(wording.ends_sentence, texts)):
        return False
    named = sum(bool(_COLUMN_WORD.search(text)) for text in texts)
    has_digits = any(re.search(r"\d", text) for text in texts)
    is_brief = all(len(text.split()) <= 5 for text in texts)
    is_above_figures = len(texts) > 2 and any(re.search(r"\d", cell_text(c)) for c in below.cells)
    return not has_digits and is_brief and (named >= 2 or is_above_figures)


def _chart_entry(row: Row, columns: tuple[str, ...], is_chart: bool) -> list[Prose]:
    """A row that describes one service at length, as running text under the service's name."""
    first = row.cells[0].blocks
    title = first[0] if first and isinstance(first[0], Paragraph) else None
    longest = max((len(cell_text(c)) for c in row.cells if len(c.blocks) > 2), default=0)
    is_short = title is not None and len(title.text.split()) <= _MAX_TITLE_WORDS
    if title and is_short and title.all_bold and _has_prose(first[1:]):
        name, rest = title.text, first[1:]
    elif title and is_chart and title.bold > 3:
        name, rest = title.text[: title.bold], first
    elif title and is_short and len(first) == 1 and longest > _LONG_CELL and len(columns) <= 3:
        name, rest = title.text, []
    else:
        return _prose(row, columns) if any(map(_holds_document, row.cells)) else []
    return _prose(
        replace(row, cells=[Cell(rest, row.cells[0].span), *row.cells[1:]]), columns, name
    )


def _prose(row: Row, columns: tuple[str, ...], name: str = "") -> list[Prose]:
    entry, column = [], 0
    for cell in row.cells:
        label = columns[column]
        headings = (name, label) if column else (label, name)
        entry.append(Prose(cell.blocks, tuple(filter(None, headings))))
        column += cell.span
    return entry


def _has_prose(blocks: list[Block]) -> bool:
    return any(
        isinstance(block, Table) or wording.is_punctuated(block.text) or find_marker(block.text)
        for block in blocks
    )


def _is_bullet_list(cell: Cell) -> bool:
    """As in a list that is set in columns. An empty cell counts."""
    markers = (find_marker(b.text) if isinstance(b, Paragraph) else None for b in cell.blocks)
    return all(marker and marker.is_bullet for marker in markers)


def _holds_document(cell: Cell) -> bool:
    """As in a web page that is laid out with a table."""
    has_heading = any(isinstance(b, Table) or b.heading_level for b in cell.blocks)
    return (has_heading and len(cell.blocks) > 1) or (
        len(cell.blocks) > 5 and len(cell_text(cell)) > 3 * _LONG_CELL
    )
