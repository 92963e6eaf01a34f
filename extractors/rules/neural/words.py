"""The words of a passage, in the order in which the model reads them."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from ....kg.passage import CELL_SEPARATOR, Passage
from ..screening import read_text
from ..wording import without_footnote_marks

_WORD = re.compile(r"[^\W_]+|\n|(\S)\1*")
# Of a longer line of context, only the opening and the end are read: they name its subject, and
# lead in to what follows. Most of a manual's reading time would otherwise go to its context.
_NEAR_LINE_WORDS = 28, 36
_FAR_LINE_WORDS = 14, 0
_NEAR_HEADINGS = 2


class Zone(IntEnum):
    TEXT = 0
    HEADING = 1
    LEAD_IN = 2
    COLUMN = 3


class Word(NamedTuple):
    """Offsets refer to `full_text`. Punctuation that the layout adds has an empty range."""

    text: str
    start: int
    end: int
    zone: Zone


def reading_order(passage: Passage) -> tuple[list[Word], list[Word]]:
    """The words of the context and of the body.

    Each cell of a row is read after its column's header, so the model need not count cells.
    """
    text, body_start = without_footnote_marks(read_text(passage)), len(passage.context)
    context: list[Word] = []
    at = 0
    for index, line in enumerate((*passage.headings, *passage.lead_ins)):
        zone = Zone.HEADING if index < len(passage.headings) else Zone.LEAD_IN
        is_far = index < len(passage.headings) - _NEAR_HEADINGS
        opening, end = _FAR_LINE_WORDS if is_far else _NEAR_LINE_WORDS
        words = _words(text, at, at + len(line) + 1, zone)
        context += words[:opening] + words[max(opening, len(words) - end - 1) :]
        at += len(line) + 1
    cells = passage.text.split(CELL_SEPARATOR)
    if len(cells) != len(passage.columns):
        context += _words(text, at, body_start, Zone.COLUMN)
        return context, _words(text, body_start, len(text), Zone.TEXT)
    body: list[Word] = []
    for header, cell in zip(_ranges(passage.columns, at), _ranges(cells, body_start), strict=True):
        body += [*_words(text, *header, Zone.COLUMN), Word(":", 0, 0, Zone.COLUMN)]
        body += [*_words(text, *cell, Zone.TEXT), Word("|", 0, 0, Zone.COLUMN)]
    return context, body + _words(text, body_start + len(passage.text), len(text), Zone.TEXT)


def _ranges(cells: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
    for cell in cells:
        yield start, start + len(cell)
        start += len(cell) + len(CELL_SEPARATOR)


def _words(text: str, start: int, end: int, zone: Zone) -> list[Word]:
    return [Word(m[1] or m[0], m.start(), m.end(), zone) for m in _WORD.finditer(text, start, end)]
