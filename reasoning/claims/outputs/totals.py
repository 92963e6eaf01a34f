"""What findings add up to. Nothing here knows how a figure will be shown."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import polars as pl

from ..results import MONEY, TALLY_SCHEMA, CheckResult

# A review is of the kind `records` when it only asks for documentation.
KINDS = ("violation", "review", "records")
FIGURES = tuple(f"{kind}_{figure}" for kind in KINDS for figure in ("lines", "amount"))

# Paid claims have passed the payer's own edits, so few should break any one rule. The least
# number of lines keeps a handful of true violations from casting doubt on a rarely used rule.
IMPLAUSIBLE_SHARE = 0.25
IMPLAUSIBLE_LEAST_LINES = 20

KIND = (
    pl.when(pl.col("outcome") == "violation")
    .then(pl.lit("violation"))
    .when("documentation_only")
    .then(pl.lit("records"))
    .otherwise(pl.lit("review"))
)


@dataclass(frozen=True)
class Totals:
    """The figures of a run, or of one billing provider's lines in it.

    Frames have a key and FIGURES. Each line is counted once, except where a frame says otherwise.
    """

    result: CheckResult
    provider: str | None = None

    @cached_property
    def overall(self) -> dict[str, Any]:
        """FIGURES, TALLY_SCHEMA, and `duplicate_lines` and `duplicate_amount`."""
        duplicates = self.result.duplicates(self.provider).select(
            duplicate_lines=pl.len(), duplicate_amount=pl.sum("amount")
        )
        sums = self.by_provider.select(pl.sum(*FIGURES, *TALLY_SCHEMA))
        return sums.hstack(duplicates.collect(engine="streaming")).row(0, named=True)

    @cached_property
    def by_rule(self) -> pl.DataFrame:
        """Rules with findings, gravest first. A line is under every rule that flags it.

        `judged` is the number of lines that the rule looked at. It is known for a whole run only.
        """
        judged = {} if self.provider is not None else self.result.lines_judged
        rules = _gravest_first(_figures(self._findings, "rule_id"))
        counts = [judged.get(rule_id) for rule_id in rules["rule_id"]]
        return rules.with_columns(pl.Series("judged", counts, pl.Int64))

    @cached_property
    def quiet_rules(self) -> pl.DataFrame:
        """`rule_id` and `judged` of the rules that looked at lines and flagged none."""
        judged = {} if self.provider is not None else self.result.lines_judged
        rules = pl.DataFrame(
            {"rule_id": list(judged), "judged": list(judged.values())},
            {"rule_id": pl.String, "judged": pl.Int64},
        )
        return rules.join(self.by_rule, on="rule_id", how="anti").sort(-pl.col("judged"), "rule_id")

    @cached_property
    def by_provider(self) -> pl.DataFrame:
        """Every provider, gravest first, with TALLY_SCHEMA too."""
        tallies = self.result.by_provider
        if self.provider is not None:
            tallies = tallies.filter(pl.col("provider_id") == self.provider)
        figures = _figures(self._counted, "provider_id")
        return _gravest_first(_with_zeros(tallies, figures, "provider_id"))

    @cached_property
    def by_month(self) -> pl.DataFrame:
        """Months of service that have findings, in order, each as its first day."""
        month = pl.col("service_date").dt.month_start().alias("month")
        return _figures(self._counted.with_columns(month), "month").sort("month")

    @cached_property
    def by_code(self) -> pl.DataFrame:
        return _gravest_first(_figures(self._counted, "code"))

    @cached_property
    def by_missing(self) -> pl.DataFrame:
        """Lines that are up for review, by what would decide their gravest finding."""
        return _gravest_first(_figures(self._counted.filter(KIND == "review"), "missing"))

    @cached_property
    def untouched_codes(self) -> pl.DataFrame:
        """The codes with lines that no rule names, most paid first. Empty for one provider."""
        codes = self.result.by_code.filter(
            pl.col("untouched_lines") > 0, pl.lit(self.provider is None)
        )
        return codes.sort("untouched_paid", "untouched_lines", descending=True, maintain_order=True)

    @cached_property
    def implausible_rules(self) -> pl.DataFrame:
        """Rows of `by_rule` that more likely show a wrong rule than wrong claims."""
        return self.by_rule.filter(
            pl.col("judged") >= IMPLAUSIBLE_LEAST_LINES,
            pl.col("violation_lines") > pl.col("judged") * IMPLAUSIBLE_SHARE,
        )

    @cached_property
    def implausible_amount(self) -> Decimal:
        """The part of the total in violations that is counted under `implausible_rules`."""
        doubted = pl.col("rule_id").is_in(self.implausible_rules["rule_id"].implode())
        amount = self._counted.filter(doubted, outcome="violation").select(pl.sum("amount_at_risk"))
        return amount.collect(engine="streaming").item()

    @cached_property
    def unpriced_lines(self) -> int:
        """Flagged lines with no known amount, which add nothing to the sums."""
        nulls = self._counted.select(pl.col("amount_at_risk").null_count())
        return nulls.collect(engine="streaming").item()

    def largest_findings(self, kind: str, most: int) -> pl.DataFrame:
        findings = self._findings.filter(KIND.eq(kind))
        return largest(findings, pl.col("amount_at_risk"), most, "rule_id")

    def largest_duplicates(self, most: int) -> pl.DataFrame:
        return largest(self.result.duplicates(self.provider), pl.col("amount"), most)

    @property
    def _findings(self) -> pl.LazyFrame:
        return self.result.findings(self.provider)

    @property
    def _counted(self) -> pl.LazyFrame:
        return self._findings.filter("counts_in_total")


def largest(lines: pl.LazyFrame, amount: pl.Expr, most: int, *ties: str) -> pl.DataFrame:
    """The same rows in the same order, whatever order the lines come in."""
    amount = amount.fill_null(0)
    # The amounts alone settle which rows can be listed, so the text of the others is never held.
    amounts = lines.select(size=amount).top_k(most, by="size").collect(engine="streaming")
    order = [-amount, "service_date", "claim_id", "line", "member_id", *ties]
    candidates = lines.filter(amount >= (amounts["size"].min() or 0))
    return candidates.sort(order).head(most).collect(engine="streaming")


def over_time(by_month: pl.DataFrame, most: int) -> tuple[pl.DataFrame, str]:
    """Every month from first to last or, past `most` of them, every year."""
    if by_month.is_empty():
        return by_month, "month"
    month = pl.col("month")
    periods = by_month.select(pl.date_range(month.min(), month.max(), "1mo"))
    sums = _with_zeros(periods, by_month, "month")
    if sums.height <= most:
        return sums, "month"
    years = sums.group_by(month.dt.truncate("1y"), maintain_order=True).sum()
    if years.height > most:
        # Only a mistyped date lies so far from the others.
        years = years.filter(pl.any_horizontal(pl.exclude("month") != 0))
    return years, "year"


def _figures(findings: pl.LazyFrame, key: str) -> pl.DataFrame:
    groups = findings.group_by(key, "outcome", "documentation_only").agg(
        lines=pl.len().cast(pl.Int64), amount=pl.sum("amount_at_risk")
    )
    figures = (
        pl.col(figure).filter(KIND.eq(kind)).sum().cast(dtype).alias(f"{kind}_{figure}")
        for kind in KINDS
        for figure, dtype in (("lines", pl.Int64), ("amount", MONEY))
    )
    return groups.collect(engine="streaming").group_by(key).agg(figures)


def _with_zeros(keys: pl.DataFrame, figures: pl.DataFrame, key: str) -> pl.DataFrame:
    joined = keys.join(figures, on=key, how="left", nulls_equal=True, maintain_order="left")
    return joined.with_columns(pl.exclude(key).fill_null(0))


def _gravest_first(figures: pl.DataFrame) -> pl.DataFrame:
    order = (-pl.col(f"{kind}_{figure}") for kind in KINDS for figure in ("amount", "lines"))
    return figures.sort(*order, figures.columns[0], nulls_last=True)
