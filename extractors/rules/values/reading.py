"""Reads the value of a mention that names no term."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from ....kg.schema import schema
from ..wording import pattern
from .ages import read_ages
from .dates import DATE, read_dates, read_day_of_year
from .numbers import ORDINAL, read_number
from .periods import read_period

# "Covered every 24 months" and "no replacement within five years" allow one without saying so.
_IMPLIES_ONE = pattern(
    r"^(?:every|each|per|within|in|for|after|until|(?:not? )?(?:less|sooner)|at|re[a-z]+)\b"
)
_ORDINAL = pattern(ORDINAL)
_AFTER = pattern(r"\b(?:after|past|beyond)\s(?:the\s)?$")
_OPENS_AN_AGE = pattern(
    r"""\b(?:under|over|below|through|until|from|up to|(?:not (?:yet\s)?)?(?:reached|attained)
    |not yet)
    \s(?:the\s)?$|\buntil (?:\w+\s){1,3}$"""
)
_EXCEPT = pattern(r"\b(?:except(?! that)|unless|other than)\b(?:\s(?!or\b)[\w']+){0,7}\s$")
_ENDS_AT = pattern(r"(?<!not\s)\b(?:end|stop|terminate|cease)s? (?:when|once|on)\b[^,]*$")
_ARRIVES = pattern(r"\b(?:turn|reach|attain|birthday)")
_DATE = pattern(DATE)
_EXCLUSIVE_DATE = pattern(r"(?<!on or )(?<!on and )\b(?:before|prior to|(?P<after>after))\s$")
_REFUSAL = pattern(r"\b(?:not|no|denied|excluded|cannot)\b")


def read_value(label: str, words: str, before: str = "", after: str = "") -> Any:
    """None if the words hold no such value. `before` and `after` are the rest of their sentence."""
    condition, _, choice = label.partition("=")
    if choice:
        return choice
    match condition:
        case "period":
            return read_period(words)
        case "min_age" | "max_age":
            return read_age_bounds(condition, words, before).get(condition)
        case "max_units" | "min_units":
            is_refused = condition == "min_units" or _REFUSAL.search(before + words + after)
            return _read_count(words, bool(is_refused) and not _AFTER.search(before))
        case "period_start":
            return read_day_of_year(words)
    match schema().conditions[condition].value_type:
        case "date":
            return _read_date(condition, words, before)
        case "boolean":
            return True
        case "string":
            return " ".join(words.lower().split())
    return read_number(words)


def read_age_bounds(label: str, words: str, before: str) -> dict[str, int]:
    """The words are surer than the label about which end of a range they give."""
    opening = _OPENS_AN_AGE.search(before)
    ages = read_ages((opening[0] if opening else "") + words)
    if len(set(ages.values())) == 1 and _ENDS_AT.search(before) and _ARRIVES.search(words):
        return {"max_age": max(ages.values()) - 1}
    if len(set(ages.values())) < len(ages) and label in ages:
        return {label: ages[label] - (label == "max_age" and "birthday" in words)}
    if len(ages) == 1 and _EXCEPT.search(before):
        # "Not covered except under 21" is for those from 21 on.
        ((bound, age),) = ages.items()
        return {"min_age": age + 1} if bound == "max_age" else {"max_age": age - 1}
    return ages


def _read_date(condition: str, words: str, before: str) -> date | None:
    dates = read_dates(words)
    if len(dates) != 1:
        return dates[-1 if condition == "effective_to" else 0] if dates else None
    opening = before + _DATE.split(words)[0]
    bound = _EXCLUSIVE_DATE.search(opening)
    return dates[0] + timedelta(days=(1 if bound["after"] else -1) if bound else 0)


def _read_count(words: str, ordinal_is_beyond: bool) -> int | Decimal:
    number = None if _IMPLIES_ONE.match(words) else read_number(words)
    if number is None:
        return 1
    return number - 1 if number > 1 and ordinal_is_beyond and _ORDINAL.search(words) else number
