"""Cuts a passage into sentences, each with the headings and lead-ins that govern it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Literal

from ...kg.passage import CELL_SEPARATOR, Passage
from .linking.codes import SERVICE_CODE
from .verbs import has_verb, main_clause
from .wording import pattern, without_parentheses

_LABEL = (
    r"(?:\(\w{1,4}\)|(?:\d+\.)+\d*(?=\s)|\.\d+(?=\s)|\d+\)|[A-Za-z][.)](?=\s)|[ivx]{2,4}[.)]"
    r"|§+\s?[\d.]+)"
)
_ENUMERATOR = re.compile(rf"\s*(?:(?:[•*]|[-–—](?=\s)|{_LABEL})\s*)*")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|No|Nos|vs|Dr|Sec|Pub|approx|incl|[Mm]ax|[Mm]in|U\.S|St)"
    r"|\b(?:Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec))\.$"
)
_BREAK = re.compile(
    r"""
    (?<=[.!?])["')]*\s+(?=["(]?[A-Z0-9$]|[a-z]\.\s|\([a-z]+\)\s)
    | \n+ | \s*(?=•) | (?<=:)\s+(?=[A-Z][a-z]+\s|\(\w{1,3}\)\s)
    | (?<=;)\s+(?:(?:and|or)\s+)?(?=\(\w{1,3}\)\s)
    """,
    re.VERBOSE,
)
# A heading that runs into its text with no punctuation: "b. Night Guards A night guard is ..."
_RUN_IN_HEADING = re.compile(
    r"(?:[A-Z][\w/-]*\s(?:(?:and|of|for|or)\s)?)+(?=[A-Z][a-z-]*,?\s[a-z])"
)
_TAKES_A_LETTER = re.compile(r"\b(?:Class|Type|Part|Group|Option|Schedule|Vitamin|Hepatitis)\s$")
_REPEATED_HEADING = re.compile(r"([A-Z][a-z-]+(?: [a-z-]+){1,4}) (?=\1\b)")
_RUN_IN_LABEL = re.compile(r"(?:[A-Z][\w/-]*\s)+(?=[a-z]\.\s[A-Z])")
_STATES_A_LIMIT = pattern(r"\b(?:once|twice|per|every|limited to|only|not)\b|\$")
_CODE_ALONE = re.compile(rf"\s*{SERVICE_CODE}\W*")
_NAMING_COLUMN = pattern(
    r"(?:\w+\s)?(?:description|descriptor|nomenclature|name|service|procedure)?"
)
_SPELLS_A_LIMIT = pattern(
    r"\b(?:once|twice|limit\w* (?:to|of)|not covered|(?:per|every) (?:\w+\s)?(?:year|month|life))"
)
_BEFORE_A_LIMIT = pattern(
    r"""\s[-–—]\s(?=(?:(?!\s[-–—]\s).)*?\b(?:once|twice|limited to|authoriz|not (?:covered|payable)
    |(?:\d+|one|two|three) (?:series\s|sets?\s)?(?:per|every|in any)\b|(?:through|under) age))"""
)
_CHAPTER_OF_CODES = pattern(r"\b[\dA]0000\s?[-–]\s?[\dV]\d999\b|\b0001T\s?[-–]")
_DATE_OF_ADOPTION = re.compile(r"(?:\s?\(\d{1,2}-\d{1,2}-\d{2,4}\)\w?)+\s*$")
_REFUSES_A_ROW = pattern(r"[^:;]*\b(?:not?|exclu\w+)\b[^:;]*:(?=[^:;]+;[^:;]+;[^:]+$)")
_REFUSES_ITS_ITEMS = pattern(r".*\b(?:not?|exclu\w+)\b.*:")
_GOES_ON = pattern(r";\s(?:except|unless|however|but|if|when|only)\b|;\s(?:and|or)$")
_NEXT_ITEM = pattern(r"[:;]\s*(?:(?:and|or)\s)?(?:for\s(?!which))?")
_A_LABEL = pattern(r"(?:[a-z-]+\s){0,2}[a-z-]+\.")
_OPENING_WORDS = ("a", "an", "the", "all", "each", "neither", "no", "only")
_LONGEST_TITLE = 16
_ONLY_REFERENCES = re.compile(r"(?:\([\d\s,-]+\)\w?|\W|\b(?:and|or)\b)*")

Kind = Literal["heading", "lead_in", "column", "sentence"]


@dataclass(frozen=True, eq=False)
class Segment:
    """A sentence or a fragment. Offsets refer to the passage's full text, after any enumerator."""

    kind: Kind
    start: int
    end: int
    text: str
    # Outermost first.
    parents: tuple["Segment", ...] = ()
    # It is part of the passage's own text, not of the context above it.
    own: bool = False
    # It continues the sentence that its lead-in began.
    is_item: bool = False
    # For a table row: the index of its cell.
    cell: int | None = None
    # It only names the code in the cell before it: "one to three teeth per quadrant" is no limit.
    describes_code: bool = False

    @cached_property
    def has_verb(self) -> bool:
        return has_verb(without_parentheses(self.text))

    @property
    def header(self) -> "Segment | None":
        return next((above for above in self.parents if above.kind == "column"), None)

    @property
    def column(self) -> str:
        return self.header.text if self.header else ""

    @property
    def lead_in(self) -> "Segment | None":
        return next((above for above in reversed(self.parents) if above.kind == "lead_in"), None)


