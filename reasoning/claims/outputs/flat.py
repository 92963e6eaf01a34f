"""Streams rows to CSV, Parquet or JSON Lines."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
import polars.selectors as cs

from ....kg.files.formulas import FORMULA_START


def write_csv(rows: pl.LazyFrame, path: Path) -> None:
    text = cs.string()
    guarded = pl.when(text.str.contains(FORMULA_START)).then("'" + text).otherwise(text)
    rows.with_columns(guarded.name.keep()).sink_csv(
        path,
        # Without the mark, Excel reads UTF-8 as the local code page.
        include_bom=True,
        line_terminator="\r\n",
        # Where Excel splits at semicolons, one in unquoted text would start an unguarded cell.
        quote_style="non_numeric",
    )


def write_parquet(rows: pl.LazyFrame, path: Path) -> None:
    rows.sink_parquet(path)


def write_json_lines(rows: pl.LazyFrame, path: Path) -> None:
    # Polars would quote a decimal. A float is written with the very digits that it was parsed
    # from, up to 15 of them, and an amount has at most 12.
    rows.with_columns(cs.decimal().cast(pl.String).cast(pl.Float64)).sink_ndjson(path)


WRITERS: dict[str, Callable[[pl.LazyFrame, Path], None]] = {
    ".csv": write_csv,
    ".parquet": write_parquet,
    ".jsonl": write_json_lines,
}
