"""List markers and section numbers: "(iv)", "01.", "4.2", "•"."""

import re
from dataclasses import dataclass
from typing import NamedTuple

# Symbol fonts put their bullets in the private use area.
BULLETS = "•◦▪▫■□●○‣⁃∙·►▶▸➢➤➔→❖◆◇♦✓✔☐❑❒\ue000-\uf8ff"
_NUMBER = r"\d{1,3}|[a-z]{1,2}|[A-Z]{1,2}|[ivxl]{3,7}|[IVXL]{3,7}"
_MARKER = re.compile(
    rf"(?P<bullet>[{BULLETS}]\s*|[-–—*+]\s+|[o§Ø]\s+(?=[A-Z]|[a-z]{{3}}))(?=\S)"
    rf"|(?P<enclosed>[(\[](?:{_NUMBER})[)\]])(?:\s+|(?=[A-Z(]))(?=\S)"
    r"|(?P<decimal>\d{1,3}(?:\.\d{1,3}){1,6})\.?\s+(?=[A-Z])"
    rf"|(?P<closed>(?:{_NUMBER})[.)])\s+(?=\S)"
)
# "Section 4.2", "CHAPTER IV:".
DIVISION = re.compile(
    r"(?P<word>(?i:chapter|subchapter|part|subpart|article|section|appendix|attachment|exhibit)|§+)"
    r" ?(?P<number>\d[\d.-]*[A-Za-z]?|[IVXL]+|[A-Z])(?:$|[.:]?(?: [-–—])? (?=[A-Z0-9]))"
)
_NUMERALS = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


class Reading(NamedTuple):
    """A marker's series, named by its first member such as "(a)", and its place in it."""

    series: str
    ordinal: int

    def follows(self, other: "Reading") -> bool:
        return self.series == other.series and self.ordinal == other.ordinal + 1


@dataclass(frozen=True, slots=True)
class Marker:
    # "(i)" has two: the ninth letter and the first roman numeral.
    readings: tuple[Reading, ...]
    # Where the item's words start.
    end: int
    is_bullet: bool = False


def roman(number: int) -> str:
    numeral = ""
    for value, letters in _NUMERALS:
        times, number = divmod(number, value)
        numeral += letters * times
    return numeral


def spell(number: int, kind: str) -> str:
    """The number in the series that starts with `kind`: "1", "01", "a", "A", "i" or "I"."""
    if kind in ("1", "01") or not 0 < number < 400:
        return str(number).zfill(len(kind))
    repeats, letter = divmod(number - 1, 26)
    spelled = roman(number) if kind in "iI" else chr(ord("a") + letter) * (repeats + 1)
    return spelled.upper() if kind.isupper() else spelled


_ROMAN_VALUES = {roman(number): number for number in range(1, 90)}


def find_marker(text: str) -> Marker | None:
    found = _MARKER.match(text)
    if not found:
        return None
    if found["bullet"]:
        return Marker((Reading(text[0], 0),), found.end(), is_bullet=True)
    if found["decimal"]:
        *outer, last = found["decimal"].split(".")
        depth = len(outer) - (last == "0")
        return Marker((Reading("1" + ".1" * depth, int(last)),), found.end())
    written = found["enclosed"] or found["closed"]
    number = written.strip("()[].")
    readings = tuple(
        Reading(written.replace(number, first), ordinal) for first, ordinal in _values(number)
    )
    return Marker(readings, found.end()) if readings else None


def is_marker(word: str) -> bool:
    """Whether a word that stands alone is a marker."""
    marker = find_marker(f"{word} A")
    return marker is not None and marker.end > len(word)


def _values(number: str) -> list[tuple[str, int]]:
    if number.isdigit():
        # Section numbers such as "010." are a series apart from the items "10." inside them.
        wide = [("001", int(number))] if len(number) == 3 else []
        return wide if wide and number[0] == "0" else [*wide, ("1", int(number))]
    values = []
    lower = number.lower()
    if lower in _ROMAN_VALUES:
        values.append(("i", _ROMAN_VALUES[lower]))
    if len(lower) <= 2 and lower[0] == lower[-1]:
        values.append(("a", 26 * (len(lower) - 1) + ord(lower[0]) - ord("a") + 1))
    values.sort(key=lambda value: value[1])
    return [(first.upper() if number.isupper() else first, value) for first, value in values]
