"""The arrays that the kernel reads and writes. A `start` and `stop` bound rows of another array."""

from datetime import date
from typing import Annotated, Any, NamedTuple

import numpy as np

# One row of an array below, with its fields as attributes.
Row = Any
# An array of such rows.
Rows = Any

NONE = -1
AGE = -2
# Days count from 1970. These lie outside every date.
DAWN = -(2**30)
NEVER = 2**30
EPOCH = date(1970, 1, 1)
LAST_DAY = (date.max - EPOCH).days
# Units are whole thousandths and money is whole cents, so that sums are exact.
UNIT = 1000
BOUNDLESS = 10**13
# A finding names at most this many other lines.
MOST_CITED = 12
# A line with an unknown tooth or provider is compared with at most this many separate counts.
# Past that it is taken to match, which can only give a review.
MOST_COMPARED = 256

# What `per` can split by. A facet is an id, or where it is not known, a negative number whose
# other bits are the ids that it may be. The first four are sites: one line may span several.
FACETS = ("tooth", "quadrant", "arch", "side", "surface", "provider", "rendering_provider", "code")
FACET_COUNT = len(FACETS)
SITE_FACETS = 4
ANY_VALUE = -1
LAST_BIT = 62

# What a condition can test. A cell is a list of tokens, and cell 0 is the unknown one.
CELLS = (
    "site",
    "place",
    "modifiers",
    "programs",
    "risk_categories",
    "diagnoses",
    "member_diagnoses",
)
MODIFIER_CELL = CELLS.index("modifiers")
DIAGNOSIS_CELL = CELLS.index("diagnoses")
MEMBER_DIAGNOSIS_CELL = CELLS.index("member_diagnoses")
# What a token answers to a test.
FAILS, MAY_PASS, PASSES = range(3)

# Kinds of period.
FOREVER, ROLLING_DAYS, ROLLING_MONTHS, FIXED_MONTHS = range(4)
# Kinds of condition.
ON_LINE, DIAGNOSED, HAD_SERVICE = range(3)
# Kinds of step, in the order in which a line takes them. AGE_UNCAPPED is only a kind of finding.
NOT_COVERED, EXCLUDED, COVERED_ONLY, AUTHORIZATION, PAPERWORK, UNIT_CAP, MONEY_CAP = range(7)
AGE_UNCAPPED = 7
# How another rule bears on a step.
REPLACES, LIFTS, CONTRADICTS = range(3)
# Where another line may lie.
EARLIER, SAME_OR_EARLIER, EITHER = range(3)


def _rows(**fields: str) -> np.dtype:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


LINE = _rows(
    units="i8",
    paid="i8",  # NONE where unknown, as is billed
    billed="i8",
    day="i8",
    last_day="i8",  # later only for a service that spans several days
    born="i8",  # NEVER where unknown
    code="i4",
    claim_start="i4",  # the first line of the same claim
    authorized="i8",  # a truth
    teeth="i2",  # how many the line lists, and at least 1; set only if some rule needs sites
    is_history="?",
    touched="?",  # set by the scan: some rule judged the line
)
RULE = _rows(
    first_day="i8",
    last_day="i8",
    min_age="i8",  # NONE where the rule states no ages
    max_age="i8",
    condition_start="i8",
    condition_stop="i8",
    scope_doubt="i8",  # set where part of the scope cannot be read at all
    period="i8",
    period_length="i8",  # in days or months
    period_stride="i8",  # a fixed period starts every so many months,
    period_month="i8",  # counted from this month (0 to 11) and day
    period_day="i8",
    facets="i8",  # a bit for each of FACETS
    per_line="?",
    waived_if_authorized="?",
    waiving_modifiers="i8",  # a test, or NONE
    excuses="i8",  # doubts that turn a violation into a review
    direction="i8",
)
CONDITION = _rows(
    kind="i8",
    subject="i8",  # a test, or for HAD_SERVICE a watch
    cell="i8",
    doubt="i8",
    negated="?",
    incomplete="?",  # it has further alternatives that cannot be read
    within_period="?",
)
# Lines with a waiving modifier are kept apart from the rest, under an owner of their own.
WATCH = _rows(facets="i8", waiving_modifiers="i8", waived_owner="i8")
# What one rule asks of the lines of one code.
STEP = _rows(
    limit="i8",  # NONE for a requirement that starts with the first unit
    kind="i8",
    rule="i8",
    owner="i8",  # of the step's count; for an exclusion, the watch on earlier lines
    later_watch="i8",
    group="i8",  # alternatives share one
    asks="i8",  # requirements, as doubts
    link_start="i8",  # from the code's first link
    link_stop="i8",
    runs="?",  # false for a step that only keeps others from accusing
    in_visits="?",  # the limit counts dates of service, and not units
    tallied="?",  # true for one step of each rule
)
LINK = _rows(relation="i8", rule="i8", certainty="i8", lifts="i8")
CODE = _rows(step_start="i8", step_stop="i8", link_start="i8", watch_start="i8", watch_stop="i8")

