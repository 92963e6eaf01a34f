"""Teeth, surfaces, quadrants and arches."""

import re

from .cell import Unreadable, join_list, label

_PRIMARY = "ABCDEFGHIJKLMNOPQRST"
_TEETH = {*map(str, range(1, 33)), *_PRIMARY}
_SUPERNUMERARY = {*map(str, range(51, 83)), *(letter + "S" for letter in _PRIMARY)}

# FDI counts outward from the midline in each quadrant; universal runs once around the mouth.
_FROM_FDI = {
    **{f"1{n}": str(9 - n) for n in range(1, 9)},
    **{f"2{n}": str(8 + n) for n in range(1, 9)},
    **{f"3{n}": str(25 - n) for n in range(1, 9)},
    **{f"4{n}": str(24 + n) for n in range(1, 9)},
    **{f"5{n}": _PRIMARY[5 - n] for n in range(1, 6)},
    **{f"6{n}": _PRIMARY[4 + n] for n in range(1, 6)},
    **{f"7{n}": _PRIMARY[15 - n] for n in range(1, 6)},
    **{f"8{n}": _PRIMARY[14 + n] for n in range(1, 6)},
}

_QUADRANT_NAMES = {
    "UR": ("10", "UR", "URQ", "UPPERRIGHT"),
    "UL": ("20", "UL", "ULQ", "UPPERLEFT"),
    "LL": ("30", "LL", "LLQ", "LOWERLEFT"),
    "LR": ("40", "LR", "LRQ", "LOWERRIGHT"),
}
_ARCH_NAMES = {
    "upper": ("01", "U", "UA", "UPPER", "MAXILLA", "MAXILLARY", "MAX"),
    "lower": ("02", "L", "LA", "LOWER", "MANDIBLE", "MANDIBULAR", "MAND"),
}
_QUADRANTS = {name: area for area, names in _QUADRANT_NAMES.items() for name in names}
_ARCHES = {name: area for area, names in _ARCH_NAMES.items() for name in names}
_OTHER_AREAS = {"0", "00", "09", "FM", "FULLMOUTH", "BOTH", "R"}
_SURFACE_NAMES = {"MESIAL", "OCCLUSAL", "DISTAL", "BUCCAL", "LINGUAL", "FACIAL", "INCISAL"}


def tooth_from_fdi(number: str) -> str | None:
    return _FROM_FDI.get(number.replace(".", ""))


def parse_teeth(text: str, numbering: str) -> str | None:
    """None for a quadrant or an arch, which dental systems often keep in the tooth column."""
    if numbering != "fdi" and text in _TEETH:
        return text
    text = text.upper() if numbering == "fdi" else label(text).upper()
    if text in ("0", "00") or any(parse_area_among_teeth(text)):
        return None
    items = re.split(r"[|,;/\s]+", re.sub(r"\s*-\s*", "-", re.sub("[#\\[\\]]", "", text).strip()))
    return join_list([tooth for item in items if item for tooth in _teeth(item, numbering)]) or None


def _teeth(item: str, numbering: str) -> list[str]:
    if numbering == "fdi":
        if tooth := tooth_from_fdi(item):
            return [tooth]
        raise Unreadable("is not a tooth in FDI numbering, 11 to 48 or 51 to 85")
    first, _, last = (part.lstrip("0") for part in item.partition("-"))
    if not last and first in _TEETH | _SUPERNUMERARY:
        return [first]
    if first.isdigit() and last.isdigit() and {first, last} <= _TEETH and int(first) < int(last):
        return [str(number) for number in range(int(first), int(last) + 1)]
    advice = ". If the file numbers teeth as FDI does, give --tooth-numbering fdi"
    raise Unreadable("is not a tooth, 1 to 32 or A to T" + (advice if item in _FROM_FDI else ""))


def parse_area_among_teeth(text: str) -> tuple[str | None, str | None]:
    """Digits and single letters are teeth here, so only an area's name counts."""
    # "L-R" is two teeth.
    if len(text) < 2 or text.isdigit() or (len(name := _area_name(text)) <= 2 < len(text)):
        return None, None
    return _QUADRANTS.get(name), _ARCHES.get(name)


def parse_area(text: str) -> tuple[str | None, str | None]:
    """The quadrant and the arch that a cell names. Several areas leave both unknown."""
    names = {_area_name(item) for item in re.split("[|,;]", label(text))} - {""}
    if names - {*_QUADRANTS, *_ARCHES, *_OTHER_AREAS}:
        raise Unreadable(
            "is not a quadrant (10, 20, 30, 40, UR, UL, LL, LR) or an arch (01, 02, upper, lower)"
        )
    name = names.pop() if len(names) == 1 else ""
    return _QUADRANTS.get(name), _ARCHES.get(name)


def parse_arch(text: str) -> str | None:
    # Under this header, 1 and 2 can only be 01 and 02 without their zeros.
    return parse_area(label(text).zfill(2) if text[0].isdigit() else text)[1]


def _area_name(text: str) -> str:
    return re.sub(r"[\s_-]|QUADRANT|ARCH", "", text.upper())


def parse_surfaces(text: str) -> str | None:
    words = re.split(r"[|,;:/\s-]+", text.upper())
    letters = {letter for word in words for letter in (word[0] if word in _SURFACE_NAMES else word)}
    if letters - set("BDFILMOV"):
        raise Unreadable("is not a set of tooth surfaces. Use the letters B, D, F, I, L, M and O")
    return "".join(sorted(letters)) or None
