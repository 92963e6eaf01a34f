"""What a check produces. Every output is built from these types alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from .lines import ReadingNotes

MONEY = pl.Decimal(18, 2)

# One row per line and rule. Null is unknown, or does not apply.
# A member's findings are adjacent and in the order of the lines; members come in no set order.
FINDING_SCHEMA: dict[str, pl.DataType] = {
    "claim_id": pl.String(),
    "line": pl.Int32(),
    "member_id": pl.String(),
    "rule_id": pl.String(),
    "outcome": pl.String(),  # violation, review
    # The paid amount, or for a cap the part of it past the cap; billed where paid is unknown.
    "amount_at_risk": MONEY,
    "reason_code": pl.Int16(),  # a key of REASONS
    # The other lines that caused it, as "claim/line|claim/line"; the latest few where many did.
    "earlier_lines": pl.String(),
    "explanation": pl.String(),
    "policy_text": pl.String(),  # null for a rule that was imported without its passage
    "policy_place": pl.String(),
    "provider_id": pl.String(),
    "service_date": pl.Date(),
    "code": pl.String(),
    # For a cap: the units past it, and what it had left before this line.
    "excess_units": pl.Float64(),
    "units_left": pl.Float64(),
    "amount_left": MONEY,
    # For a violation of a cap: the first date on which that cap has room for the whole line.
    "next_payable_date": pl.Date(),
    # For a review: what would decide it, such as "birth date|tooth".
    "missing": pl.String(),
    # A review that only asks for records: medical necessity, a prescription and so on.
    "documentation_only": pl.Boolean(),
    # True on one finding of each line: a violation if it has one, then one that is not
    # documentation_only, then the largest amount. Totals sum these rows, to count a line once.
    "counts_in_total": pl.Boolean(),
}

# The columns that tell one claim line from another.
LINE_KEY = ("member_id", "service_date", "claim_id", "line", "code")

# X12 claim adjustment reason numbers, in our own words.
REASONS = {
    4: "The modifier does not fit the service",
    5: "Not payable in this place of service",
    6: "Not payable at this age",
    11: "The diagnosis does not support the service",
    35: "The lifetime maximum is used up",
    50: "Medical necessity must be shown",
    96: "Not covered",
    97: "Included in another service",
    119: "The maximum for the period is used up",
    197: "No prior authorization",
    252: "Records are needed to decide",
}

# The same service billed again under another claim id: one row for each repeat.
DUPLICATE_SCHEMA: dict[str, pl.DataType] = {
    "claim_id": pl.String(),
    "line": pl.Int32(),
    "member_id": pl.String(),
    "provider_id": pl.String(),
    "service_date": pl.Date(),
    "code": pl.String(),
    "amount": MONEY,
    "first_claim_id": pl.String(),
    "first_line": pl.Int32(),
}

# Beside a key column. History lines are left out, and an unknown amount adds nothing.
# A line is untouched when no rule in force on its date names its service.
TALLY_SCHEMA: dict[str, pl.DataType] = {
    "lines": pl.Int64(),
    "paid": MONEY,
    "untouched_lines": pl.Int64(),
    "untouched_paid": MONEY,
}


@dataclass(frozen=True, slots=True)
class CheckOptions:
    # Finding no earlier service then proves that there was none.
    history_complete: bool = False
    # A what-if: every rule judges every date.
    ignore_dates: bool = False
    # A what-if: proposed rules run beside the accepted ones.
    include_proposed: bool = False


@dataclass(frozen=True, slots=True)
class NotChecked:
    """A rule that could not run, or ran only in part."""

    rule_id: str
    wholly: bool
    reason: str


@dataclass(frozen=True, slots=True)
class RuleNote:
    """What an output shows of a rule."""

    sentence: str
    status: str
    policy_text: str | None
    policy_place: str | None


@dataclass(frozen=True, slots=True)
class Summary:
    """Each line is counted once, under its gravest outcome."""

    lines: int
    paid: Decimal
    violation_lines: int
    violation_amount: Decimal
    review_lines: int
    review_amount: Decimal
    untouched_lines: int
    untouched_paid: Decimal
    possible_duplicates: int


@dataclass(frozen=True)
class CheckResult:
    """One policy run on some claims. Its files last as long as it does."""

    policy: str
    revision: str
    options: CheckOptions
    claim_files: tuple[Path, ...]
    notes: ReadingNotes
    # Every rule of the run by id, those that were not checked included.
    rules: Mapping[str, RuleNote]
    not_checked: tuple[NotChecked, ...]
    # For each rule that judged any: the lines that had its service within its dates.
    lines_judged: Mapping[str, int]
    by_provider: pl.DataFrame  # provider_id (null where unknown) and TALLY_SCHEMA
    by_code: pl.DataFrame  # code, TALLY_SCHEMA and lines_outside_dates
    # Parquet, since they may not fit in memory. A copy of findings_file is a finished output.
    findings_file: Path
    duplicates_file: Path
    scratch: TemporaryDirectory[str] | None = field(default=None, repr=False)

    @property
    def lines_outside_dates(self) -> int:
        """Lines that no rule judged, though some rule names their service for other dates."""
        return int(self.by_code["lines_outside_dates"].sum())

    def findings(self, provider: str | None = None) -> pl.LazyFrame:
        """In FINDING_SCHEMA. Keep the result alive until the frame is collected."""
        return _of_provider(pl.scan_parquet(self.findings_file, glob=False), provider)

    def duplicates(self, provider: str | None = None) -> pl.LazyFrame:
        """In DUPLICATE_SCHEMA."""
        return _of_provider(pl.scan_parquet(self.duplicates_file, glob=False), provider)

    def summary(self, provider: str | None = None) -> Summary:
        counted = self.findings(provider).filter("counts_in_total")
        totals = counted.group_by("outcome").agg(pl.len(), pl.sum("amount_at_risk"))
        by_outcome = {row[0]: row[1:] for row in totals.collect(engine="streaming").rows()}
        tally = _of_provider(self.by_provider.lazy(), provider).select(pl.sum(*TALLY_SCHEMA))
        lines, paid, untouched_lines, untouched_paid = tally.collect().row(0)
        none = (0, Decimal("0.00"))
        violation_lines, violation_amount = by_outcome.get("violation", none)
        review_lines, review_amount = by_outcome.get("review", none)
        return Summary(
            lines,
            paid,
            violation_lines,
            violation_amount,
            review_lines,
            review_amount,
            untouched_lines,
            untouched_paid,
            self.duplicates(provider).select(pl.len()).collect().item(),
        )


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two policies run on the same claims.

    A line's verdict under a policy is its finding with `counts_in_total`, and payable if it has
    none. Lines match on LINE_KEY. An output gives both summaries, and each line whose outcome
    or amount at risk differs, with both outcomes, amounts, rules and explanations.
    """

    first: CheckResult
    second: CheckResult


def _of_provider(rows: pl.LazyFrame, provider: str | None) -> pl.LazyFrame:
    return rows if provider is None else rows.filter(pl.col("provider_id") == provider)
