"""Moves columns between Polars and NumPy. Work on text is done once for each distinct value."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from .results import MONEY

_CENT = pl.Series([Decimal("0.01")])


def distinct(column: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """The sorted values, and each row's position among them from 1. Null is 0."""
    column = column.cast(pl.String)
    values = column.unique().drop_nulls().sort()
    positions = column.cast(pl.Enum(values)).to_physical().cast(pl.Int32)
    return numbers(positions, -1) + 1, values


def numbers(column: pl.Series, unknown: int) -> np.ndarray:
    column = column.to_physical()
    return (column.fill_null(unknown) if column.null_count() else column).to_numpy()


def combinations(*columns: np.ndarray) -> tuple[np.ndarray, list[tuple[int, ...]]]:
    """The distinct rows of some integer columns, and each row's position among them."""
    key, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        low = int(column.min(initial=0))
        span = int(column.max(initial=0)) - low + 1
        if size * span >= 2**62:
            key, column = (np.unique(each, return_inverse=True)[1] for each in (key, column))
            size, span, low = len(key), len(key), 0
        key, size = key * span + (column - low), size * span
    keys, positions = np.unique(key, return_inverse=True)
    examples = np.empty(len(keys), np.int64)
    examples[positions] = np.arange(len(key))
    return positions, list(zip(*(column[examples].tolist() for column in columns), strict=True))


def spell(words: Callable[..., Any], *columns: np.ndarray) -> pl.Series:
    """The text that `words` gives for each row."""
    positions, rows = combinations(*columns)
    return pl.Series([words(*row) for row in rows], dtype=pl.String).gather(positions)


def where(known: np.ndarray, values: np.ndarray) -> pl.Series:
    """Null elsewhere."""
    return pl.Series(values).set(pl.Series(~known), None)


def dollars(cents: pl.Series) -> pl.Series:
    return (cents.cast(pl.Decimal(18, 0)) * _CENT).cast(MONEY).alias(cents.name)
