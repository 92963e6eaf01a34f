"""What investigators decided of findings. It is kept apart from runs, so a rerun finds it again."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from ....reasoning.claims.results import FINDING_SCHEMA, LINE_KEY

# With the outcome, since a decision on a review says nothing of a violation of the same rule.
FINDING_KEY = (*LINE_KEY, "rule_id", "outcome")
_DECIDED = ("decision", "decision_reason", "decided_by", "decided_at")
_KEY_COLUMNS = ", ".join(("policy", *FINDING_KEY))


class Decisions:
    def __init__(self, private: Path, policy: str) -> None:
        self._path = private / "decisions.sqlite"
        self._policy = policy

    def decide(self, finding: Mapping[str, Any], decision: str, reason: str, author: str) -> None:
        """`open` takes an earlier decision back."""
        key = [self._policy, *(str(finding[name]) for name in FINDING_KEY)]
        row = [*key, decision, reason, author, f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"]
        with self._database() as database:
            database.execute(f"REPLACE INTO decisions VALUES ({', '.join('?' * len(row))})", row)

    def frame(self) -> pl.DataFrame:
        """FINDING_KEY, and the decision with its reason, author and time."""
        names = (*FINDING_KEY, *_DECIDED)
        query = f"SELECT {', '.join(names)} FROM decisions WHERE policy = ? AND decision != 'open'"
        with self._database() as database:
            rows = database.execute(query, [self._policy]).fetchall()
        texts = pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
        return texts.with_columns(
            pl.col("service_date").str.to_date("%Y-%m-%d"),
            pl.col("line").cast(FINDING_SCHEMA["line"]),
        )

    def beside(self, findings: pl.LazyFrame) -> pl.LazyFrame:
        return findings.join(self.frame().lazy(), FINDING_KEY, "left", maintain_order="left")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute(
                f"CREATE TABLE IF NOT EXISTS decisions "
                f"({_KEY_COLUMNS}, {', '.join(_DECIDED)}, PRIMARY KEY ({_KEY_COLUMNS}))"
            )
            yield database
