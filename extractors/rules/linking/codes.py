"""Terms that a text names by their code or number, singly, in lists or in ranges."""

import re
from collections.abc import Callable, Iterator
from string import ascii_uppercase

_THROUGH = r"\s?(?:[-–—]|through|thru|to)\s?"
SERVICE_CODE = r"(?-i:[A-V]\d{4}|\d{4}[FMTU]|\d{5})"
SERVICE_CODES = rf"(?<![\w$.,])({SERVICE_CODE})(?:{_THROUGH}({SERVICE_CODE}))?(?![\w%]|[.,]\d)"
_TOOTH = r"(?-i:[12]\d|3[0-2]|0?[1-9]|[A-T])"
TEETH = rf"(?<!\w)#?({_TOOTH})(?:{_THROUGH}#?({_TOOTH}))?(?![\w'])"
_ICD10 = r"(?-i:[A-TV-Z]\d[\dA-Z](?:\.[\dA-Z]{1,4})?)"
_ICD9 = r"\d{3}(?:\.\d{1,2})?"
_NO_AMOUNT = r"(?<![\w.$])(?<!\b\d,)(?<!\b\d\d,)"
DIAGNOSIS_CODES = rf"{_NO_AMOUNT}({_ICD10}|{_ICD9})(?:{_THROUGH}({_ICD10}|{_ICD9}))?(?!\w)"
MODIFIER_CODE = r"(?<!\w)(?-i:[A-Z][A-Z\d]|\d[A-Z\d])(?!\w)"
AND = r"(?:,?\s(?:and/or|and|or)\s|,\s?|/)"
_MODIFIER_LIST = rf"-?{MODIFIER_CODE}(?:{AND}-?{MODIFIER_CODE})*"
MODIFIERS = rf"\bmodifiers? {_MODIFIER_LIST}|(?<!\w){_MODIFIER_LIST} modifiers?\b"
# Ends inside the official name that follows a code in parentheses.
IN_A_DESCRIPTION = re.compile(rf"{SERVICE_CODE}\s?\([A-Z](?:[^()]|\([^()]*\)|\([^()]*$)*$")

# A term id, and where its words start and end.
Coded = tuple[str, int, int]

_SERVICES = re.compile(SERVICE_CODES)
# As in "Local 618".
_ENDS_A_NAME = re.compile(r"\b(?!Diagnos|Code)[A-Z][a-z]+ $")
_COUNTS_SOMETHING = re.compile(r"\s(?!(?:and|or|through|to)\b)[a-z]")
_PLACE_NUMBERING = re.compile(r"\bPOS\b|place of service|\(\d\d\)|^(?:\d\d|[\s,/]|and|or)+$", re.I)
_TOOTH_NUMBERING = re.compile(
    r"(?:\b(?:teeth|tooth|number(?:s|ed)?)\s|#|^\W*)(?=" + TEETH + ")", re.I
)


def _services(text: str) -> Iterator[Coded]:
    for match in _SERVICES.finditer(text):
        first, last = match.groups()
        if last and first < last and first[0].isdigit() == last[0].isdigit():
            yield f"{first}-{last}", *match.span()
        else:
            yield from ((match[end], *match.span(end)) for end in (1, 2) if match[end])


def _teeth(text: str) -> Iterator[Coded]:
    if not _TOOTH_NUMBERING.search(text):
        return
    for match in re.finditer(TEETH, text):
        first, last = match[1], match[2] or match[1]
        if first.isdigit() and last.isdigit():
            teeth = map(str, range(int(first), int(last) + 1))
        else:
            teeth = (letter for letter in ascii_uppercase if first <= letter <= last)
        yield from ((tooth, *match.span()) for tooth in teeth)


def _diagnoses(text: str) -> Iterator[Coded]:
    for match in re.finditer(DIAGNOSIS_CODES, text):
        is_in_a_name = _ENDS_A_NAME.search(text, 0, match.start())
        if match[0].isdigit() and (is_in_a_name or _COUNTS_SOMETHING.match(text, match.end())):
            continue
        system = "icd9cm" if match[1][0].isdigit() or re.search(r"ICD-?9", text) else "icd10cm"
        yield f"{system}:{'-'.join(filter(None, match.groups()))}", *match.span()


def _places(text: str) -> Iterator[Coded]:
    numbers = re.finditer(r"\b\d\d\b", text) if _PLACE_NUMBERING.search(text) else ()
    return ((match[0], *match.span()) for match in numbers)


def _modifiers(text: str) -> Iterator[Coded]:
    return ((match[0], *match.span()) for match in re.finditer(MODIFIER_CODE, text))


_READERS: dict[str, Callable[[str], Iterator[Coded]]] = {
    "service": _services,
    "body_part": _teeth,
    "diagnosis": _diagnoses,
    "place": _places,
    "modifier": _modifiers,
}


def stated_codes(kind: str, text: str) -> list[Coded]:
    return list(_READERS[kind](text)) if kind in _READERS else []