# A member's lines that share an owner (a count or a watch) and the values of its facets.
BUCKET = _rows(
    owner="i8",
    line="i8",  # one of them, which stands for the facets
    slot="i8",
    vague="?",  # some facet is not known
    older="i8",  # the owner's previous bucket, and its previous vague one
    older_vague="i8",
    first="i8",  # the entries that are still live
    last="i8",
    live="i8",
    # For a count: sums over the live entries, and when the last dead one stopped counting.
    least="i8",
    most="i8",
    wanted="i8",
    doubt="i8",
    doubtful="i8",
    freed_on="i8",
    # What dead entries may still use, since their service went on past its first day.
    lingering="i8",
    # For a count of visits: the latest date, and its share of the three sums.
    visit_day="i8",
    visit_least="i8",
    visit_most="i8",
    visit_wanted="i8",
    # For a watch: the latest line passed and the one that ends last; and the same two among
    # the lines of an earlier date than the latest.
    latest="i8",
    longest="i8",
    latest_before="i8",
    longest_before="i8",
)
ENTRY = _rows(
    line="i8",
    previous="i8",
    next="i8",
    ends="i8",
    last_end="i8",
    least="i8",
    most="i8",
    wanted="i8",
    doubt="i8",
)
MATCH = _rows(bucket="i8", same="i8")
# How one line stands under one limit.
ROOM = _rows(
    counted="i8", judged="i8", least="i8", most="i8", used="i8", doubt="i8", bucket="i8", asks="i8"
)
# From which line on a member has, or may have, a diagnosis.
ONSET = _rows(member_stop="i8", sure="i8", unsure="i8", line="i8")
FINDING = _rows(
    at_risk="i8",  # NONE where unknown or not applicable, as are the next three
    excess="i8",
    left="i8",
    used="i8",
    line="i8",
    rule="i4",
    kind="i4",
    doubt="i4",  # none for a violation
    unmet="i4",  # for coverage: which of the rule's conditions, or AGE
    detail="i4",  # for coverage: the cell that fails it, or the contradicting rule
    age="i4",
    next_day="i4",
    cite_start="i4",
    cited="i4",
    causes="i4",  # how many other lines caused it, cited or not
    counts_in_total="?",
)
STATE = _rows(
    member_start="i8",
    member_stop="i8",
    buckets="i8",  # rows in use, as are the next three
    entries="i8",
    findings="i8",
    citations="i8",
    line_findings="i8",  # the first finding of the current line
    history_complete="?",
)


class Scan(NamedTuple):
    """Each array with the type of its items and its number of dimensions."""

    # The plan
    rules: Annotated[Rows, RULE, 1]
    conditions: Annotated[Rows, CONDITION, 1]
    watches: Annotated[Rows, WATCH, 1]
    months: Annotated[Rows, np.int64, 1]
    codes: Annotated[Rows, CODE, 1]
    steps: Annotated[Rows, STEP, 1]
    links: Annotated[Rows, LINK, 1]
    entered: Annotated[np.ndarray, np.int64, 1]  # the watches that each code's lines enter
    # The claims
    member_starts: Annotated[np.ndarray, np.int64, 1]  # and then the number of lines
    lines: Annotated[Rows, LINE, 1]
    facets: Annotated[np.ndarray, np.int64, 2]  # by facet and line
    cells: Annotated[np.ndarray, np.int64, 2]  # by kind of cell and line
    cell_starts: Annotated[np.ndarray, np.int64, 1]
    tokens: Annotated[np.ndarray, np.int32, 1]
    answers: Annotated[np.ndarray, np.int8, 2]  # by token and test
    # Working space, for one member at a time
    state: Annotated[Rows, STATE, 1]
    buckets: Annotated[Rows, BUCKET, 1]
    entries: Annotated[Rows, ENTRY, 1]
    matches: Annotated[Rows, MATCH, 1]
    slots: Annotated[np.ndarray, np.int64, 1]  # a hash table of buckets
    newest: Annotated[np.ndarray, np.int64, 1]  # each owner's newest bucket
    onsets: Annotated[Rows, ONSET, 1]  # by test
    rooms: Annotated[Rows, ROOM, 1]
    # The results
    findings: Annotated[Rows, FINDING, 1]
    citations: Annotated[np.ndarray, np.int32, 1]
    lines_judged: Annotated[np.ndarray, np.int64, 1]  # by rule


SCAN_ARRAYS = {
    name: (np.dtype(hint.__metadata__[0]), hint.__metadata__[1])
    for name, hint in Scan.__annotations__.items()
}
