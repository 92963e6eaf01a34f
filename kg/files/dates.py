"""Dates as people and spreadsheets spell them."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any

_LONGEST = 40
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def readings(text: str) -> set[date]:
    """The days that a text can mean: two for 01/02/2026, and none if a part is missing."""
    with suppress(ValueError):
        return {datetime.fromisoformat(text).date()}
    if len(text) > _LONGEST or len(re.findall(r"\d+", text)) < 2:
        return set()
    from dateutil.parser import parse

    orders: list[dict[str, Any]] = [{}]
    # Nobody writes the year, then the day, then the month.
    orders += [] if text[:4].isdigit() else [{"dayfirst": True}]
    orders += [] if re.search(r"\d{4}", text) else [{"yearfirst": True}]
    found = set()
    for order in orders:
        with suppress(ValueError, ArithmeticError):
            # The parser fills a missing part in from the default, so two defaults show it up.
            one, other = (parse(text, default=day, ignoretz=True, **order) for day in _DEFAULTS)
            found |= {one.date()} if one == other else set()
    return found
