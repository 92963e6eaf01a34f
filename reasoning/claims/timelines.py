"""The lines of a run, kept so that one member's can be shown beside a finding."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from .lines import LINE_SCHEMA

_SHOWN = (
    "member_id", "service_date", "claim_id", "line", "code", "units", "amount_cents",
    "provider_id", "tooth", "is_history",
)  # fmt: skip
# Sorted by member and in small groups, so that a look-up reads one group of each file.
_ROWS_PER_GROUP = 20_000


def keeping(batches: Iterable[pl.DataFrame], folder: Path) -> Iterator[pl.DataFrame]:
    folder.mkdir()
    for number, batch in enumerate(batches):
        columns = (
            (pl.col(name) if name in batch.columns else pl.lit(None))
            .cast(LINE_SCHEMA[name])
            .alias(name)
            for name in _SHOWN
        )
        lines = batch.select(columns).sort("member_id")
        lines.write_parquet(folder / f"{number}.parquet", row_group_size=_ROWS_PER_GROUP)
        yield batch


def timeline(folder: Path, member_id: str) -> pl.DataFrame:
    lines = pl.scan_parquet(sorted(folder.iterdir()), glob=False).filter(member_id=member_id)
    return lines.sort("service_date", "claim_id", "line").collect()
