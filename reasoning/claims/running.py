"""Runs a plan over all the claims on this machine, and gathers the results in files."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from ...kg.progress import Progress, no_progress
from .batch import BatchResult, check_batch
from .kernel.compiled import is_built
from .ordering import pieces
from .plan.compiling import Plan
from .results import DUPLICATE_SCHEMA, FINDING_SCHEMA, TALLY_SCHEMA
from .tallies import add_up, in_dollars

_MOST_THREADS = 8
_TALLIES_KEPT = 16


@dataclass(frozen=True, slots=True)
class Counts:
    lines_judged: dict[str, int]
    by_provider: pl.DataFrame
    by_code: pl.DataFrame


def check_locally(
    plan: Plan, batches: Iterable[pl.DataFrame], progress: Progress = no_progress
) -> Generator[BatchResult, None, None]:
    """In a fixed order, with only a few results in memory at a time."""

    def check(batch: pl.DataFrame, piece: pl.Series) -> BatchResult:
        return check_batch(plan, batch.filter(piece))

    threads = min(pl.thread_pool_size(), _MOST_THREADS)
    pending: deque[Future[BatchResult]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            if not is_built():
                progress("Preparing the first check after an install", 0, None)
            for piece in pieces(batch) if batch.height else ():
                pending.append(pool.submit(check, batch, piece))
                if len(pending) > threads:
                    yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def gather(
    plan: Plan,
    results: Iterable[BatchResult],
    findings_file: Path,
    duplicates_file: Path,
    progress: Progress,
) -> Counts:
    lines_judged, done = np.zeros(len(plan.rules), np.int64), 0
    tallies = {key: [_no_tally(key)] for key in ("provider_id", "code")}
    with (
        _writer(findings_file, FINDING_SCHEMA) as findings,
        _writer(duplicates_file, DUPLICATE_SCHEMA) as duplicates,
    ):
        for result in results:
            for writer, rows in ((findings, result.findings), (duplicates, result.duplicates)):
                if rows.height:
                    writer.write_table(rows.to_arrow())
            lines_judged += result.lines_judged
            for key, tally in (("provider_id", result.by_provider), ("code", result.by_code)):
                tallies[key].append(tally)
                if len(tallies[key]) > _TALLIES_KEPT:
                    tallies[key] = [add_up(tallies[key], key)]
            done += int(result.by_code["lines"].sum())
            progress("Checking claim lines", done, None)
    judged = {plan.readings[n].rule.id: int(lines_judged[n]) for n in np.flatnonzero(lines_judged)}
    by_provider, by_code = (in_dollars(add_up(parts, key)) for key, parts in tallies.items())
    has_rules = [bool(plan.steps(code).steps["runs"].any()) for code in by_code["code"]]
    outside = pl.col("untouched_lines") * pl.Series(has_rules, dtype=pl.Boolean)
    return Counts(judged, by_provider, by_code.with_columns(lines_outside_dates=outside))


def _no_tally(key: str) -> pl.DataFrame:
    return pl.DataFrame(schema={key: pl.String, **dict.fromkeys(TALLY_SCHEMA, pl.Int64)})


def _writer(path: Path, schema: dict[str, pl.DataType]) -> pq.ParquetWriter:
    varied = ("claim_id", "member_id", "earlier_lines", "explanation")
    return pq.ParquetWriter(
        path,
        pl.DataFrame(schema=schema).to_arrow().schema,
        use_dictionary=[name for name in schema if name not in varied],  # type: ignore[arg-type]
        write_statistics=False,
        store_decimal_as_integer=True,
    )
