"""A Parquet file as a table. Its columns keep their types."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from .....kg.errors import InputError
from .....kg.files.sheet import ROW, Sheet
from ...kernel.layout import LAST_DAY
from ..headers import CLAIM_HEADERS, ColumnMap

_CELLS_AT_ONCE = 4_000_000
# A claim line takes 5 bytes or more. A file is refused only when it is past both limits.
MAX_ROWS_PER_BYTE = 5
_FREE_ROWS = 1_000_000
_FARTHEST_DAYS = 700_000  # before 1970
_TICKS_A_DAY = {"ms": 86_400_000, "us": 86_400_000_000}


def open_parquet(path: Path, column_map: ColumnMap) -> Sheet:
    scan = pl.scan_parquet(path.resolve(), glob=False)
    with _as_parquet(path):
        schema = scan.collect_schema()
        height = scan.select(pl.len()).collect().item()
    if height > max(_FREE_ROWS, MAX_ROWS_PER_BYTE * path.stat().st_size):
        raise InputError(
            f"{path} holds {height:,} rows, which is past the limit of {MAX_ROWS_PER_BYTE} for "
            "each of its bytes, so they are nearly all alike. Export it again."
        )
    # Parquet keeps a column of few values as a dictionary, which becomes categories at no cost.
    found = column_map.locate(schema.names(), CLAIM_HEADERS)
    few = [schema.names()[at] for name in ("code", "tooth") for at in found.get(name, ())]
    scan = scan.cast({name: pl.Categorical() for name in few if schema[name] == pl.String})

    def read(positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        for name, dtype in (list(schema.items())[position] for position in positions):
            inner = dtype.inner if isinstance(dtype, pl.List) else dtype
            if inner.is_nested() or inner == pl.Duration:
                raise InputError(f'{path}: the column "{name}" holds {dtype}. Save it as text.')
        dtypes = schema.dtypes()
        chosen = scan.select(
            _in_calendar(pl.nth(at), dtypes[at]).alias(str(at)) for at in positions
        )
        chosen = chosen.cast({pl.Binary: pl.String})
        chosen = chosen.with_row_index(ROW, 1).cast({ROW: pl.Int64})
        with _as_parquet(path):
            yield from chosen.collect_batches(chunk_size=_CELLS_AT_ONCE // len(positions))

    return Sheet(str(path), tuple(schema.names()), read)


def _in_calendar(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """A date far outside the calendar could not even be shown in a message."""
    ticks = 1 if dtype == pl.Date else _TICKS_A_DAY.get(getattr(dtype, "time_unit", ""))
    if not ticks:
        return column
    return column.to_physical().clip(-_FARTHEST_DAYS * ticks, LAST_DAY * ticks).cast(dtype)


@contextmanager
def _as_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{path}: the Parquet file is damaged or cut short. Export it again."
        ) from error