def segment(passage: Passage, text: str) -> list[Segment]:
    """`text` is the passage as `text_to_read` gives it."""
    found: list[Segment] = []
    position = 0
    for index, line in enumerate((*passage.headings, *passage.lead_ins)):
        pieces = _sentences(text, position, position + len(line))
        for number, (start, end, _) in enumerate(pieces):
            if 0 < number < len(pieces) - 1:
                continue  # Of a whole paragraph above, only its opening and its end govern.
            if (
                _CHAPTER_OF_CODES.search(text, start, end)
                or not without_parentheses(text[start:end]).strip()
            ):
                continue
            is_last = index >= len(passage.headings) and number == len(pieces) - 1
            leads_in = is_last and (text[end - 1] != "." or "following" in text[start:end])
            # The colon of "Class II: Basic" opens no list.
            is_label = index < len(passage.headings) and number < len(pieces) - 1
            kind = "lead_in" if leads_in or (text[end - 1] == ":" and not is_label) else "heading"
            found.append(Segment(kind, start, end, text[start:end], (*found,), False, number == 0))
        position += len(line) + 1
    above = tuple(found)
    end = len(passage.context) + len(passage.text)
    for place in passage.note_places[: len(passage.footnotes)]:
        found += (
            Segment("sentence", first, last, text[first:last], above, own=True)
            for first, last, _ in _sentences(text, *place)
        )
    if not passage.columns:
        found += _own_segments(text, position, end, above)
        return sorted(found, key=lambda piece: piece.start)
    headers = _cells(text, position, len(passage.context) - 1)
    cells = _cells(text, len(passage.context), end)
    for index, (header, cell) in enumerate(zip_longest(headers, cells)):
        column = (
            [Segment("column", header[0], header[1], text[slice(*header)], cell=index)]
            if header
            else []
        )
        found += column
        if cell:
            follows_code = index and _CODE_ALONE.fullmatch(text, *cells[index - 1])
            is_name = follows_code and _NAMING_COLUMN.fullmatch(column[0].text if column else "")
            found += _cell_segments(text, cell, (*above, *column), index, bool(is_name))
    return sorted(found, key=lambda piece: piece.start)


def _cell_segments(
    text: str, cell: tuple[int, int], above: tuple[Segment, ...], index: int, is_name: bool
) -> list[Segment]:
    """A code's name may have its limit after a dash: "Reline, indirect - 1 in any 12 months"."""
    dash = _BEFORE_A_LIMIT.search(text, *cell) if is_name else None
    own = list(_own_segments(text, cell[0], dash.start() if dash else cell[1], above, index))
    if own and is_name and not _SPELLS_A_LIMIT.search(own[0].text):
        own[0] = replace(own[0], describes_code=True)
    return own + list(_own_segments(text, dash.end(), cell[1], above, index)) if dash else own


def _cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    cells = []
    for cell in text[start:end].split(CELL_SEPARATOR):
        cells.append((start, start + len(cell)))
        start += len(cell) + len(CELL_SEPARATOR)
    return cells


def _own_segments(
    text: str, start: int, end: int, above: tuple[Segment, ...], cell: int | None = None
) -> Iterator[Segment]:
    titles: tuple[Segment, ...] = ()
    lead_in: tuple[Segment, ...] = ()
    pieces = _sentences(text, start, end)
    items = _several_items(text, pieces, above) if cell is None else []
    pieces = items or pieces
    is_labelled = cell is None and _opens_with_a_label(text, pieces)
    for number, (start, end, marked) in enumerate(pieces):
        words = text[start:end]
        follows_colon = number > 0 and text[pieces[number - 1][1] - 1] == ":"
        is_title = number < len(pieces) - 1 and _is_title(words, marked, bool(lead_in))
        if not (marked or follows_colon):
            lead_in = ()
        if is_title and number > len(titles):
            titles = ()
        kind = "lead_in" if words.endswith(":") else "heading" if is_title else "sentence"
        is_item = bool(items) or (
            number == int(is_labelled) or follows_colon or bool(marked and (lead_in or titles))
        )
        piece = Segment(kind, start, end, words, (*above, *titles, *lead_in), True, is_item, cell)
        if kind == "lead_in":
            lead_in = (piece,)
        elif is_title:
            titles += (piece,)
        yield piece


