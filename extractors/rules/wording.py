"""Helpers for matching policy text. None of them moves a character, so offsets stay valid."""

import re
from collections.abc import Iterable
from typing import Protocol

from ...kg.passage import FOOTNOTE_MARK

_TYPOGRAPHY = str.maketrans("‑‐−’‘“”\xa0\u2009\u202f\t●▪◦○■➢", "---''\"\"    ••••••")
_PARENTHESIS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
# An asterisk and a space that open a line are a bullet.
_MARK = re.compile(rf"(?:(?<=\S)|(?!\*\s))(?:{FOOTNOTE_MARK})")
_SPACE_IN_PATTERN = re.compile(r"(?<=\S) (?=\S)")


class Placed(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def overlap(first: Placed, second: Placed) -> bool:
    return first.start < second.end and second.start < first.end


def plain(text: str) -> str:
    """The text with one kind of hyphen, quotation mark, space and bullet."""
    return without_footnote_marks(text.translate(_TYPOGRAPHY))


def without_footnote_marks(text: str) -> str:
    return _MARK.sub(lambda mark: " " * len(mark[0]), text)


def pattern(source: str) -> re.Pattern[str]:
    """Compiles a pattern that ignores case and may be laid out over several lines.

    A single space stands for one white-space character; line breaks and indentation are layout.
    """
    return re.compile(_SPACE_IN_PATTERN.sub(r"\\s", re.sub(r"\n\s*", "", source)), re.IGNORECASE)


def any_of(words: str) -> str:
    """A group that matches one of the words, longest first. `_` stands for a space."""
    choices = sorted(words.split(), key=len, reverse=True)
    return "(?:" + "|".join(choice.replace("_", r"\s") for choice in choices) + ")"


def blank(text: str, spans: Iterable[tuple[int, int]], filler: str = " ") -> str:
    for start, end in spans:
        text = text[:start] + filler * (end - start) + text[end:]
    return text


def parentheses(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _PARENTHESIS.finditer(text)] if "(" in text else []


def without_parentheses(text: str, filler: str = " ") -> str:
    return blank(text, parentheses(text), filler)
