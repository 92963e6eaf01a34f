"""Reads a table's cell by its column header, where the cell's words alone say too little."""

from ..linking.codes import stated_codes
from ..segments import Segment
from ..values.ages import read_ages
from ..values.numbers import MONEY, NUMBER
from ..values.periods import LENGTH, PERIOD
from ..wording import pattern
from .requirements import AUTHORIZATION
from .sheet import Sheet

_COLUMNS = {
    "prior_authorization": pattern(rf"{AUTHORIZATION}|\bauth|\bapproval"),
    "documentation": pattern(r"document|attachment|\breport"),
    "prescription": pattern(r"prescription|\brx\b|\border\b"),
    "age": pattern(r"\bages?\b"),
    "body_part": pattern(r"\b(?:teeth|tooth)\b"),
    "place": pattern(r"\bplace\b|\bPOS\b|\bsetting"),
    "modifier": pattern(r"\bmod(?:ifier)?s?\b"),
    "cost": pattern(
        r"you (?:must\s)?pay|plan pays|co-?pay|coinsurance|\bfee\b|\brate\b|network|cost"
    ),
    "period": pattern(r"\bperiod\b|\blength\b|^per$|\binterval"),
    "limit": pattern(r"\b(?:max|limit|frequen|units?\b|quantity|qty|allowance|how often)"),
    "covered": pattern(r"^(?:covered|coverage|benefit|payable)(?:\??$| (?:under|over|for|\d))"),
}
_OF_THE_MEMBER = pattern(r"\b(?:you|enrollee|member|patient)s? (?:\w+\s)?(?:pay|cost)|co-?pay|your")
_MONEY_ALONE = pattern(rf"{MONEY}(?: (?:per|each|an?)\b.*)?")
_YES = pattern(r"(?:y|yes|x|✓|✔|required|req\.?|always)\W*$")
_NO = pattern(r"(?:n|no|none|not required)\W*$")
_NOTHING = pattern(r"(?:n/?a|all|any|all ages|none|no limit|\W*)$")
_BARE_AGES = pattern(
    rf"""(?:[<>≤≥]=?\s?|under |over |through |up to )?{NUMBER}(?:\s?(?:[-–—]|to)\s?{NUMBER}|\s?\+
    | and \w+)?(?: (?:years|yrs))?$"""
)
_FOR_SOME_AGES = pattern(r"(?:yes\W+)?(?:(?:under|over) )?ages? \d+(?:\+| and \w+)?(?: only)?\)?")
_BILLED_BY = pattern(r"per (?:quadrant|arch|tooth)(?: \([^()]*\))?$")
_WHICH_END = pattern(r"\b(min|max)")
_BARE_NUMBER = pattern(rf"(?:{NUMBER}(?: (?:units?|visits?))?|(?P<money>{MONEY}))$")
_BARE_PERIOD = pattern(rf"(?:{LENGTH}|(?:\w+\s)?(?:year|month|week|day)|lifetime)$")


def column_kind(header: str) -> str | None:
    return next((kind for kind, wanted in _COLUMNS.items() if wanted.search(header)), None)


def mark_header(sheet: Sheet) -> None:
    """ "Units per year" gives its period to the numbers below it."""
    if column_kind(sheet.text) in ("limit", "period"):
        sheet.mark_all("period", PERIOD)


def mark_cell(sheet: Sheet) -> bool:
    """Whether the header settles what the cell means."""
    header, text = sheet.segment.column, sheet.text
    kind = column_kind(header)
    if kind in ("prior_authorization", "documentation", "prescription"):
        if _YES.match(text) or (
            kind == "documentation" and not _NO.match(text) and not _NOTHING.match(text)
        ):
            return _whole(sheet, f"requires={kind}")
        if kind == "prior_authorization" and _FOR_SOME_AGES.fullmatch(text):
            return _whole(sheet, f"requires={kind}", *read_ages(text))
        if _NO.match(text):
            return kind != "prior_authorization" or _whole(sheet, f"does_not_require={kind}")
    if kind == "covered" and _NO.match(text):
        return _whole(sheet, "type=non_coverage")
    if _NOTHING.match(text) or _YES.match(text):
        return True
    if kind == "age" and _BARE_AGES.match(text):
        ends = [f"{end.lower()}_age" for end in _WHICH_END.findall(header)]
        return _whole(sheet, *(ends or read_ages(text)))
    if kind == "body_part" and _BILLED_BY.match(text):
        return True
    if kind in ("body_part", "place", "modifier") and not sheet.segment.has_verb:
        return _whole(sheet, kind) if stated_codes(kind, text) or kind != "modifier" else False
    if kind in ("limit", "period") and _BARE_PERIOD.match(text):
        return _whole(sheet, "period")
    if kind == "limit" and (number := _BARE_NUMBER.match(text)):
        return _whole(sheet, "max_amount" if number["money"] else "max_units")
    return False


def fits_its_cell(label: str, segment: Segment) -> bool:
    """False where the column settles that a cell means something else."""
    sheet = Sheet(segment)
    if segment.cell is None or not segment.own:
        return segment.kind != "column" or not label.startswith("type")
    if label == "max_amount" and _OF_THE_MEMBER.search(segment.column):
        return _MONEY_ALONE.fullmatch(segment.text) is None
    if label == "body_part" and segment.text.isdigit():
        return column_kind(segment.column) == "body_part"
    is_settled = segment.describes_code or mark_cell(sheet)
    return not is_settled or any(mark.label == label for mark in sheet.marks)


def _whole(sheet: Sheet, *labels: str) -> bool:
    for label in labels:
        sheet.mark(label, 0, len(sheet.text))
    return True
