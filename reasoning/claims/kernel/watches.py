"""Finds another line with a given service. A watch is a set of services with facets to split by."""

from . import kernel
from .buckets import add_entry, find_matches, newest_bucket
from .cells import has_modifier
from .dates import period_end
from .layout import NONE, Row, Scan
from .truth import NO, OTHER_MODIFIER, SPAN, YES, both

# Which side of a line to search.
BEFORE_DATE, BEFORE_LINE, LATER_ON_DATE, AFTER_LINE = range(4)


@kernel
def enter_watches(scan: Scan, line: int) -> None:
    code = scan.codes[scan.lines[line].code]
    for index in range(code.watch_start, code.watch_stop):
        watch = scan.watches[scan.entered[index]]
        is_plain = has_modifier(scan, watch.waiving_modifiers, line) == NO
        add_entry(scan, scan.entered[index] if is_plain else watch.waived_owner, watch.facets, line)


@kernel
def is_empty(scan: Scan, watch: int) -> bool:
    waived_owner = scan.watches[watch].waived_owner
    return newest_bucket(scan, watch) == NONE and newest_bucket(scan, waived_owner) == NONE


@kernel
def nearest(scan: Scan, bucket: Row, line: int, side: int) -> int:
    """Lines ask in their order, so each entry is passed only once."""
    lines = scan.lines
    while bucket.first != NONE and scan.entries[bucket.first].line < line:
        entry = scan.entries[bucket.first]
        if bucket.latest != NONE and lines[bucket.latest].day < lines[entry.line].day:
            bucket.latest_before = bucket.latest
        bucket.latest, bucket.first = entry.line, entry.next
    if side == BEFORE_LINE:
        return bucket.latest
    if side == BEFORE_DATE:
        same_date = bucket.latest != NONE and lines[bucket.latest].day == lines[line].day
        return bucket.latest_before if same_date else bucket.latest
    following = bucket.first
    if following != NONE and scan.entries[following].line == line:
        following = scan.entries[following].next
    if following == NONE:
        return NONE
    other = scan.entries[following].line
    return other if side == AFTER_LINE or lines[other].day <= lines[line].last_day else NONE


@kernel
def find_other(
    scan: Scan,
    watches: tuple[int, int],
    sides: tuple[int, int],
    line: int,
    rule: Row,
    within_period: bool,
) -> tuple[int, int]:
    """Whether a watched line lies behind this one or, unless the second side is NONE, ahead of it.

    Also returns the line that shows it best.
    """
    found, witness = NO, NONE
    for turn in range(1 if sides[1] == NONE else 2):
        watch = scan.watches[watches[turn]]
        for owner, certainty in ((watches[turn], YES), (watch.waived_owner, OTHER_MODIFIER)):
            for index in range(find_matches(scan, owner, watch.facets, line)):
                match = scan.matches[index]
                here = both(match.same, certainty)
                if match.bucket != NONE:
                    other = nearest(scan, scan.buckets[match.bucket], line, sides[turn])
                    if other == NONE:
                        continue
                    here = both(here, in_order(scan, line, other, sides[0], sides[1]))
                    here = both(here, in_period(scan, rule, line, other) if within_period else YES)
                    if here == NO:
                        continue
                    if here == YES:
                        return YES, other
                    witness = max(witness, other)
                found |= here
    return found, witness


@kernel
def in_order(scan: Scan, line: int, other: int, behind: int, ahead: int) -> int:
    """Their first days are in order. A span of days may leave it open."""
    latest = scan.lines[line].day - (1 if behind == BEFORE_DATE else 0)
    return YES if ahead == AFTER_LINE or scan.lines[other].last_day <= latest else SPAN


@kernel
def in_period(scan: Scan, rule: Row, line: int, other: int) -> int:
    first, second = scan.lines[min(line, other)], scan.lines[max(line, other)]
    if period_end(scan, rule, first.day) > max(first.last_day, second.last_day):
        return YES
    return SPAN if period_end(scan, rule, first.last_day) > second.day else NO
