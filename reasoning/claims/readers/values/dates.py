"""Dates in every usual spelling. The time of day and its zone are ignored."""

import re
from datetime import date, timedelta

from .cell import Readings, Unreadable

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_TIME = re.compile(
    r"(t|[ ,:]+|\sat\s)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*([a-z]{1,4})?\s*"
    r"([+-]\d\d(:?\d\d)?)?$"
)
_WEEKDAY_OR_ORDINAL = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b")
_PARTS = re.compile(r"[\s,]*(\d+|[a-z]+)[\s,./-]*(\d+|[a-z]+)[\s,./-]*(\d+)\.?", re.ASCII)
_NUMBERS = re.compile(r"(\d{1,4}) ?([ ./-]) ?(\d{1,2}) ?\2 ?(\d{1,4})\.?", re.ASCII)
_DIGITS = re.compile(r"(\d+)([.,]\d+)?", re.ASCII)
_EXCEL_EPOCH = date(1899, 12, 30)
_LONGEST = 64


def parse_date(text: str, *, latest: date, earliest_serial: int) -> date | Readings:
    """A two-digit year is the last one up to `latest`.

    A number from `earliest_serial` on is a spreadsheet's count of days.
    """
    if len(text) == 10 and text[4] == text[7] == "-":
        try:
            return date.fromisoformat(text)
        except ValueError:
            pass
    found = _read(text.lower(), latest, earliest_serial) if len(text) <= _LONGEST else None
    if not found:
        raise Unreadable("is not a date. Write it as YYYY-MM-DD")
    return found


def _read(text: str, latest: date, earliest_serial: int) -> date | Readings | None:
    text = _WEEKDAY_OR_ORDINAL.sub("", _TIME.sub("", " ".join(text.split()))).strip(" ,.")
    if digits := _DIGITS.fullmatch(text):
        return _read_digits(digits[1], latest, earliest_serial)
    if numbers := _NUMBERS.fullmatch(text):
        first, separator, second, third = numbers.groups()
        if len(first) == 4:
            return _date(first, second, third, latest)
        return _by_order(first, second, third, latest, may_lead_with_year=separator == "-")
    if parts := _PARTS.fullmatch(text):
        first, second, third = parts.groups()
        if first in _MONTH_NUMBERS and second.isdigit() and not text.endswith(second + third):
            return _date(third, _MONTH_NUMBERS[first], second, latest)
        if second in _MONTH_NUMBERS and first.isdigit():
            year, day = (first, third) if len(first) == 4 else (third, first)
            return _date(year, _MONTH_NUMBERS[second], day, latest)
    return None


def _read_digits(digits: str, latest: date, earliest_serial: int) -> date | Readings | None:
    if len(digits) in (4, 5):
        serial = int(digits)
        return _EXCEL_EPOCH + timedelta(serial) if serial >= earliest_serial else None
    if len(digits) in (8, 12, 14) and digits.startswith(("19", "20", "9999")):
        year_first = _date(digits[:4], digits[4:6], digits[6:8], latest)
        if year_first or len(digits) > 8:
            return year_first
    if len(digits) in (7, 8) and digits[-4:-2] in ("19", "20"):
        digits = digits.zfill(8)
        return _by_order(digits[:2], digits[2:4], digits[4:], latest, may_lead_with_year=False)
    return None


def _by_order(
    first: str, second: str, third: str, latest: date, *, may_lead_with_year: bool
) -> Readings:
    dates = {
        "month-first": _date(third, first, second, latest),
        "day-first": _date(third, second, first, latest),
    }
    if may_lead_with_year and len(second) == len(third) == 2:
        dates["year-first"] = _date(first, second, third, latest)
    return Readings({order: found for order, found in dates.items() if found})


def _date(year: str, month: str | int, day: str, latest: date) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    full_year = int(year)
    if len(year) == 2:
        full_year = latest.year - (latest.year - full_year) % 100
        if (full_year, int(month), int(day)) > (latest.year, latest.month, latest.day):
            full_year -= 100
    try:
        return date(full_year, int(month), int(day))
    except ValueError:
        return None
