"""Reads the value of a mention that names no term."""

from decimal import Decimal
from typing import Any

from ....kg.schema import schema
from ..wording import pattern
from .ages import read_ages
from .dates import read_dates, read_day_of_year
from .numbers import ORDINAL, read_number
from .periods import read_period

# "Covered every 24 months" and "no replacement within five years" allow one without saying so.
_IMPLIES_ONE = pattern(r"^(?:every|each|per|within|in|for|after|until|less|at least|re[a-z]+)\b")
_ORDINAL = pattern(ORDINAL)
_REFUSAL = pattern(r"\b(?:not|no|denied|excluded|cannot)\b")


def read_value(label: str, words: str, sentence: str = "") -> Any:
    """None if the words hold no such value. A period is a length and a unit."""
    condition, _, choice = label.partition("=")
    if choice:
        return choice
    match condition:
        case "period":
            return read_period(words)
        case "min_age" | "max_age":
            return read_ages(words).get(condition)
        case "max_units":
            return _read_count(words, bool(_REFUSAL.search(sentence)))
        case "min_units":
            return _read_count(words, True)
        case "period_start":
            return read_day_of_year(words)
    match schema().conditions[condition].value_type:
        case "date":
            dates = read_dates(words) or [None]
            return dates[-1 if condition == "effective_to" else 0]
        case "boolean":
            return True
        case "string":
            return " ".join(words.lower().split())
    return read_number(words)


def _read_count(words: str, ordinal_is_beyond: bool) -> int | Decimal:
    number = None if _IMPLIES_ONE.match(words) else read_number(words)
    if number is None:
        return 1
    return number - 1 if number > 1 and ordinal_is_beyond and _ORDINAL.search(words) else number
