"""Moves columns between Polars and NumPy. Work on text is done once for each distinct value."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from .results import MONEY

_CENT = pl.Series([Decimal("0.01")])
# Up to here, Python is quicker than starting a Polars query.
FEW_ROWS = 500


def distinct(column: pl.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the sorted values, from 1, and those values. Null is 0."""
    if len(column) <= FEW_ROWS:
        cells = column.to_list()
        values = sorted(set(cells) - {None})
        positions = {value: position for position, value in enumerate([None, *values])}
        return np.array([positions[cell] for cell in cells], np.int64), values
    if column.dtype == pl.String:
        column = column.cast(pl.Categorical(pl.Categories.random()))
    ids, examples = _renumber(numbers(column.to_physical().cast(pl.Int64), -1) + 1)
    found = column.gather(examples).cast(pl.String)
    order = found.arg_sort().to_numpy()
    positions = np.empty(len(order), np.int64)
    positions[order] = np.arange(len(order)) + 1 - found.null_count()
    return positions[ids], found.gather(order).drop_nulls().to_list()


def numbers(column: pl.Series, unknown: int) -> np.ndarray:
    """A date is its day number."""
    column = column if column.dtype.is_integer() else column.cast(pl.Int32)
    return (column.fill_null(unknown) if column.null_count() else column).to_numpy()


def _renumber(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the distinct keys, none of them negative, from 0. Also gives a row for each."""
    size = int(keys.max(initial=0)) + 1
    if size > 8 * len(keys):
        keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
    rows = np.full(size, -1)
    rows[keys] = np.arange(len(keys))
    used = rows >= 0
    return (used.cumsum() - 1)[keys], rows[used]


def combinations(*columns: np.ndarray) -> tuple[np.ndarray, list[tuple[int, ...]]]:
    """Each row's position among the distinct rows of some integer columns, and those rows."""
    if len(columns[0]) <= FEW_ROWS:
        found: dict[tuple[int, ...], int] = {}
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return np.array([found.setdefault(row, len(found)) for row in rows], np.int64), list(found)
    keys, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        low = int(column.min())
        span = int(column.max()) - low + 1
        if span == 1:
            continue
        offsets = column.astype(np.int64) - low
        if size * span >= 2**62:
            keys, offsets = _renumber(keys)[0], _renumber(offsets)[0]
            size = span = len(keys)
        keys, size = keys * span + offsets, size * span
    positions, examples = _renumber(keys)
    return positions, list(zip(*(column[examples].tolist() for column in columns), strict=True))


def spell(words: Callable[..., Any], *columns: np.ndarray) -> pl.Series:
    """The text that `words` gives for each row."""
    if len(columns[0]) <= FEW_ROWS:
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return pl.Series([words(*row) for row in rows], dtype=pl.String)
    positions, rows = combinations(*columns)
    return pl.Series([words(*row) for row in rows], dtype=pl.String)[positions]


def where(known: np.ndarray, values: np.ndarray) -> pl.Series:
    """Null elsewhere."""
    if len(values) <= FEW_ROWS:
        cells = [v if k else None for k, v in zip(known, values.tolist(), strict=True)]
        return pl.Series(cells, dtype=pl.Float64 if values.dtype == float else pl.Int64)
    return pl.Series(values.copy()).scatter(np.flatnonzero(~known), None)


def dollars(cents: pl.Series) -> pl.Series:
    if len(cents) <= FEW_ROWS:
        amounts = [None if each is None else Decimal(each).scaleb(-2) for each in cents.to_list()]
        return pl.Series(cents.name, amounts, MONEY)
    return (cents.cast(pl.Decimal(18, 0)) * _CENT).cast(MONEY).alias(cents.name)
