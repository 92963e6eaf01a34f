"""From pages of words to blocks in reading order."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from statistics import median

from ..blocks import Block, Cell, Picture, Row, Table, under_notes_heading
from ..contents import contents_lines, index_pages
from ..wording import is_punctuated
from .banded import banded_lattices
from .columns import Item, in_reading_order
from .continuation import join_tables
from .footnotes import take_footnotes
from .furniture import without_furniture
from .grid import Grid
from .page import Box, Frame, Line, Page, lines_of, wrap_edge
from .paragraphs import Typesetting
from .ruled import take_ruled_tables
from .rules import horizontal_lines, lattices
from .strokes import without_text_strokes
from .unruled import with_unruled_tables


def blocks_of(pages: list[Page], *, whole: bool = False) -> list[Block]:
    """With `whole`, running headers, footers and tables of contents stay."""
    pages = list(map(without_text_strokes, pages))
    frames = [Frame(0, page.width, page.number) for page in pages]
    drawn = [lattices(page.rules) for page in pages]
    horizontals = [horizontal_lines(page.rules + page.shades) for page in pages]
    lines = [lines_of(page.words, frame) for page, frame in zip(pages, frames, strict=True)]
    for page, own, rules, found in zip(pages, lines, horizontals, drawn, strict=True):
        found += banded_lattices(page, own, rules, found)
    if not whole:
        lines = _without_contents(without_furniture(pages, lines, drawn))
    parts = list(map(take_ruled_tables, pages, lines, drawn, horizontals))
    typesetting = Typesetting(lines)
    _set_margins(frames, [outside for outside, _ in parts])
    notes = [] if whole else take_footnotes([lines for lines, _ in parts], typesetting.body_size)
    items: list[Item] = []
    gutters: set[float] = set()
    for frame, (outside, grids), rules, pictures in zip(
        frames, parts, horizontals, _pictures(pages), strict=True
    ):
        downwards = sorted([*outside, *grids, *pictures], key=lambda item: item.baseline)
        for column in in_reading_order(downwards, frame, gutters):
            _add_column(items, column, rules, typesetting)
    footnotes = [note for lines in notes for note in typesetting.paragraphs(lines)]
    return [*_blocks(items, typesetting), *under_notes_heading(footnotes)]


def _pictures(pages: list[Page]) -> list[list[Grid]]:
    """Each page's pictures, but not the artwork that stands in one place on many pages."""
    times = Counter(box for page in pages for box in page.pictures)
    return [
        [
            Grid([box.left, box.right], box.top, [], picture_on=page.number)
            for box in page.pictures
            if times[box] < max(3, len(pages) / 2)
        ]
        for page in pages
    ]


def _add_column(
    items: list[Item], column: list[Item], horizontals: list[Box], typesetting: Typesetting
) -> None:
    """Finds the column's unruled tables, and joins its first table to one that it continues."""
    carried = items[-1] if items and isinstance(items[-1], Grid) and items[-1].rows else None
    found: list[Item] = []
    for is_text, run in groupby(column, lambda item: isinstance(item, Line)):
        if is_text:
            lines = [line for line in run if isinstance(line, Line)]
            found += with_unruled_tables(
                lines, horizontals, typesetting, None if found else carried
            )
        else:
            found += run
    if carried and found and isinstance(found[0], Grid) and join_tables(carried, found[0]):
        del found[0]
    items += found


def _without_contents(pages: list[list[Line]]) -> list[list[Line]]:
    index = index_pages([[line.tabbed for line in page] for page in pages])
    pages = [[] if number in index else page for number, page in enumerate(pages)]
    lines = [line for page in pages for line in page]
    dropped = {lines[index] for index in contents_lines([line.tabbed for line in lines])}
    return [[line for line in page if line not in dropped] for page in pages]


def _set_margins(frames: list[Frame], pages: list[list[Line]]) -> None:
    """Measures indents from one margin, so that they compare across pages."""
    sides = [[lines for lines in pages[parity::2] if len(lines) > 5] for parity in (0, 1)]
    margin = min((line.left for lines in pages for line in lines), default=0)
    shift = 0.0
    if min(map(len, sides)) >= 2:
        # Facing pages have their text moved as a whole: both of its edges move.
        lefts = [median(min(line.left for line in lines) for lines in side) for side in sides]
        rights = [median(max(line.right for line in lines) for lines in side) for side in sides]
        if abs((lefts[1] - lefts[0]) - (rights[1] - rights[0])) < 6:
            shift = lefts[1] - lefts[0]
        margin = lefts[0]
    for index, (frame, lines) in enumerate(zip(frames, pages, strict=True)):
        frame.left = margin + shift * (index % 2)
        widest = max((line.right for line in lines), default=0)
        frame.right = wrap_edge(lines) or max(widest, frame.right - frame.left)


def _blocks(items: list[Item], typesetting: Typesetting) -> Iterator[Block]:
    lines: list[Line] = []
    for item in items:
        if isinstance(item, Line):
            lines.append(item)
            continue
        # Text may flow around a picture, which must not cut its sentence.
        if not item.picture_on or (lines and is_punctuated(lines[-1].text)):
            yield from typesetting.paragraphs(lines)
            lines = []
        if item.picture_on:
            yield Picture(page=item.picture_on)
            continue
        own = {id(cell): cell for row in item.rows for cell in row.cells}
        cells = {key: Cell([*typesetting.paragraphs(c.lines)], c.span) for key, c in own.items()}
        yield Table([Row([cells[id(cell)] for cell in row.cells], row.page) for row in item.rows])
    yield from typesetting.paragraphs(lines)