def _several_items(
    text: str, pieces: list[tuple[int, int, str]], above: tuple[Segment, ...]
) -> list[tuple[int, int, str]]:
    """One bullet of a list of exclusions may hold several, parted by semicolons."""
    if len(pieces) != 1 or not above or not _REFUSES_ITS_ITEMS.fullmatch(above[-1].text):
        return []
    start, end, _ = pieces[0]
    words = without_parentheses(text[start:end], "_")
    joints = [(start + j.start(), start + j.end()) for j in _NEXT_ITEM.finditer(words.rstrip(";"))]
    if ":" in words or has_verb(words) or _GOES_ON.search(words):
        return []
    cuts = pairwise([(start, start), *joints, (end, end)])
    return [(first, last, "•") for (_, first), (last, _) in cuts if joints and first < last]


def _opens_with_a_label(text: str, pieces: list[tuple[int, int, str]]) -> bool:
    """In "Imaging. Cone beam scans.", the second part is the item of the list."""
    parts = [text[start:end] for start, end, _ in pieces[:2]]
    if len(parts) < 2 or not _A_LABEL.fullmatch(parts[0]) or has_verb(parts[0]):
        return False
    return not has_verb(main_clause(parts[1])) and not _STATES_A_LIMIT.search(parts[1])


def _is_title(words: str, marker: str, in_list: bool) -> bool:
    if "•" in marker or in_list or len(words.split()) > _LONGEST_TITLE:
        return False
    return not (has_verb(without_parentheses(words)) or _STATES_A_LIMIT.search(words))


def _sentences(text: str, start: int, end: int) -> list[tuple[int, int, str]]:
    """The start and end of each sentence, and the bullet or enumerator before it."""
    cuts = [start]
    for match in _BREAK.finditer(text, start, end):
        before = text[cuts[-1] : match.start()]
        is_label = _ENUMERATOR.fullmatch(before + " ")
        wraps = match[0] == "\n" and re.match(r"[a-z]{2}|[a-z]\s", text[match.end() : end])
        if not (is_label or wraps or (match[0] == " " and _ABBREVIATION.search(before[-10:]))):
            cuts.append(match.end())
    found = []
    for first, last in pairwise([*cuts, end]):
        last = first + len(_DATE_OF_ADOPTION.sub("", text[first:last]).rstrip())
        found += _refused_in_a_row(text, first, last) or _without_labels(text, first, last)
    return [piece for piece in found if not _ONLY_REFERENCES.fullmatch(text, piece[0], piece[1])]


def _refused_in_a_row(text: str, start: int, end: int) -> list[tuple[int, int, str]]:
    """ "We do not pay for the following: A; B; and C" is a lead-in and its items."""
    lead_in = _REFUSES_A_ROW.match(text, start, end)
    if not lead_in:
        return []
    joints = list(_NEXT_ITEM.finditer(text, lead_in.end() - 1, end))
    ends = [*(joint.start() for joint in joints[1:]), end]
    items = [(joint.end(), until, "•") for joint, until in zip(joints, ends, strict=True)]
    return [(start, lead_in.end(), ""), *items]


def _without_labels(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    while start < end:
        label = _ENUMERATOR.match(text, start, end)
        marker, start = (label[0].strip(), label.end()) if label else ("", start)
        cut = _run_in_end(text, start, end, marker)
        yield start, cut - (cut < end), marker
        start = cut


def _run_in_end(text: str, start: int, end: int, marker: str) -> int:
    if repeated := _REPEATED_HEADING.match(text, start, end):
        return repeated.end()
    heading = _RUN_IN_LABEL.match(text, start, end) or _RUN_IN_HEADING.match(text, start, end)
    if (
        not heading
        or heading[0].split()[-1].islower()
        or re.match(r"(?:The|An?|All)\s", heading[0])
        or _TAKES_A_LETTER.search(heading[0])
    ):
        return end
    first, second, *_ = text[heading.end() : end].lower().split()
    starts_afresh = first in _OPENING_WORDS or first in heading[0].lower().split()
    is_numbered = marker and "•" not in marker and not has_verb(second)
    return heading.end() if starts_afresh or is_numbered else end
