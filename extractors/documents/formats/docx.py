"""Reads Word documents, as they are with every tracked change accepted."""

import re
from collections import Counter
from collections.abc import Iterator

from ..blocks import (
    BULLET,
    INDENT_STEP,
    Block,
    Cell,
    Paragraph,
    Picture,
    Row,
    Run,
    Table,
    add_marker,
    boxed,
    could_hold_table,
    footnote_mark,
    paragraph_of,
    split_at_breaks,
    under_notes_heading,
)
from ..contents import contents_lines
from ..limits import MAX_CELLS, MAX_COLUMNS, check_limit
from .docx_package import Element, attribute, number, read_parts
from .docx_styles import Numbering, Styles, inherited, is_on

_TWIPS_IN_POINT = 20
_EMUS_IN_POINT = 12_700
# Deleted text, and the second copy of a text box that is kept for older programs.
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FC": "✓", "F0FE": "✓", "F050": "✓", "F0A3": "≤", "F0B3": "≥", "F02D": "-"}
_CONTENTS_STYLE = re.compile(r"toc ?(?:\d|heading)|table of figures", re.IGNORECASE)
_HEADING_STYLE = re.compile(r"heading (\d)", re.IGNORECASE)
_DEFAULT_SIZE = 22


def read_docx(data: bytes, *, whole: bool = False) -> list[Block]:
    """With `whole`, lines that look like a typed table of contents stay."""
    parts = read_parts(data)
    return _Reader(parts, whole).read(parts["document"])


