"""Service codes, modifiers, places, statuses and other short values."""

import re
from collections.abc import Container

from ..source import Action
from .cell import Remark, Unreadable, bare, join_list, label, split_list

_WITH_MODIFIERS = re.compile(r"([A-Z\d]\d{3}[A-Z\d])((?:[-: ][A-Z\d]{2}){1,4})")
_WITH_DESCRIPTION = re.compile(r"([A-Z\d]\d{3}[A-Z\d])(?: [-–] |: | \().{3,}")
_PLACE = re.compile(r"(\d{1,2})(?:(?: ?[-–:(] ?| )[^\W\d].*)?", re.ASCII)
_RUN_TOGETHER = re.compile(r"(?:[A-Z\d]{2}){2,4}")  # as fixed-width exports write them: 2559
_ANAESTHESIA_CODES = range(100, 2000)  # the only CPT codes of digits alone that begin with 0

_NOT_AUTHORISED = {
    "n", "no", "f", "false", "0", "denied", "rejected", "expired", "missing", "notrequired",
    "notneeded", "notapplicable", "notobtained", "notonfile", "noneonfile", "nonerequired",
    "notauthorized", "notauthorised", "unauthorized", "unauthorised", "noauth", "nopa", "nr", "nil",
}  # fmt: skip
_AUTHORISATION_UNKNOWN = {"", "u", "unk", "unknown", "pending", "requested", "required", "tbd"}

_STATUS_WORDS = {
    "paid": "paid pd p approved accepted allowed partiallypaid partialpaid partial paidinfull",
    "denied": "denied deny den d rejected reject disallowed",
    "void": "void voided v cancelled canceled deleted reversed reversal",
    "corrected": "corrected correction replacement",
    "replaced": "replaced superseded",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split()}
_FREQUENCIES = {"7": Action.REPLACE, "8": Action.CANCEL}


def parse_code(text: str, known: Container[str] | None, remark: Remark) -> tuple[str, str | None]:
    """The code and any modifiers written after it. With `known`, lost zeros are put back."""
    code = label(text).upper()
    if joined := _WITH_MODIFIERS.fullmatch(code):
        return joined[1], join_list(re.findall(r"\w\w", joined[2]))
    if described := _WITH_DESCRIPTION.fullmatch(code):
        return described[1], None
    is_short = len(code) < 5 and code.isdecimal() and not code.startswith("0")
    if known is not None and is_short and int(code) in _ANAESTHESIA_CODES and code not in known:
        remark("codes from 100 to 1999 were read as CPT codes that had lost their leading zeros.")
        return code.zfill(5), None
    return code, None


def parse_modifiers(text: str) -> str:
    cells = "|".join(label(bare(cell)) for cell in text.split("|"))
    modifiers = []
    for item in split_list(re.sub("[-:/]", "|", cells), on_spaces=True):
        if len(item) <= 2 or _RUN_TOGETHER.fullmatch(item):
            modifiers += re.findall("..?", item.upper())
        else:
            modifiers.append(item)  # the id of a term
    return join_list(modifiers)


def parse_terms(text: str) -> str:
    return join_list([label(item) for item in split_list(text)])


def parse_place(text: str) -> str | None:
    place = _PLACE.fullmatch(label(text))
    if not place:
        raise Unreadable("is not a place of service. Write its two-digit CMS code, such as 11")
    return place[1].zfill(2) if int(place[1]) else None


def parse_line_number(text: str) -> int:
    number = label(text)
    if not number.isdecimal() or len(number) > 9:
        raise Unreadable("is not a line number. Write a whole number")
    return int(number)


def parse_authorisation(text: str) -> bool | None:
    word = _word(text)
    if word in _AUTHORISATION_UNKNOWN:
        return None
    return word not in _NOT_AUTHORISED and bool(word.strip("0"))


def parse_status(text: str) -> tuple[str | None, str | None]:
    """Why the line is not live, if it is not, and what it does to an earlier line."""
    status = _STATUSES.get(_word(text))
    if status is None:
        raise Unreadable("is not a known status. Write paid, denied or void")
    if status == "corrected":
        return None, Action.CORRECT
    return (None if status == "paid" else status), None


def parse_frequency(text: str) -> str | None:
    """The claim frequency code. FHIR has none, and gives the action itself."""
    if text == Action.SUPERSEDE:
        return text
    code = label(text)
    if len(code) != 1:
        raise Unreadable(
            "is not a claim frequency. Write 1 (original), 7 (replacement) or 8 (void)"
        )
    return _FREQUENCIES.get(code)


def _word(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
