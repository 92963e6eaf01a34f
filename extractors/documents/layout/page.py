"""Words and lines on a page. Coordinates are points from the top left."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from ..markers import DIVISION, find_marker, is_marker

# A space wider than this share of the type size may be a gap between columns.
_WIDE_GAP = 0.8
_A_FOOTNOTE = re.compile(r"[*†‡]|\[\d|\([a-z]\) [A-Z].*\.$")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Words pass between processes, and this is several times faster than the default.
        return Word, (self.text, self.left, self.right, self.baseline, self.size, self.bold)

    @property
    def middle(self) -> float:
        return self.baseline - 0.3 * self.size


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Page:
    number: int | None
    width: float
    height: float
    words: list[Word]
    # Drawn lines, as boxes without width or without height.
    rules: list[Box] = field(default_factory=list)
    shades: list[Box] = field(default_factory=list)
    # Kept only inside tables, as column titles. Elsewhere they are margin notes of the printer.
    sideways: list[Word] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    # Why it cannot be read, if it cannot.
    fault: str = ""


@dataclass(slots=True)
class Frame:
    """The room that lines had: a page, a column or a cell."""

    left: float
    right: float
    page: int | None


class Line:
    __slots__ = ("baseline", "frame", "left", "pieces", "right", "size", "text", "words")

    def __init__(self, words: list[Word], frame: Frame) -> None:
        self.words, self.frame = words, frame
        self.text = " ".join([word.text for word in words])
        self.left, self.right = words[0].left, words[-1].right
        typical = max(words, key=lambda word: len(word.text))
        self.baseline, self.size = typical.baseline, typical.size
        self.pieces = _split_at_gaps(words, _WIDE_GAP * self.size)

    @property
    def tabbed(self) -> str:
        """The text, with a tab for each wide gap."""
        if len(self.pieces) == 1:
            return self.text
        return "\t".join(" ".join(word.text for word in piece) for piece in self.pieces)

    @property
    def is_run_on(self) -> bool:
        """Whether it starts in the middle of a sentence."""
        return self.text[0].islower() and not find_marker(self.text)

    @property
    def is_a_footnote(self) -> bool:
        return len(self.pieces) == 1 and bool(_A_FOOTNOTE.match(self.text))

    @property
    def all_bold(self) -> bool:
        return all(word.bold or not word.text[-1].isalnum() for word in self.words[1:]) and (
            self.words[0].bold or (len(self.words) > 1 and self.words[1].bold)
        )


def lines_of(words: list[Word], frame: Frame) -> list[Line]:
    """Groups words by baseline, from the top down. Raised and lowered words join their line."""
    groups: list[list[Word]] = []
    baseline = size = 0.0
    for word in sorted(words, key=attrgetter("baseline")):
        if groups and word.baseline - baseline <= 0.45 * max(size, min(word.size, 1.7 * size)):
            groups[-1].append(word)
            if word.size > size:
                baseline, size = word.baseline, word.size
        else:
            groups.append([word])
            baseline, size = word.baseline, word.size
    return [Line(_without_overprint(group), frame) for group in groups]


def wrap_edge(lines: list[Line]) -> float | None:
    """The right margin of the text, if any line was wrapped at it."""
    wrapped = [above for above, line in pairwise(lines) if line.is_run_on]
    plain = [line for line in lines if len(line.pieces) == 1]
    return max(line.right for line in wrapped + plain) if wrapped else None


def _without_overprint(words: list[Word]) -> list[Word]:
    """Sorts from the left. Text that is printed twice, to look bold, is kept once."""
    words.sort(key=attrgetter("left"))
    kept = words[:1]
    for before, word in pairwise(words):
        if word.left - before.left < 1 and word.text == before.text:
            kept[-1].bold = True
        else:
            kept.append(word)
    return kept


def _split_at_gaps(words: list[Word], gap: float) -> list[list[Word]]:
    """A list marker or section number stays with its text, however far it hangs."""
    pieces = [[words[0]]]
    for before, word in pairwise(words):
        if word.left - before.right > gap and not _is_number(pieces[-1]):
            pieces.append([word])
        else:
            pieces[-1].append(word)
    return pieces


def _is_number(words: list[Word]) -> bool:
    if len(words) == 2:
        return bool(DIVISION.fullmatch(f"{words[0].text} {words[1].text.rstrip('.:')}"))
    return len(words) == 1 and is_marker(words[0].text)