def _find(element: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, through links, insertions and content controls."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _find(child, *tags)


class _Reader:
    def __init__(self, parts: dict[str, Element], whole: bool) -> None:
        self._whole = whole
        self._styles = Styles(parts.get("styles"))
        self._numbering = Numbering(parts.get("numbering"), self._styles)
        self._notes = {
            (f"{note.tag}Reference", attribute(note, ".", "id")): note
            for kind in ("footnotes", "endnotes")
            for note in parts.get(kind, ())
        }
        self._cited: list[Element] = []
        self._default_size = number(parts.get("styles"), ".//rPrDefault/rPr/sz") or _DEFAULT_SIZE
        self._paragraphs: list[Paragraph] = []
        self._cells = 0
        # Word notes where pages broke when it last showed the file. Other programs do not.
        self._page = None if parts["document"].find(".//lastRenderedPageBreak") is None else 1

    def read(self, document: Element) -> list[Block]:
        blocks = self._blocks(document)
        self._page = None
        notes: list[Block] = []
        for index, note in enumerate(list(self._cited), 1):
            own = self._blocks(note)
            if own and isinstance(own[0], Paragraph):
                add_marker(own[0], f"[{index}]")
            notes += own
        sizes: Counter[float] = Counter()
        for paragraph in self._paragraphs:
            sizes[paragraph.size] += len(paragraph.text)
        body_size = max(sizes, key=sizes.__getitem__, default=1)
        for paragraph in self._paragraphs:
            paragraph.size /= body_size
        return blocks + under_notes_heading(notes)

    def _blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        typed: list[str] = []
        runs: list[Run] = []
        elements = list(_find(parent, "p", "tbl", "altChunk"))
        for element in elements:
            if element.tag != "p":
                is_table = element.tag == "tbl"
                blocks.append(self._table(element) if is_table else Picture(page=self._page))
                typed.append("")
                continue
            style = self._styles.chain(attribute(element, "pPr/pStyle") or "Normal")
            page, size = self._read_runs(element, style, runs)
            # A paragraph whose end was deleted runs into the next.
            is_joined = any(
                element.find(f"pPr/rPr/{tag}") is not None for tag in ("del", "moveFrom")
            )
            if is_joined and element is not elements[-1]:
                continue
            for paragraph, text in self._paragraphs_of(element, style, runs):
                paragraph.page, paragraph.size = page, size
                self._paragraphs.append(paragraph)
                blocks.append(paragraph)
                typed.append(text)
            runs = []
            for block in self._inserts(element):
                blocks.append(block)
                typed.append("")
        dropped = () if self._whole else contents_lines(typed)
        return [block for index, block in enumerate(blocks) if index not in dropped]

    def _inserts(self, element: Element) -> Iterator[Block]:
        """The text boxes and pictures of a paragraph."""
        for box in _find(element, "txbxContent"):
            blocks = self._blocks(box)
            # A box with one line is a banner, which may head the text after it.
            yield from [boxed(blocks)] if len(blocks) > 1 else blocks
        for drawing in _find(element, "drawing", "object"):
            size = ((number(drawing, "*/extent", x) or 0) / _EMUS_IN_POINT for x in ("cx", "cy"))
            is_large = drawing.tag == "object" or could_hold_table(*size)
            if is_large and drawing.find(".//txbxContent") is None:
                yield Picture(page=self._page)

    def _read_runs(
        self, element: Element, style: list[Element], runs: list[Run]
    ) -> tuple[int | None, int]:
        """Adds the paragraph's runs. Returns the page that it starts on, and its type size."""
        page, sizes = None, []
        for run in _find(element, "r"):
            holders = [run, *self._styles.chain(attribute(run, "rPr/rStyle")), *style]
            text = "".join(map(self._text_of, run))
            if not text or any(is_on(holders, f"rPr/{x}") for x in ("vanish", "strike", "dstrike")):
                continue
            if attribute(run, "rPr/vertAlign") == "superscript":
                text = footnote_mark(text, runs[-1][0] if runs else "")
            runs.append((text, is_on(holders, "rPr/b")))
            sizes.append(inherited(holders, "rPr/sz") or self._default_size)
            page = page or self._page
        return page, max(min(sizes, default=self._default_size), 1)

    def _text_of(self, part: Element) -> str:
        if part.tag == "t":
            return (part.text or "").replace("\n", " ")
        if part.tag == "lastRenderedPageBreak" and self._page:
            self._page += 1
        if part.tag == "sym":
            return _SYMBOLS.get((attribute(part, ".", "char") or "").upper(), BULLET)
        if (note := self._notes.pop((part.tag, attribute(part, ".", "id")), None)) is not None:
            self._cited.append(note)
            return f" [{len(self._cited)}]"
        return _CHARACTERS.get(part.tag, "")

    def _paragraphs_of(
        self, element: Element, style: list[Element], runs: list[Run]
    ) -> Iterator[tuple[Paragraph, str]]:
        """Each paragraph with its text as typed, tabs and all."""
        holders = [element, *style]
        names = [attribute(own, "name") or "" for own in style]
        item = self._numbering.next_item(holders, attribute(element, "pPr/pStyle"))
        if any(map(_CONTENTS_STYLE.fullmatch, names)):
            return
        level = _heading_level(holders, names)
        if item:
            holders.insert(1, item.definition)
        left = inherited(holders, "pPr/ind", "left") or inherited(holders, "pPr/ind", "start")
        indent = left / _TWIPS_IN_POINT if left else INDENT_STEP * (item.level + 1 if item else 0)
        hanging = (inherited(holders, "pPr/ind", "hanging") or 0) / _TWIPS_IN_POINT
        for index, part in enumerate([runs] if level else split_at_breaks(runs)):
            typed = "".join(text for text, _ in part)
            paragraph = paragraph_of(part)
            if not paragraph.text:
                continue
            tabs = len(typed) - len(typed.lstrip("\t"))
            paragraph.heading_level, paragraph.indent = level, indent + INDENT_STEP * tabs
            if index == 0 and (item or hanging):
                paragraph.text_indent = paragraph.indent
                paragraph.indent -= hanging or INDENT_STEP / 2
                if item and item.marker:
                    add_marker(paragraph, item.marker)
            yield paragraph, typed.strip()

    def _table(self, table: Element) -> Table:
        rows = []
        above: dict[int, Cell] = {}
        for row in _find(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            page = self._page
            column = max(number(row, "trPr/gridBefore") or 0, 0)
            cells = {0: Cell(span=column)} if column else {}
            for element in _find(row, "tc"):
                cell = Cell(self._blocks(element), max(number(element, "tcPr/gridSpan") or 1, 1))
                if _is_merged(element, "vMerge") and column in above and not cell.blocks:
                    cell = above[column]
                if _is_merged(element, "hMerge") and cells and not cell.blocks:
                    cells[max(cells)].span += cell.span
                else:
                    cells[column] = cell
                column += cell.span
                check_limit(column, MAX_COLUMNS, "columns in a table", "Split the table.")
            self._cells += len(cells)
            check_limit(self._cells, MAX_CELLS, "table cells")
            if page:
                # A page break inside a row is noted once in each of its cells.
                self._page = page + _breaks_in_tallest_cell(row)
                page += row.xpath("boolean(tc[1]/p[1]/r[1]/lastRenderedPageBreak)")
            rows.append(Row(list(cells.values()), page, is_on([row], "trPr/tblHeader")))
            above = cells
        if rows and self._styles.sets_first_row_bold(table):
            for block in (block for cell in rows[0].cells for block in cell.blocks):
                if isinstance(block, Paragraph):
                    block.bold = len(block.text)
        return Table(rows)


def _breaks_in_tallest_cell(row: Element) -> int:
    return max((len(cell.findall(".//lastRenderedPageBreak")) for cell in row), default=0)


def _is_merged(cell: Element, tag: str) -> bool:
    return cell.find(f"tcPr/{tag}") is not None and attribute(cell, f"tcPr/{tag}") != "restart"


def _heading_level(holders: list[Element], style_names: list[str]) -> int | None:
    """A title is level 1, and so "Heading 1" is level 2."""
    outline = inherited(holders, "pPr/outlineLvl")
    if outline is not None:
        return outline + 2 if 0 <= outline < 9 else None
    for name in style_names:
        if heading := _HEADING_STYLE.fullmatch(name):
            return int(heading[1]) + 1
    return 1 if style_names[:1] == ["Title"] else None
