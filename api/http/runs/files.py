"""The result of a check as files in a folder, and back."""

import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import astuple, fields
from functools import cached_property
from pathlib import Path

import polars as pl

from ....reasoning.claims.results import CheckResult, RuleNote
from .records import RunRecord


def save_result(result: CheckResult, folder: Path) -> None:
    shutil.move(result.findings_file, folder / "findings.parquet")
    shutil.move(result.duplicates_file, folder / "duplicates.parquet")
    result.by_provider.write_parquet(folder / "by_provider.parquet")
    result.by_code.write_parquet(folder / "by_code.parquet")
    columns = dict.fromkeys(["id", *(field.name for field in fields(RuleNote))], pl.String)
    rows = [(rule_id, *astuple(note)) for rule_id, note in result.rules.items()]
    pl.DataFrame(rows, columns, orient="row").write_parquet(folder / "rules.parquet")
    (folder / "lines_judged.json").write_text(json.dumps(dict(result.lines_judged)))


def load_result(record: RunRecord, folder: Path) -> CheckResult:
    return CheckResult(
        policy=record.policy,
        revision=str(record.revision),
        options=record.settings.options,
        claim_files=tuple(map(Path, record.files["claims"])),
        notes=record.notes,
        rules=_StoredNotes(folder / "rules.parquet"),
        not_checked=tuple(record.not_checked),
        lines_judged=json.loads((folder / "lines_judged.json").read_bytes()),
        by_provider=pl.read_parquet(folder / "by_provider.parquet", glob=False),
        by_code=pl.read_parquet(folder / "by_code.parquet", glob=False),
        findings_file=folder / "findings.parquet",
        duplicates_file=folder / "duplicates.parquet",
    )


class _StoredNotes(Mapping[str, RuleNote]):
    """Read on first use, since most looks at a run need none."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _rows(self) -> dict[str, tuple]:
        return {row[0]: row[1:] for row in pl.read_parquet(self._path, glob=False).iter_rows()}

    def __getitem__(self, rule_id: str) -> RuleNote:
        return RuleNote(*self._rows[rule_id])

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
