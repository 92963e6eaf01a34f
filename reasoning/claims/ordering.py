"""Puts whole members' lines in the order in which they are judged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from .columns import distinct, numbers

# Small enough for the processor's cache, large enough that Python's share of the time is slight.
PIECE_LINES = 200_000


@dataclass(frozen=True, slots=True)
class OrderedLines:
    rows: pl.DataFrame
    # The first row of each member, and then the number of rows.
    member_starts: np.ndarray
    # For each row, a number that is the same for the rows of one member on one date.
    visits: np.ndarray


def pieces(batch: pl.DataFrame) -> Iterator[pl.Series]:
    """Masks that cut a batch into parts, with every member in one part."""
    count = min(-(-batch.height // PIECE_LINES), 255)
    # The high bits, since the batch itself may be a remainder of the same hash.
    piece = batch.select((pl.col("member_id").hash() // 2**32 % count).cast(pl.UInt8)).to_series()
    return filter(pl.Series.any, (piece == number for number in range(count)))


def in_order(rows: pl.DataFrame) -> OrderedLines:
    """By member, date, claim and line. On one date, history comes before what is judged."""
    rows = rows.rechunk()
    members, _ = distinct(rows["member_id"])
    days = numbers(rows["service_date"], 0)
    visits = members.astype(np.int64) << 32 | (days - days.min(initial=0))
    order = _stable_order(members, days)
    visits = visits[order]
    tangled = rows_of(visits, _tangled_visits(rows, order, visits))
    if len(tangled):
        order[tangled] = order[tangled][_full_order(rows[order[tangled]], visits[tangled])]
    starts = np.flatnonzero(np.diff(visits >> 32, prepend=-1, append=-1))
    return OrderedLines(rows[order], starts, visits)


def _stable_order(members: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Sorting one packed number is several times quicker than a stable sort."""
    days = days - days.min(initial=0)
    row_bits, day_bits = len(days).bit_length(), int(days.max(initial=0)).bit_length()
    if 2 * row_bits + day_bits > 63:
        return np.lexsort((days, members)).astype(np.uint32)
    packed = (members.astype(np.int64) << day_bits | days) << row_bits | np.arange(len(days))
    packed.sort()
    return (packed & ((1 << row_bits) - 1)).astype(np.uint32)


def _tangled_visits(rows: pl.DataFrame, order: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Those that the file does not give as the adjacent, rising lines of one claim."""
    claims, lines = rows["claim_id"], numbers(rows["line"], 0)
    continues = np.zeros(rows.height, bool)
    continues[1:] = (claims[1:] == claims[:-1]).to_numpy() & (lines[1:] > lines[:-1])
    if "is_history" in rows:
        continues[1:] &= ~np.diff(rows["is_history"].to_numpy())
    orderly = continues[order[1:]] & (order[1:] == order[:-1] + 1)
    return visits[1:][(visits[1:] == visits[:-1]) & ~orderly]


def rows_of(visits: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The rows of some visits. Both arrays are sorted."""
    chosen = np.unique(chosen)
    starts, stops = np.searchsorted(visits, chosen), np.searchsorted(visits, chosen, "right")
    sizes = stops - starts
    return np.repeat(stops - sizes.cumsum(), sizes) + np.arange(sizes.sum())


def _full_order(rows: pl.DataFrame, visits: np.ndarray) -> np.ndarray:
    # The other columns break ties, so that the order of a file never matters.
    first = ["claim_id", "line", "code"]
    rest = sorted(set(rows.columns) - {*first, "member_id", "service_date", "is_history"})
    history = [~pl.col("is_history")] if "is_history" in rows else []
    keys = [pl.Series("visit", visits), *history, *first, *rest]
    return rows.select(pl.arg_sort_by(keys)).to_series().to_numpy()
