"""Calendar arithmetic on day numbers. A month number counts from January of year 0."""

import numpy as np

from . import kernel
from .layout import FOREVER, NEVER, NONE, ROLLING_DAYS, ROLLING_MONTHS, Row, Scan

# Periods are counted up to a year's worth of days. Past that they are as good as endless.
_MOST_COUNTED, _ENDLESS = 400, 500_000
# The first day of each month. The kernel reads it as `scan.months`.
MONTH_STARTS = np.arange("0000-01", "10001-01", dtype="M8[M]").astype("M8[D]").astype(np.int64)


@kernel
def split_day(scan: Scan, day: int) -> tuple[int, int]:
    """The month number and the day of the month."""
    # 400 years have 4,800 months and 146,097 days, so this is at most one month too early.
    month = (day - scan.months[0] - 2) * 4800 // 146097
    month += 1 if scan.months[month + 1] <= day else 0
    return month, day - scan.months[month] + 1


@kernel
def day_in(scan: Scan, month: int, day_of_month: int) -> int:
    """Stops at the end of a shorter month."""
    if month + 1 >= len(scan.months):
        return NEVER
    return min(scan.months[month] + day_of_month, scan.months[month + 1]) - 1


@kernel
def period_end(scan: Scan, rule: Row, day: int) -> int:
    """The first day on which a line of this day no longer counts."""
    if rule.period == FOREVER:
        return NEVER
    if rule.period == ROLLING_DAYS:
        return day + rule.period_length
    month, day_of_month = split_day(scan, day)
    if rule.period == ROLLING_MONTHS:
        return day_in(scan, month + rule.period_length, day_of_month)
    opening = month if rule.period_stride == 1 else month - (month - rule.period_month) % 12
    if day < day_in(scan, opening, rule.period_day):
        opening -= 12
    return day_in(scan, opening + rule.period_length, rule.period_day)


@kernel
def periods_spanned(scan: Scan, rule: Row, line: Row) -> int:
    """How many times the rule's limit could be used up within the line's own dates."""
    periods, day = 1, line.day
    while day < line.last_day and periods < _MOST_COUNTED:
        day = period_end(scan, rule, day)
        periods += 1 if day <= line.last_day else 0
    return periods if periods < _MOST_COUNTED else _ENDLESS


@kernel
def age_on(scan: Scan, line: Row, on: int) -> int:
    """Completed years, or NONE where the birth date is unknown or after the service."""
    if line.born > line.day:
        return NONE
    month, day = split_day(scan, on)
    birth_month, birthday = split_day(scan, line.born)
    return (month - birth_month - (1 if day < birthday else 0)) // 12
