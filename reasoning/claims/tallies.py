"""What a report says beside the findings: the lines that no rule touched, and repeats."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from .columns import dollars
from .ordering import OrderedLines, rows_of
from .results import DUPLICATE_SCHEMA, TALLY_SCHEMA

_SAME_SERVICE = ("code", "provider_id", "tooth", "surface", "quadrant", "arch", "modifiers")


def tally(lines: np.ndarray, keys: dict[str, tuple[np.ndarray, list[str]]]) -> list[pl.DataFrame]:
    """TALLY_SCHEMA by each of some columns, given as `distinct` gives them. Money is in cents."""
    # Each value has three bins: lines that no rule touched, those that one did, and history.
    standing = lines["touched"] + np.uint8(2) * lines["is_history"]
    paid = np.maximum(lines["paid"], 0)
    tallies = []
    for key, (ids, values) in keys.items():
        bins = ids * 3 + standing
        cents = np.zeros((len(values) + 1, 3), np.int64)
        counts = np.bincount(bins, minlength=cents.size).reshape(cents.shape)
        np.add.at(cents.reshape(-1), bins, paid)
        sums = (counts[:, :2].sum(1), cents[:, :2].sum(1), counts[:, 0], cents[:, 0])
        named = dict(zip(TALLY_SCHEMA, sums, strict=True))
        tallies.append(pl.DataFrame({key: pl.Series([None, *values], dtype=pl.String), **named}))
    return tallies


def add_up(tallies: Iterable[pl.DataFrame], key: str) -> pl.DataFrame:
    return pl.concat(tallies).group_by(key).sum()


def in_dollars(tallies: pl.DataFrame) -> pl.DataFrame:
    money = (dollars(tallies[name]) for name in ("paid", "untouched_paid"))
    return tallies.with_columns(money).filter(pl.col("lines") > 0).sort(tallies.columns[0])


def possible_duplicates(ordered: OrderedLines) -> pl.DataFrame:
    """Lines that repeat a service of the same member, date and provider under another claim id."""
    rows, visits = ordered.rows, ordered.visits
    claims = rows["claim_id"]
    next_claim = (visits[1:] == visits[:-1]) & (claims[1:] != claims[:-1]).to_numpy()
    chosen = rows_of(visits, visits[1:][next_claim])
    service = ["visit", *(name for name in _SAME_SERVICE if name in rows)]
    repeats = (
        rows[chosen]
        .with_columns(pl.Series("visit", visits[chosen]))
        .with_columns(pl.col("claim_id", "line").first().over(service).name.prefix("first_"))
        .filter(pl.col("claim_id") != pl.col("first_claim_id"))
    )
    if "is_history" in repeats:
        repeats = repeats.filter(~pl.col("is_history"))
    if "amount_cents" in repeats:
        repeats = repeats.with_columns(amount=dollars(repeats["amount_cents"]))
    return repeats.select(
        (pl.col(name) if name in repeats else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in DUPLICATE_SCHEMA.items()
    )
