"""Reads HTML, without the site around the document."""

import re
from itertools import count

import lxml.etree as etree
from lxml.etree import _Element as Element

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
    footnote_mark,
    paragraph_of,
    split_at_breaks,
)
from ..limits import MAX_CELLS, MAX_COLUMNS, UnreadableError, check_limit
from ..markers import find_marker, is_marker, spell
from .html_chrome import content_of, is_link_list
from .markup import check_depth, check_tags
from .text import read_plain_text

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = {"ul", "ol", "menu", "dir"}
_INDENTED = {"blockquote", "dd", "dt"}
_BOXES = {"aside", "details", "fieldset", "figure"}
_BOX_NAME = re.compile(r"(?:^|\s)(?:usa-)?(?:alert|callout|note|notice|admonition)(?:\s|$)")
_TAG_OF_ROLE = {
    **{"table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr", "columnheader": "th"},
    **{"rowheader": "td", "cell": "td", "gridcell": "td", "list": "ul", "listitem": "li"},
}
_SHOWS_TABLE = re.compile(r"(?<![a-z])(?:table|chart|schedule|grid)", re.IGNORECASE)
_BLOCKS = {
    *("address", "article", "aside", "body", "caption", "center", "details", "div", "dl"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *("p", "pre", "section", "summary", "td", "th", "tr", *_HEADINGS, *_LISTS, *_INDENTED),
}
# An icon can be a cell's whole meaning.
_ANSWER = re.compile(r"yes|no|(not )?covered|check ?(mark)?|tick", re.IGNORECASE)
_BOLD_TAGS = {"b", "strong", "summary", "caption", "legend"}
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)?")
_MARGIN = re.compile(r"(?:margin|padding)-left\s*:\s*(\d{1,4}(?:\.\d+)?|\.\d+)(px|pt|em|rem|in|cm)")
_POINTS = {"px": 0.75, "pt": 1, "em": 12, "rem": 12, "in": 72, "cm": 28.35}
_INDENT_CLASS = re.compile(r"indent[-_]?(\d)\b")
_LIST_STYLES = {
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"},
    **{"lower-roman": "i", "upper-roman": "I"},
}


def read_html(markup: str) -> list[Block]:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    check_tags(data := markup.encode(errors="replace"))
    root = etree.fromstring(data, parser) if markup.strip() else None
    if root is None:
        return []
    check_depth(root)
    # The parser recovers from what it can, and drops the rest of the file at what it cannot.
    if fatal := parser.error_log.filter_from_fatals():
        raise UnreadableError(f"is damaged at line {fatal[0].line}: {fatal[0].message.strip()}.")
    for element in root.iter("div", "span"):
        element.tag = _TAG_OF_ROLE.get(element.get("role"), element.tag)
    flow = _Flow(count())
    for element in content_of(root):
        flow.walk(element, 0.0, bold=False)
    return flow.finish()


