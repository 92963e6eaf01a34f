"""A run's findings as they stand after the decisions: a dismissed one counts nowhere."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import polars as pl

from ....reasoning.claims.outputs.spelling import counted
from ....reasoning.claims.outputs.totals import KIND, KINDS, Totals
from ....reasoning.claims.results import LINE_KEY, CheckResult
from .decisions import DECIDED, FINDING_KEY

# A finding's place in the run's file.
ROW = pl.col("row")
GRAVEST_FIRST = (pl.col("kind").cast(pl.Enum(KINDS)), -pl.col("amount_at_risk"), ROW)


@dataclass(frozen=True, kw_only=True)
class _WithoutDismissed(CheckResult):
    dismissed: pl.Series
    # The findings under which a line counts, now that its gravest one is dismissed.
    heirs: pl.Series

    def findings(self, provider: str | None = None) -> pl.LazyFrame:
        rows = super().findings().with_row_index("row")
        rows = rows.filter(~ROW.is_in(self.dismissed.implode()))
        rows = rows.with_columns(pl.col("counts_in_total") | ROW.is_in(self.heirs.implode()))
        return (rows if provider is None else rows.filter(provider_id=provider)).drop("row")


class Standing:
    def __init__(self, checked: CheckResult, decisions: pl.DataFrame) -> None:
        self._checked = checked
        on_decided_claims = pl.col("claim_id").is_in(decisions["claim_id"].implode())
        near = self._rows.filter(on_decided_claims) if decisions.height else self._rows.clear()
        near = near.select("row", *FINDING_KEY, "amount_at_risk", "counts_in_total", kind=KIND)
        self._near = near.collect().join(decisions, FINDING_KEY, "left")
        # `row` and DECIDED, of this run's findings that are not open.
        self.decided = self._near.drop_nulls("decision").select("row", *DECIDED)
        self.dismissed = self.decided.filter(decision="dismissed")["row"]

    @cached_property
    def result(self) -> CheckResult:
        """For sums, reports and exports."""
        checked = self._checked
        if self.dismissed.is_empty():
            return checked
        remark = (
            f"Left out of all sums and lists: {counted(len(self.dismissed), 'finding')} that "
            "investigators dismissed."
        )
        notes = replace(checked.notes, remarks=[remark, *checked.notes.remarks])
        same = {field.name: getattr(checked, field.name) for field in fields(checked)}
        same["notes"] = notes
        heirs = self._gravest(~ROW.is_in(self.dismissed.implode()))["row"]
        return _WithoutDismissed(**same, dismissed=self.dismissed, heirs=heirs)

    @cached_property
    def totals(self) -> Totals:
        return Totals(self.result)

    def lines(self, decision: str) -> pl.DataFrame:
        """One finding for each line that has any with this decision, with `amount_at_risk`."""
        return self._gravest(pl.col("decision") == decision)

    def with_decisions(self, rows: slice = slice(None)) -> pl.LazyFrame:
        """Findings as the check gave them, the dismissed too, with DECIDED."""
        found = self._rows[rows].join(self.decided.lazy(), "row", "left", maintain_order="left")
        return found.drop("row")

    @property
    def _rows(self) -> pl.LazyFrame:
        return self._checked.findings().with_row_index("row")

    def _gravest(self, among: pl.Expr) -> pl.DataFrame:
        ranked = self._near.filter(among).sort(
            ~pl.col("counts_in_total"), *GRAVEST_FIRST, nulls_last=True
        )
        return ranked.unique(LINE_KEY, keep="first")
