"""Reads plain text, as a page set in a typewriter's font."""

import re
from itertools import groupby

from ..blocks import Block, Cell, Paragraph, Row, Table, clean, respell
from ..layout.flow import blocks_of
from ..layout.page import Page, Word
from ..limits import MAX_CELLS, MAX_PAGES, check_length, check_limit
from ..markers import is_marker

# Two spaces after a full stop are narrower than a gap between columns; three are not.
_SIZE, _CHARACTER, _LINE = 16.0, 6.0, 19.0
_RULE = re.compile(r"[-=_*~+|: ]{3,}")
_WORD = re.compile(r"\S+")


def read_plain_text(text: str) -> list[Block]:
    check_length(text)
    sheets = respell(text).rstrip("\f\r\n ").split("\f")
    check_limit(len(sheets), MAX_PAGES, "pages")
    blocks: list[Block] = []
    pages: list[Page] = []
    for index, sheet in enumerate(sheets, 1):
        number = index if len(sheets) > 1 else None
        lines: list[tuple[str, bool]] = []
        for width, group in groupby(
            _without_rules(sheet.splitlines()), lambda x: len(_cells(x[0]))
        ):
            run = list(group)
            if width > 1 and len(run) > 1:
                blocks += blocks_of([*pages, _page(number, lines)])
                pages, lines = [], []
                check_limit(width * len(run), MAX_CELLS, "table cells")
                blocks.append(Table([_row(line, number, is_titled) for line, is_titled in run]))
            else:
                lines += run
        pages.append(_page(number, lines))
    return blocks + blocks_of(pages)


def _without_rules(lines: list[str]) -> list[tuple[str, bool]]:
    """Each line with whether a typed rule underlines it as a title or header row."""
    kept: list[tuple[str, bool]] = []
    for line in lines:
        if not (line.strip() and _RULE.fullmatch(line)):
            kept.append((line, False))
        elif kept and (len(kept) == 1 or not kept[-2][0].strip()):
            kept[-1] = (kept[-1][0], True)
    return kept


def _cells(line: str) -> list[str]:
    """The cells of a line that tabs or bars divide."""
    if "|" in line:
        row = line.strip()
        return (row[1:].removesuffix("|") if row.startswith("|") else row).split("|")
    cells = line.split("\t")
    return [line] if not cells[0].strip() or is_marker(cells[0].strip()) else cells


def _row(line: str, page: int | None, is_header: bool) -> Row:
    texts = map(clean, _cells(line))
    return Row([Cell([Paragraph(text, page)] if text else []) for text in texts], page, is_header)


def _page(number: int | None, lines: list[tuple[str, bool]]) -> Page:
    words = []
    for row, (line, is_title) in enumerate(lines, 1):
        for word in _WORD.finditer(line.expandtabs()):
            left, right = (_CHARACTER * column for column in word.span())
            words.append(Word(word[0], left, right, row * _LINE, _SIZE, is_title))
    # Text has no right margin, except where its lines are seen to wrap.
    return Page(number, float("inf"), (len(lines) + 1) * _LINE, words)