class _Flow:
    """Collects the blocks of the page, or of one cell."""

    def __init__(self, cells_made: "count[int]") -> None:
        self._cells_made = cells_made
        self._blocks: list[Block] = []
        self._runs: list[Run] = []
        self._indent = 0.0
        self._heading_level: int | None = None
        # The marker of a list item whose first paragraph is yet to come.
        self._marker = ""

    def finish(self) -> list[Block]:
        self._end_paragraph()
        return self._blocks

    def walk(self, element: Element, indent: float, bold: bool) -> None:
        tag = element.tag
        if tag == "br":
            self._runs.append(("\n", bold))
            return
        if tag == "img":
            self._image(element, bold)
            return
        if tag in _LISTS and is_link_list(element):
            return
        weight = _BOLD_STYLE.search(element.get("style", ""))
        bold = bool(weight[1]) if weight else bold or tag in _BOLD_TAGS
        if tag not in _BLOCKS and tag != "table":
            self._inline(element, indent, bold)
            return
        self._end_paragraph()
        start = len(self._blocks)
        if tag == "table" and element.get("role") != "presentation":
            self._table(element, indent)
        elif tag == "pre" and element.find(".//br") is None:
            self._blocks += read_plain_text("".join(element.itertext()))
        else:
            self._block(element, indent + _own_indent(element), bold)
        if _is_box(element) and len(self._blocks) > start + 1:
            self._blocks[start:] = [boxed(self._blocks[start:])]

    def _block(self, element: Element, indent: float, bold: bool) -> None:
        outer = self._heading_level
        self._heading_level = _heading_level(element) or outer
        if element.tag == "dt":
            # As an item, a term leads into its description and no further.
            self._marker = BULLET
        self._children(element, indent, bold)
        self._end_paragraph()
        self._heading_level = outer

    def _image(self, image: Element, bold: bool) -> None:
        alternative = image.get("alt", "").strip()
        name = image.get("src", "")[:500].rpartition("/")[2]
        if _ANSWER.fullmatch(alternative):
            self._runs.append((f" {alternative} ", bold))
        elif _SHOWS_TABLE.search(f"{alternative} {name}") and _number(image, "width", 999) > 200:
            self._end_paragraph()
            self._blocks.append(Picture())

    def _inline(self, element: Element, indent: float, bold: bool) -> None:
        if element.tag == "sup":
            before = self._runs[-1][0] if self._runs else ""
            self._add(footnote_mark("".join(element.itertext()), before), indent, bold)
            return
        opens_with_marker = not self._runs and is_marker((element.text or "").strip())
        self._children(element, indent, bold)
        if opens_with_marker:
            self._runs.append((" ", bold))

    def _children(self, element: Element, indent: float, bold: bool) -> None:
        self._add(element.text, indent, bold)
        number = _number(element, "start", 1)
        for child in element:
            if child.tag == "li":
                self._end_paragraph()
                number = _number(child, "value", number)
                self._marker = _marker(element, number)
                number += 1
            self.walk(child, indent, bold)
            if child.tag == "li":
                self._marker = ""
            self._add(child.tail, indent, bold)

    def _add(self, text: str | None, indent: float, bold: bool) -> None:
        if text and (self._runs or text.strip()):
            self._indent = indent
            self._runs.append((text.replace("\n", " "), bold))

    def _end_paragraph(self) -> None:
        runs, self._runs = self._runs, []
        for part in [runs] if self._heading_level else split_at_breaks(runs):
            paragraph = paragraph_of(part)
            if paragraph.text:
                self._place(paragraph)

    def _place(self, paragraph: Paragraph) -> None:
        paragraph.indent, paragraph.heading_level = self._indent, self._heading_level
        if self._marker:
            if not paragraph.heading_level and not find_marker(paragraph.text):
                add_marker(paragraph, self._marker)
            paragraph.text_indent = self._indent
            paragraph.indent -= INDENT_STEP / 2
            self._marker = ""
        self._blocks.append(paragraph)

    def _table(self, table: Element, indent: float) -> None:
        for stray in table.xpath("*[not(self::tr or self::thead or self::tbody or self::tfoot)]"):
            if stray.find("tr") is None:
                self.walk(stray, indent, bold=False)
        self._end_paragraph()
        rows = []
        # By column, each cell that reaches down from above, and the last row that it covers.
        reaching: dict[int, tuple[Cell, int]] = {}
        for index, row in enumerate(table.xpath("tr | *[not(self::table)]/tr")):
            placed = {at: cell for at, (cell, last) in reaching.items() if last >= index}
            own = [child for child in row if child.tag in ("td", "th")]
            column = 0
            for element in own:
                while column in placed:
                    column += placed[column].span
                check_limit(column + 1, MAX_COLUMNS, "columns in a table", "Split the table.")
                flow = _Flow(self._cells_made)
                flow.walk(element, 0.0, bold=False)
                span = min(max(_number(element, "colspan", 1), 1), MAX_COLUMNS)
                placed[column] = Cell(flow.finish(), span if len(own) > 1 else min(span, 20))
                reaching[column] = placed[column], index + _number(element, "rowspan", 1) - 1
            cells = _fill_gaps(placed)
            for _ in cells:
                check_limit(next(self._cells_made), MAX_CELLS, "table cells")
            is_header = row.getparent().tag == "thead" or all(cell.tag == "th" for cell in own)
            rows.append(Row(cells, is_header=is_header and bool(own)))
        self._blocks.append(Table(rows))


def _fill_gaps(placed: dict[int, Cell]) -> list[Cell]:
    cells: list[Cell] = []
    column = 0
    for at, cell in sorted(placed.items()):
        cells += [*(Cell() for _ in range(at - column)), cell]
        column = at + cell.span
    return cells


def _is_box(element: Element) -> bool:
    """Whether a title inside the element heads nothing after it."""
    if element.tag == "table":
        return element.find("caption") is not None
    names = f"{element.get('class', '')} {element.get('role', '')}"
    is_box = element.tag in _BOXES or bool(_BOX_NAME.search(names))
    # Inside an item, a box would end the list.
    return is_box and next(element.iterancestors("li"), None) is None


def _number(element: Element, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else default


def _marker(parent: Element, number: int) -> str:
    if parent.tag != "ol" or number > 999:
        return BULLET
    style, kind = parent.get("style", ""), parent.get("type", "1")
    kind = next((first for name, first in _LIST_STYLES.items() if name in style), kind)
    return f"{spell(number, kind if kind in _LIST_STYLES.values() else '1')}."


def _heading_level(element: Element) -> int | None:
    if element.get("role") == "heading":
        return _number(element, "aria-level", 2)
    return _HEADINGS.get(element.tag)


def _own_indent(element: Element) -> float:
    if element.tag in _LISTS or element.tag in _INDENTED:
        return INDENT_STEP
    if margin := _MARGIN.search(element.get("style", "")):
        return float(margin[1]) * _POINTS[margin[2]]
    level = _INDENT_CLASS.search(element.get("class", ""))
    return INDENT_STEP * int(level[1]) if level else 0.0
