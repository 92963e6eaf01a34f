"""Limits in visits, under which all the lines of one date use one, whatever their units."""

from . import kernel
from .layout import BOUNDLESS, UNIT, Row
from .truth import SPAN


@kernel
def most_visits(row: Row) -> int:
    """A service that spans several days may be a visit for each of its units."""
    return UNIT * max(1, min(row.last_day - row.day + 1, -(-row.units // UNIT)))


@kernel
def used_by_others(bucket: Row, row: Row) -> tuple[int, int, int]:
    """A count's least, most and wanted, without the visit that the line is or may be part of."""
    if bucket.visit_day != row.day:
        return bucket.least, bucket.most, bucket.wanted
    return (
        bucket.least - bucket.visit_least,
        bucket.most - (0 if row.last_day > row.day else bucket.visit_most),
        bucket.wanted - bucket.visit_wanted,
    )


@kernel
def room_in_units(row: Row, room: Row) -> None:
    """A visit that fits may have any number of units."""
    room.doubt |= SPAN if row.last_day > row.day else 0
    room.most = BOUNDLESS if room.most >= UNIT else 0
    room.least = BOUNDLESS if room.least >= most_visits(row) else 0


@kernel
def added_visits(bucket: Row, row: Row, least: int, wanted: int) -> tuple[int, int, int]:
    """What a line that may be allowed adds to a count's least, most and wanted."""
    if row.last_day > row.day:  # it may be part of any visit of those days
        return 0, most_visits(row), 0
    if bucket.visit_day != row.day:
        bucket.visit_day = row.day
        bucket.visit_least = bucket.visit_most = bucket.visit_wanted = 0
    least = UNIT - bucket.visit_least if least else 0
    wanted = UNIT - bucket.visit_wanted if wanted else 0
    most = UNIT - bucket.visit_most
    bucket.visit_least += least
    bucket.visit_wanted += wanted
    bucket.visit_most = UNIT
    return least, most, wanted
