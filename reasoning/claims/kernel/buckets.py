"""Groups a member's lines by owner and facets, so that no line is compared with all others.

Nothing is cleared between members: a reference to a bucket holds only if the bucket points back.
"""

from . import kernel
from .layout import DAWN, FACET_COUNT, LAST_BIT, MOST_COMPARED, NONE, Row, Scan
from .truth import NO, TOOTH, YES, doubted

_VALUE_BITS = (1 << 63) - 1


@kernel
def unknown_facets(scan: Scan, facets: int, line: int) -> int:
    """As a doubt."""
    doubt = 0
    if facets:
        for facet in range(FACET_COUNT):
            if facets >> facet & 1 and scan.facets[facet, line] < 0:
                doubt |= TOOTH << facet
    return doubt


@kernel
def may_be_equal(first: int, second: int) -> bool:
    low, high = min(first, second), max(first, second)
    if low >= 0:
        return low == high
    if high < 0:
        return low & high & _VALUE_BITS != 0
    return low >> min(high, LAST_BIT) & 1 != 0


@kernel
def same_facets(scan: Scan, facets: int, line: int, other: int) -> int:
    doubt = 0
    for facet in range(FACET_COUNT):
        if facets >> facet & 1:
            ours, theirs = scan.facets[facet, line], scan.facets[facet, other]
            if not may_be_equal(ours, theirs):
                return NO
            if ours < 0 or theirs < 0:
                doubt |= TOOTH << facet
    return doubted(doubt)


@kernel
def newest_bucket(scan: Scan, owner: int) -> int:
    bucket = scan.newest[owner]
    in_use = bucket < scan.state[0].buckets and scan.buckets[bucket].owner == owner
    return bucket if in_use else NONE


@kernel
def probe(scan: Scan, owner: int, facets: int, line: int) -> tuple[int, int]:
    """The bucket with exactly the line's facets, or NONE, and its slot in the hash table."""
    mixed = owner
    for facet in range(FACET_COUNT):
        if facets >> facet & 1:
            mixed = (mixed * 1_000_003 + scan.facets[facet, line] % 999_999_937) & 0x7FFFFFFF
    mask = len(scan.slots) - 1
    slot = (mixed * 2_654_435_761 >> 24) & mask
    while True:
        index = scan.slots[slot]
        if index >= scan.state[0].buckets or scan.buckets[index].slot != slot:
            return NONE, slot
        bucket = scan.buckets[index]
        equal = bucket.owner == owner
        for facet in range(FACET_COUNT):
            if facets >> facet & 1 and scan.facets[facet, line] != scan.facets[facet, bucket.line]:
                equal = False
        if equal:
            return index, slot
        slot = (slot + 1) & mask


@kernel
def find_matches(scan: Scan, owner: int, facets: int, line: int) -> int:
    """Fills `matches` with the buckets that the line is or may be in, and says how many."""
    newest = newest_bucket(scan, owner)
    if newest == NONE:
        return 0
    if facets:
        return find_split_matches(scan, owner, facets, line)
    scan.matches[0].bucket, scan.matches[0].same = newest, YES
    return 1


@kernel
def find_split_matches(scan: Scan, owner: int, facets: int, line: int) -> int:
    """A match with no bucket stands for all those past MOST_COMPARED."""
    found = 0
    unknown = unknown_facets(scan, facets, line)
    if not unknown:
        own, _ = probe(scan, owner, facets, line)
        if own != NONE:
            scan.matches[0].bucket, scan.matches[0].same = own, YES
            found = 1
    index, compared = scan.newest[owner], 0
    while index != NONE:
        bucket, match = scan.buckets[index], scan.matches[found]
        if compared == MOST_COMPARED:
            match.bucket, match.same = NONE, unknown | unknown_facets(scan, facets, bucket.line)
            return found + 1
        if unknown or bucket.vague:
            match.bucket, match.same = index, same_facets(scan, facets, line, bucket.line)
            found += 1 if match.same != NO else 0
        index = bucket.older if unknown else bucket.older_vague
        compared += 1
    return found


@kernel
def add_entry(scan: Scan, owner: int, facets: int, line: int) -> int:
    """Appends the line to its bucket, and returns the bucket."""
    state, newest = scan.state[0], newest_bucket(scan, owner)
    index, slot = probe(scan, owner, facets, line) if facets else (newest, NONE)
    if index == NONE:
        index = state.buckets
        state.buckets += 1
        scan.newest[owner] = index
        if facets:
            scan.slots[slot] = index
        bucket = scan.buckets[index]
        bucket.owner, bucket.line, bucket.slot = owner, line, slot
        bucket.vague = unknown_facets(scan, facets, line) != 0
        bucket.older = bucket.older_vague = newest
        if newest != NONE and not scan.buckets[newest].vague:
            bucket.older_vague = scan.buckets[newest].older_vague
        empty(bucket)
    bucket, entry = scan.buckets[index], scan.entries[state.entries]
    entry.line, entry.previous, entry.next = line, bucket.last, NONE
    if bucket.live:
        scan.entries[bucket.last].next = state.entries
    else:
        bucket.first = state.entries
    bucket.last = state.entries
    bucket.live += 1
    state.entries += 1
    return index


@kernel
def empty(bucket: Row) -> None:
    bucket.first = bucket.last = NONE
    bucket.latest = bucket.longest = bucket.latest_before = bucket.longest_before = NONE
    bucket.live = bucket.least = bucket.most = bucket.wanted = bucket.doubt = bucket.doubtful = 0
    bucket.freed_on, bucket.visit_day, bucket.lingering = DAWN, DAWN, 0
