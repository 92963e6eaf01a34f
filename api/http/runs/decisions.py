"""What investigators decided of findings. It is kept apart from runs, so a rerun finds it again."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import polars as pl

from ....reasoning.claims.results import FINDING_SCHEMA, LINE_KEY

Decision = Literal["confirmed", "dismissed", "open"]

# With the outcome, since a decision on a review says nothing of a violation of the same rule.
FINDING_KEY = (*LINE_KEY, "rule_id", "outcome")
DECIDED = ("decision", "decision_reason", "decided_by", "decided_at")
_KEY = ", ".join(("policy", *FINDING_KEY))
_VALUES = ", ".join(DECIDED)


class Decisions:
    def __init__(self, path: Path) -> None:
        self._path = path

    def record(
        self, policy: str, findings: pl.DataFrame, decision: Decision, reason: str, author: str
    ) -> None:
        """`open` takes an earlier decision back."""
        made = (decision, reason, author, f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")
        keys = findings.select(FINDING_KEY).cast(pl.String).iter_rows()
        places = ", ".join("?" * (1 + len(FINDING_KEY) + len(made)))
        with self._database() as database:
            database.executemany(
                f"REPLACE INTO decisions ({_KEY}, {_VALUES}) VALUES ({places})",
                ((policy, *key, *made) for key in keys),
            )

    def latest(self) -> int:
        """A number that grows with every decision."""
        with self._database() as database:
            return database.execute("SELECT max(number) FROM decisions").fetchone()[0] or 0

    def of(self, policy: str) -> pl.DataFrame:
        """FINDING_KEY and DECIDED, of the findings that are not open."""
        names = (*FINDING_KEY, *DECIDED)
        query = f"SELECT {', '.join(names)} FROM decisions WHERE policy = ? AND decision != 'open'"
        with self._database() as database:
            rows = database.execute(query, [policy]).fetchall()
        texts = pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
        return texts.with_columns(
            pl.col("service_date").str.to_date("%Y-%m-%d"),
            pl.col("line").cast(FINDING_SCHEMA["line"]),
        )

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS decisions "
                f"(number INTEGER PRIMARY KEY AUTOINCREMENT, {_KEY}, {_VALUES}, UNIQUE ({_KEY}))"
            )
            yield database
