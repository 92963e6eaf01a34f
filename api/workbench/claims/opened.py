"""A run with its sums and a list of its findings in memory. A run never changes."""

from functools import cached_property, lru_cache
from typing import Any

import polars as pl

from ....reasoning.claims.outputs.totals import KIND, Totals
from ...http.runs import Run, Runs
from .decisions import FINDING_KEY, Decisions

# Without the sentences, which are most of a finding's size.
_LISTED = (*FINDING_KEY, "provider_id", "amount_at_risk", "counts_in_total")


class OpenRun:
    def __init__(self, run: Run) -> None:
        self.run, self.record, self.result = run, run.record, run.result()
        self.totals = Totals(self.result)
        self.path = f"/claims/runs/{run.record.id}"

    @cached_property
    def listed(self) -> pl.DataFrame:
        """Violations first, then by amount. `row` is the finding's place in the run's file."""
        rows = self.result.findings().with_row_index("row").select("row", *_LISTED, kind=KIND)
        order = (
            pl.col("kind") != "violation",
            pl.col("kind") == "records",
            -pl.col("amount_at_risk"),
        )
        return rows.sort(*order, "row", nulls_last=True).collect()

    def decided(self, decisions: Decisions) -> pl.DataFrame:
        """The rows of `listed` that have a decision, with it."""
        made = decisions.frame()
        likely = self.listed.filter(pl.col("claim_id").is_in(made["claim_id"].implode()))
        return likely.join(made, FINDING_KEY)

    def finding(self, row: int, decisions: Decisions) -> dict[str, Any] | None:
        found = decisions.beside(self.result.findings().slice(row, 1)).collect()
        return found.row(0, named=True) if found.height else None


def open_run(runs: Runs, run_id: str) -> OpenRun:
    runs.get(run_id)  # It may have been deleted since it was opened.
    return _opened(runs, run_id)


def forget_runs() -> None:
    _opened.cache_clear()


@lru_cache(maxsize=2)
def _opened(runs: Runs, run_id: str) -> OpenRun:
    return OpenRun(runs.get(run_id))
