"""Dates, and days of the year. Digits are read month first, as US policies write them."""

import re
from datetime import date

from ..wording import pattern

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = r"""\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    |sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"""
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
DAY_OF_YEAR = rf"(?:{_MONTH}\s{_DAY}|\b{_DAY}\s{_MONTH}|\b\d{{1,2}}/\d{{1,2}}\b)"
DATE = rf"(?:{DAY_OF_YEAR}(?:,?\s|/)\d{{4}}\b|\b\d{{4}}-\d\d-\d\d\b)"

_DAY_OF_YEAR, _DATE, _MONTH_NAME = pattern(DAY_OF_YEAR), pattern(DATE), pattern(_MONTH)
_NOT_A_LEAP_YEAR = 2001


def _date(year: int, text: str) -> date | None:
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if name := _MONTH_NAME.search(text):
        numbers.insert(0, _MONTHS.index(name[0][:3].lower()) + 1)
    try:
        return date(year, *numbers[:2])
    except ValueError:
        return None


def read_dates(text: str) -> list[date]:
    found = []
    for match in _DATE.finditer(text):
        before, year, after = re.split(r"(\d{4})", match[0])
        found.append(_date(int(year), before + after))
    return list(filter(None, found))


def read_day_of_year(text: str) -> str | None:
    """The first day that the text names, as MM-DD."""
    match = _DAY_OF_YEAR.search(text)
    day = _date(_NOT_A_LEAP_YEAR, match[0]) if match else None
    return f"{day:%m-%d}" if day else None
