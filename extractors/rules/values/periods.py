"""Periods: `per calendar year`, `in any 36-month period`, `on the same day`."""

import re
from decimal import Decimal

from ..wording import any_of, pattern
from .numbers import NUMBER, read_number

PLAN_YEAR_KIND = any_of(
    "benefit plan contract fiscal policy coverage program enrollment membership waiver "
    "certification service school"
)
_KIND = rf"(?:calendar|(?:(?:state|federal|individual\w*|service)\s)*{PLAN_YEAR_KIND})"
_ROLLING = r"(?:(?:consecutive|rolling|continuous|successive|full)[-\s])"
_UNIT = r"(?:day|week|month|year|yr|mo)s?\b"
LENGTH = rf"""
    {_ROLLING}?{NUMBER}[-\s]?{_ROLLING}?(?:{_KIND}[-\s])?(?:{_UNIT}|(?<=24.)hours?\b)
    (?:[-\s](?:rolling\s)?(?:period|span|interval|window|time\s?frame)s?)?"""
_ONE_UNIT = rf"""
    (?:{_ROLLING}?(?:{_KIND}[-\s])?(?:day|week|month|year|yr)\b(?:\speriod)?
    |(?:benefit|plan|coverage|contract) period|(?:calendar\s)?quarter\b|dates? of service|DOS\b
    |(?-i:S?FY|CY)\b)"""
_ENCOUNTER = r"""
    (?:(?:patient|office|operative|treatment|surgical|dental)\s)?
    (?:visit|encounter|appointment|session)"""
SAME_DAY = rf"""
    (?:(?:on|at|during|in|for)\s)?(?:(?:the|a|that) (?:same|single)|(?<=on\s)(?:one|that)
    |(?<=in\s)one|(?<=at\s)(?:one|that))
    \s(?:(?:calendar\s)?(?:day|date)(?: of service)?|service date|DOS|{_ENCOUNTER})\b
    |\bsame[-\s](?:day|date(?: of service)?)\b|\bon the (?:day|date)(?= of (?!service))"""
_LIFETIME = r"""
    (?:(?:per|in|during|for|over)\s(?:(?:a|the|their|his or her|your|each)\s)?(?:\w+'s\s)?|/\s?)?
    \b(?:life-?\s?time\b|(?<='s\s)life\b)|\bfor life\b"""
_RECENT = r"(?:past|last|previous|preceding|prior|first|next|following|same|initial)"
_ADVERBS = {
    "daily": (1, "day"), "weekly": (1, "week"), "monthly": (1, "month"),
    "quarterly": (3, "month"), "semiannual": (6, "month"), "annual": (1, "year"),
    "yearly": (1, "year"), "biennial": (2, "year"),
}  # fmt: skip

PERIOD = pattern(
    rf"""
    {SAME_DAY}|{_LIFETIME}
    |(?:\b(?:per|every|each|in|within|during|over|for|(?:in\s)?(?:less|sooner|earlier) than)\s|/\s?)
        (?:(?:a|an|any|each|every|the)\s)?(?:{_RECENT}\s|period of\s|single\s)?{LENGTH}
    |(?:\b(?:per|every(?: other)?|each|a|(?:in|within|during|for) (?:a|any|each|the (?:same|first
    |past|last|previous)))\s|/\s?)
        (?:(?:single|given)\s)?{_ONE_UNIT}
    |\bat (?:{LENGTH}(?<=intervals)|intervals of (?:(?:not? less than|at least)\s)?{LENGTH})
    |\b(?:daily|weekly|monthly|quarterly|yearly|(?:semi-?)?annual(?:ly)?|biennial(?:ly)?)\b
    """
)
_SAME_DAY = pattern(rf"{SAME_DAY}|\bdates?\b|\bDOS\b|{_ENCOUNTER}|24\)?.hours?|same time|same.day")
# A medically unlikely edit is a limit for one date.
_ONE_DAY = pattern(r"\b(?:MUEs?|medically unlikely|nights?|sitting|(?:on|those) days)\b")
_EVER = pattern(r"life|\bever\b|any time|did not|one-time|history|previously$")
_ABBREVIATIONS = {
    r"\bcy\b": "calendar year", r"\bs?fy\b": "fiscal year", r"\byr(s?)\b": r"year\1",
    r"\bmo(s?)\b": r"month\1", r"\bwk(s?)\b": r"week\1", r"(?<=\d)\s?d\b": " days",
    r"\b(?:the same|that) month": "calendar month", "calender": "calendar",
}  # fmt: skip
_NAMED_UNIT = pattern(r"(?<![a-z])(day|week|month|year|quarter|period)s?\b")
_PLAN_YEAR = pattern(rf"{PLAN_YEAR_KIND}[-\s](?:year|period)")
# These say when care is at hand, and cap nothing.
ALL_HOURS = pattern(
    r"""(?:twenty-four \()?24\)?[\s-]hours? (?:a|per) day
    |(?:seven|7) (?:\(7\)\s)?days (?:a|per) week"""
)
_DAYS = {"day": 1, "week": 7, "month": 30.4, "year": 365, "lifetime": 36_500}


def days_in(period: tuple[int, str]) -> float:
    """Roughly, to compare periods."""
    amount, unit = period
    return amount * _DAYS[unit.rpartition("_")[2]]


def read_period(text: str) -> tuple[int, str] | None:
    """The length and the unit, as the rule format names it."""
    text = text.lower()
    for short, spelled_out in _ABBREVIATIONS.items():
        text = re.sub(short, spelled_out, text)
    named = _NAMED_UNIT.search(re.sub(r"period(?= of)", "length", text))
    if _EVER.search(text) and not (named and read_number(text)):
        return 1, "lifetime"
    is_one_day = _SAME_DAY.search(text) and (not named or re.search(r"24\)?.hour", text))
    if is_one_day or _ONE_DAY.search(text):
        return 1, "day"
    if not named:
        squeezed = text.replace("-", "")
        return next((period for word, period in _ADVERBS.items() if word in squeezed), None)
    if named[0].endswith("s") and read_number(text) is None:
        return None
    count = read_number(text[: named.start()].replace("first", ""))
    amount, unit = 2 if "every other" in text else count or 1, named[1]
    if isinstance(amount, Decimal):
        months = amount * 12
        return (int(months), "month") if unit == "year" and months == int(months) else None
    if _PLAN_YEAR.search(text):
        # A "12-month plan year" is one year long.
        return amount if unit in ("year", "period") else 1, "plan_year"
    if unit == "quarter":
        # Calendar quarters are not three calendar months counted back from any month.
        return None if "calendar" in text else (3 * amount, "month")
    if "calendar" in text and unit in ("month", "year"):
        return amount, f"calendar_{unit}"
    return None if unit == "period" else (amount, unit)
