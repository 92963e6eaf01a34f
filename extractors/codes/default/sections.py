"""Cuts a note into sentences, each with the kind of section that holds it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .lists import entries
from .words import stems, word_class

NARRATIVE = "narrative"
# These hold lists, whose words count for little or not for the present, so they must not run on.
_LISTS = {"past", "family", "social", "allergies", "medications"}
_WORDS_OF_PROSE = 8
# A line this long may have been wrapped.
_FULL_LINE = 55

_LINE = re.compile(r"[^\r\n\f]*(?:\r\n|[\r\n\f]|$)")
_EMPTY_LINE = re.compile(r"\n[ \t\r]*\n|\r\r|\f")
_WORD = re.compile(r"[^\W_]")
_HEADING = re.compile(r"[ \t#*=_-]{0,12}([A-Za-z][A-Za-z /&()-]{0,50}?)[ \t*=_]{0,12}(:|\s*$)")
_LIST_ITEM = re.compile(r"\s*(?:[-*•#]|\d{1,2}[.)]\s)")
_OPEN_ENDING = re.compile(r"(?:,|\b(?:of|for|and|or|with|no|not|the|a|to|denies|without))$")
_NEW_START = re.compile(r"[A-Z][a-z]|[\w /]{1,25}:")
# The dots of "E. coli" and "vs. pneumonia" end nothing.
_SENTENCE_END = re.compile(
    r"[;!•|]|(?<!\bvs)(?<!\bDr)\.(?=\s+[^\sa-z])|(?<=\w\w\w)\.(?=\s|[A-Z][a-z])|(?<=\w)\?(?=\s)"
)


class Stretch(NamedTuple):
    section: str
    start: int
    end: int


def sentences(text: str) -> Iterator[Stretch]:
    section, is_inline, has_items, last_end = NARRATIVE, False, False, 0
    for start, end in _unwrapped_lines(text):
        is_apart = is_inline or (has_items and has_empty_line(text, last_end, start))
        if section in _LISTS and _ends_list(text[start:end], is_apart):
            section = NARRATIVE
        has_items, last_end = True, end
        for first, last in _split(text, start, end):
            if heading := _heading(text, first, last, is_line=(first, last) == (start, end)):
                section, first = heading
                has_items = is_inline = _WORD.search(text, first, end) is not None
            yield Stretch(section, first, last)


def has_empty_line(text: str, start: int, end: int) -> bool:
    return _EMPTY_LINE.search(text, start, end) is not None


def _ends_list(line: str, is_apart: bool) -> bool:
    """A heading about the stay does, and so does prose that stands apart from the list."""
    if _LIST_ITEM.match(line) and not line.lstrip().startswith(("**", "#")):
        return False
    heading = _HEADING.match(line)
    if heading and (is_apart or heading[2] == ":") and word_class("stay") & stems(heading[1]):
        return True
    return is_apart and len(line.split()) >= _WORDS_OF_PROSE


def _unwrapped_lines(text: str) -> Iterator[tuple[int, int]]:
    start, end, previous = 0, 0, ""
    for found in _LINE.finditer(text):
        line = found[0].strip()
        if not _continues(previous, line):
            if end > start:
                yield start, end
            start = found.start()
        end, previous = found.start() + len(found[0].rstrip()), line
    if end > start:
        yield start, end


def _continues(previous: str, line: str) -> bool:
    if not previous or not line or _LIST_ITEM.match(line) or _heading(line, 0, len(line), True):
        return False
    if _OPEN_ENDING.search(previous[-10:]):
        return True
    return len(previous) >= _FULL_LINE and previous[-1] != "." and not _NEW_START.match(line)


def _split(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in _SENTENCE_END.finditer(text, start, end):
        yield start, stop.start()
        start = stop.end()
    yield start, end


def _heading(text: str, start: int, end: int, is_line: bool) -> tuple[str, int] | None:
    """The section that starts here, and where its heading ends. It has a colon, or its own line."""
    found = _HEADING.match(text, start, end)
    if not found or not (found[2] == ":" or is_line):
        return None
    words = re.findall(r"[a-z/]+", found[1].lower().replace("(s)", "").replace("&", " and "))
    section = _headings().get(" ".join(words))
    return (section, found.end()) if section else None


@cache
def _headings() -> dict[str, str]:
    return {heading: section for section, heading in entries("sections.txt")}
