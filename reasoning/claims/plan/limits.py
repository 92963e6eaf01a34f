"""A rule's period, ages and limits as numbers, and which cap is the special one of two."""

from fractions import Fraction
from typing import NamedTuple

from ..kernel import layout
from ..kernel.layout import MONEY_CAP, NEVER, NONE, UNIT
from ..kernel.truth import NO, UNCHECKED_RULE, YES
from .readiness import Reading

# The kind of period, and the days or months in one of its units.
_PERIOD_UNITS = {
    "day": (layout.ROLLING_DAYS, 1),
    "week": (layout.ROLLING_DAYS, 7),
    "month": (layout.ROLLING_MONTHS, 1),
    "year": (layout.ROLLING_MONTHS, 12),
    "calendar_month": (layout.FIXED_MONTHS, 1),
    "calendar_year": (layout.FIXED_MONTHS, 12),
    "plan_year": (layout.FIXED_MONTHS, 12),
}
# Longer than the calendar, in days or in months, and small enough for the kernel's integers.
_LONGEST_PERIOD = 4_000_000
_HIGHEST_LIMIT = layout.BOUNDLESS - 1


class Period(NamedTuple):
    kind: int = layout.FOREVER
    length: int = 0
    stride: int = 1
    month: int = 0
    day: int = 1


def period_of(reading: Reading, plan_year_start: str | None) -> Period:
    rule = reading.rule
    unit = rule.get("period_unit", "day" if rule.type == "mutual_exclusion" else "lifetime")
    if unit not in _PERIOD_UNITS:
        return Period()
    kind, size = _PERIOD_UNITS[unit]
    length = min(size * int(rule.get("period_amount", 1)), _LONGEST_PERIOD)
    if kind != layout.FIXED_MONTHS:
        return Period(kind, length)
    start = (rule.get("period_start") or plan_year_start) if unit == "plan_year" else None
    month, day = map(int, (start or "01-01").split("-"))
    return Period(kind, length, size, month - 1, day)


def ages_of(reading: Reading) -> tuple[int, int]:
    low, high = reading.rule.get("min_age", 0), reading.rule.get("max_age", NEVER)
    return min(int(low), NEVER), min(int(high), NEVER)


def limit_of(reading: Reading, condition: str) -> int:
    """In cents, or thousandths of a unit or visit; NONE where it is not stated or not known."""
    value = reading.rule.get(condition)
    if value is None or (condition != "max_amount" and not reading.can_count_units):
        return NONE
    scale = 100 if condition == "max_amount" else UNIT
    if condition != "max_amount" and (items := reading.rule.get("items_per_unit")):
        scale /= Fraction(items)
        value = Fraction(value)
    if condition != "max_amount" and reading.counts_visits:
        value = int(value)
    return min(int(value * scale), _HIGHEST_LIMIT)


def cap_condition(kind: int) -> str:
    return "max_amount" if kind == MONEY_CAP else "max_units"


def is_special(cap: Reading, other: Reading, kind: int, plan_year_start: str | None) -> int:
    """Whether `cap` replaces `other` on the lines that it takes in, as a truth.

    No two caps replace each other, which would leave a line with neither.
    """
    if cap.rule.id in other.rule.values("overrides"):
        return NO
    if _is_for_a_group(cap) and not _is_for_a_group(other):
        return NO if _allows_more_to_fewer(other, cap, kind, plan_year_start) == YES else YES
    return _allows_more_to_fewer(cap, other, kind, plan_year_start)


def _is_for_a_group(cap: Reading) -> bool:
    return any(map(cap.states, ("risk_category", "program", "diagnosis")))


def _allows_more_to_fewer(
    cap: Reading, other: Reading, kind: int, plan_year_start: str | None
) -> int:
    (low, high), (other_low, other_high) = ages = ages_of(cap), ages_of(other)
    ages_unread = "min_age" in cap.gaps or "max_age" in cap.gaps
    if not (other_low <= low and high <= other_high and ages[0] != ages[1]) and not ages_unread:
        return NO
    if period_of(cap, plan_year_start) != period_of(other, plan_year_start):
        return NO
    if set(cap.rule.values("per")) != set(other.rule.values("per")):
        return NO
    if kind != MONEY_CAP and cap.counts_visits != other.counts_visits:
        return NO
    limit, other_limit = (limit_of(each, cap_condition(kind)) for each in (cap, other))
    if limit == NONE:
        return UNCHECKED_RULE
    return YES if limit > other_limit != NONE else NO
