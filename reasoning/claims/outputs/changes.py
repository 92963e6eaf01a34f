"""The lines that two policies judge differently, and what they add up to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from ..results import LINE_KEY, MONEY, CheckResult, Comparison

SIDES = ("first", "second")
PAYABLE = "payable"

_VERDICT = ("outcome", "amount_at_risk", "rule_id", "explanation")
_LINE = ("claim_id", "line", "member_id", "provider_id", "service_date", "code")
_FINDINGS_PER_PART = 1_000_000


def changed_lines(comparison: Comparison, provider: str | None = None) -> pl.LazyFrame:
    """Each line whose outcome or amount at risk differs, with both verdicts."""
    return pl.concat(_parts(comparison, provider), parallel=False)


@contextmanager
def stored_changes(comparison: Comparison, provider: str | None = None) -> Iterator[pl.LazyFrame]:
    """`changed_lines` on disk, worked out for as many members at a time as fit in memory."""
    with TemporaryDirectory(prefix="benefitgraph-") as folder:
        files = []
        for number, part in enumerate(_parts(comparison, provider)):
            files.append(Path(folder, f"{number}.parquet"))
            part.sink_parquet(files[-1], compression="lz4")
        yield pl.scan_parquet(files, glob=False)


def change_totals(changes: pl.LazyFrame, *keys: str | pl.Expr) -> pl.DataFrame:
    """Lines and amounts at risk for each value of the keys, the largest difference first."""
    totals = changes.group_by(*keys).agg(
        lines=pl.len(),
        first=pl.sum("first_amount_at_risk"),
        second=pl.sum("second_amount_at_risk"),
    )
    totals = totals.collect(engine="streaming")
    totals = totals.sort(totals.columns[: len(keys)], nulls_last=True)
    return totals.with_columns(difference=pl.col("second") - pl.col("first")).sort(
        pl.col("difference").abs(), "lines", descending=True, maintain_order=True
    )


def _parts(comparison: Comparison, provider: str | None) -> list[pl.LazyFrame]:
    results = (comparison.first, comparison.second)
    findings = sum(each.findings(provider).select(pl.len()).collect().item() for each in results)
    count = findings // _FINDINGS_PER_PART + 1
    parts = []
    for number in range(count):
        members = pl.col("member_id").hash() % count == number
        first, second = (
            _verdicts(result, provider, members, side)
            for result, side in zip(results, SIDES, strict=True)
        )
        parts.append(_differing(first, second))
    return parts


def _verdicts(
    result: CheckResult, provider: str | None, members: pl.Expr, side: str
) -> pl.LazyFrame:
    counted = result.findings(provider).filter("counts_in_total", members)
    return counted.select(*_LINE, pl.col(_VERDICT).name.prefix(f"{side}_"))


def _differing(first: pl.LazyFrame, second: pl.LazyFrame) -> pl.LazyFrame:
    lines = first.join(second, on=_LINE, how="full", coalesce=True, nulls_equal=True)
    for side in SIDES:
        outcome, amount = pl.col(f"{side}_outcome"), pl.col(f"{side}_amount_at_risk")
        lines = lines.with_columns(
            outcome.fill_null(PAYABLE),
            pl.when(outcome.is_not_null()).then(amount).otherwise(pl.lit(0, MONEY)),
        )
    before, after = pl.col("first_amount_at_risk"), pl.col("second_amount_at_risk")
    differs = (pl.col("first_outcome") != pl.col("second_outcome")) | before.ne_missing(after)
    return (
        lines.filter(differs)
        .select(
            *_LINE,
            *(f"{side}_{name}" for name in _VERDICT for side in SIDES),
            difference=(after - before).cast(MONEY),
        )
        .sort(LINE_KEY)
    )
