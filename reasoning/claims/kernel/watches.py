"""Finds another line with a given service. A watch is a set of services with facets to split by."""

from . import kernel
from .buckets import add_entry, find_matches, newest_bucket
from .cells import has_modifier
from .dates import period_end
from .layout import EARLIER, EITHER, NONE, Row, Scan
from .truth import NO, OTHER_MODIFIER, SPAN, YES, both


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
def advance(scan: Scan, bucket: Row, line: int) -> None:
    """Passes the entries before the line. Lines ask in their order, so each is passed once."""
    lines = scan.lines
    while bucket.first != NONE and scan.entries[bucket.first].line < line:
        entry = scan.entries[bucket.first]
        if bucket.latest != NONE and lines[bucket.latest].day < lines[entry.line].day:
            bucket.latest_before, bucket.longest_before = bucket.latest, bucket.longest
        if bucket.longest == NONE or lines[bucket.longest].last_day <= lines[entry.line].last_day:
            bucket.longest = entry.line
        bucket.latest, bucket.first = entry.line, entry.next


@kernel
def candidates(scan: Scan, bucket: Row, line: int, ahead: bool) -> tuple[int, int, int, int]:
    """If any line of the bucket on that side is near enough, one of these is."""
    advance(scan, bucket, line)
    if not ahead:
        return bucket.latest, bucket.latest_before, bucket.longest, bucket.longest_before
    following = bucket.first
    if following != NONE and scan.entries[following].line == line:
        following = scan.entries[following].next
    return NONE if following == NONE else scan.entries[following].line, NONE, NONE, NONE


@kernel
def find_other(
    scan: Scan, behind: int, ahead: int, direction: int, line: int, rule: Row, within_period: bool
) -> tuple[int, int]:
    """Whether a line of one watch lies behind this one, or a line of the other ahead of it.

    Also returns the line that shows it best.
    """
    found, witness = NO, NONE
    for plain_owner, is_ahead in ((behind, False), (ahead, True)):
        watch = scan.watches[plain_owner]
        for owner, certainty in ((plain_owner, YES), (watch.waived_owner, OTHER_MODIFIER)):
            for index in range(find_matches(scan, owner, watch.facets, line)):
                match = scan.matches[index]
                if match.bucket == NONE:
                    found |= both(match.same, certainty)
                    continue
                for other in candidates(scan, scan.buckets[match.bucket], line, is_ahead):
                    if other == NONE:
                        continue
                    here = both(both(match.same, certainty), lies(scan, direction, line, other))
                    if here != NO and within_period:
                        here = both(here, in_period(scan, rule, line, other))
                    if here == YES:
                        return YES, other
                    if here != NO:
                        found, witness = found | here, max(witness, other)
    return found, witness


@kernel
def lies(scan: Scan, direction: int, line: int, other: int) -> int:
    """Whether the other line lies in that direction. A span of days may leave it open."""
    ours, theirs, gap = scan.lines[line], scan.lines[other], 1 if direction == EARLIER else 0
    if direction == EITHER or theirs.last_day + gap <= ours.day:
        return YES
    return SPAN if theirs.day + gap <= ours.last_day else NO


@kernel
def in_period(scan: Scan, rule: Row, line: int, other: int) -> int:
    first, second = scan.lines[min(line, other)], scan.lines[max(line, other)]
    if period_end(scan, rule, first.day) > max(first.last_day, second.last_day):
        return YES
    return SPAN if period_end(scan, rule, first.last_day) > second.day else NO
