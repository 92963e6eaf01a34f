"""Running totals of what each limit has allowed within its period.

Unknowns make a total a range. Its least decides violations, and its most decides reviews.
"""

from . import kernel
from .buckets import add_entry, find_matches, unknown_facets
from .dates import period_end, periods_spanned
from .findings import cite
from .layout import BOUNDLESS, DAWN, LAST_BIT, MOST_CITED, NEVER, NONE, SITE_FACETS, Row, Scan
from .truth import PROVIDER, RENDERING_PROVIDER, SPAN, SURFACE, YES, doubt_of
from .visits import added_visits, room_in_units, used_by_others

# The next payable date is sought among at most this many lines.
_LONGEST_WAIT = 512


@kernel
def drop_expired(scan: Scan, bucket: Row, day: int) -> None:
    while bucket.live and scan.entries[bucket.first].ends <= day:
        entry = scan.entries[bucket.first]
        bucket.first, bucket.freed_on = entry.next, max(bucket.freed_on, entry.last_end)
        bucket.lingering += entry.most if entry.last_end > day else 0
        bucket.live -= 1
        bucket.least -= entry.least
        bucket.most -= entry.most
        bucket.wanted -= entry.wanted
        bucket.doubtful -= 1 if entry.doubt else 0
    if bucket.freed_on <= day:
        bucket.lingering = 0
    if not bucket.doubtful:
        bucket.doubt = 0


@kernel
def possible_sites(scan: Scan, facets: int, line: int) -> int:
    """Over how many separate counts the line's units may be spread."""
    sites = 1
    for facet in range(SITE_FACETS):
        value = scan.facets[facet, line] if facets >> facet & 1 else 0
        if value < 0:
            options = 0
            for bit in range(LAST_BIT + 1):
                options += value >> bit & 1
            sites *= options
    return sites


@kernel
def listed_teeth(scan: Scan, rule: Row, line: int) -> int:
    return int(scan.lines[line].teeth) if rule.facets & 1 else 1


@kernel
def measure_room(scan: Scan, step: Row, rule: Row, line: int, room: Row) -> None:
    """Sets the least and the most that the limit has left for the line."""
    unknown = unknown_facets(scan, rule.facets, line)
    # A provider or surface that is not known may be a new one, with nothing used.
    may_be_new = unknown & (SURFACE | PROVIDER | RENDERING_PROVIDER)
    taken = fullest = vague = 0
    row, freed_on, first_end = scan.lines[line], DAWN, NEVER
    room.used, room.doubt, room.bucket = 0, unknown, NONE
    for index in range(find_matches(scan, step.owner, rule.facets, line)):
        match = scan.matches[index]
        if match.bucket == NONE:
            vague, freed_on = vague + step.limit, NEVER
            room.doubt |= match.same
            continue
        bucket = scan.buckets[match.bucket]
        drop_expired(scan, bucket, row.day)
        freed_on, vague = max(freed_on, bucket.freed_on), vague + bucket.lingering
        room.doubt |= SPAN if bucket.lingering else 0
        if not bucket.live:
            continue
        room.doubt |= doubt_of(match.same) | bucket.doubt
        least, most, _ = used_by_others(bucket, row)
        if bucket.vague:
            vague += most
            continue
        first_end = min(first_end, scan.entries[bucket.first].ends)
        fullest = max(fullest, most)
        if not may_be_new:
            taken += min(least, step.limit)
            room.used += least
        if match.same == YES:
            room.bucket = match.bucket
    if room.bucket != NONE:
        # A line that this limit may have cut short was cut only if the limit was full. It is
        # still full if nothing has expired that counted back then.
        own = scan.buckets[room.bucket]
        if scan.lines[scan.entries[own.first].line].day >= freed_on:
            taken = max(taken, min(used_by_others(own, row)[2], step.limit))
            room.used = max(room.used, taken)
    sites = possible_sites(scan, rule.facets, line) if unknown else 1
    periods = 1 if rule.per_line else periods_spanned(scan, rule, row)
    if periods > 1 or first_end <= row.last_day:  # the units may have come after room was freed
        taken, room.used, room.doubt = 0, 0, room.doubt | SPAN
    room.most = min(sites * step.limit, BOUNDLESS) * periods - taken
    room.least = max(0, step.limit - fullest - vague) * listed_teeth(scan, rule, line)
    if step.in_visits:
        room_in_units(row, room)


@kernel
def book(
    scan: Scan, step: Row, rule: Row, line: int, least: int, most: int, wanted: int, doubt: int
) -> None:
    """`wanted` is the least that the line would have been allowed without this limit."""
    bucket = scan.buckets[add_entry(scan, step.owner, rule.facets, line)]
    entry = scan.entries[bucket.last]
    row = scan.lines[line]
    if step.in_visits:
        least, most, wanted = added_visits(bucket, row, least, wanted)
        doubt |= SPAN if row.last_day > row.day else 0
    entry.ends = entry.last_end = period_end(scan, rule, row.day)
    if row.last_day > row.day:
        entry.last_end = period_end(scan, rule, row.last_day)
    if entry.ends <= row.last_day:  # none of it need fall in this period
        least, wanted, doubt = 0, 0, doubt | SPAN
    entry.least, entry.wanted, entry.doubt = least, wanted, doubt
    # So that no sum overflows.
    entry.most = most if step.in_visits else min(most, max(least, step.limit))
    bucket.least += entry.least
    bucket.most += entry.most
    bucket.wanted += wanted
    bucket.doubt |= doubt
    bucket.doubtful += 1 if doubt else 0


@kernel
def next_room(scan: Scan, bucket: Row, limit: int, quantity: int) -> int:
    """The first day on which enough has expired for the quantity to fit, or NEVER."""
    if quantity > limit:
        return NEVER
    last_end = scan.entries[bucket.last].ends
    used, index = bucket.most, bucket.first
    for _ in range(_LONGEST_WAIT):
        entry = scan.entries[index]
        used -= entry.most
        if used + quantity <= limit or entry.ends == last_end:
            return entry.ends
        index = entry.next
    return NEVER


@kernel
def cite_counted(scan: Scan, step: Row, rule: Row, finding: Row) -> None:
    """Names the latest lines that count against the limit, or for a review, that may."""
    for index in range(find_matches(scan, step.owner, rule.facets, finding.line)):
        if scan.matches[index].bucket == NONE:
            continue
        bucket = scan.buckets[scan.matches[index].bucket]
        if bucket.vague and not finding.doubt:
            continue
        finding.causes += bucket.live
        entry = bucket.last
        for _ in range(min(bucket.live, MOST_CITED)):
            if finding.doubt or scan.entries[entry].wanted:
                cite(scan, finding, scan.entries[entry].line)
            else:
                finding.causes -= 1
            entry = scan.entries[entry].previous
