"""Check runs, kept as private files beside the store with the claims that they read."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, fields
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

import polars as pl
from fastapi import HTTPException
from pydantic import BaseModel, Field

from ...kg.files.atomic_folder import replacing_folder
from ...reasoning.claims.lines import ReadingNotes
from ...reasoning.claims.results import CheckOptions, CheckResult, NotChecked, RuleNote, Summary
from ..facade import BenefitGraph
from .uploads import Upload

FILE_FIELDS = ("claims", "members", "history")
REJECTS = "rejects.csv"
LINES = "lines"
_ID = re.compile(r"[0-9a-f]{16}")


class CheckSettings(BaseModel):
    """As the options of `benefitgraph check`."""

    history_complete: bool = False
    ignore_dates: bool = False
    include_proposed: bool = False
    at: int | None = Field(default=None, description="Use the rules and terms of this revision.")

    @property
    def options(self) -> CheckOptions:
        return CheckOptions(self.history_complete, self.ignore_dates, self.include_proposed)


class RunSettings(CheckSettings):
    column_map: list[str] = Field(default=[], description="Each as COLUMN=HEADER.")
    set_aside: bool = Field(
        default=False, description=f"Put unreadable rows in {REJECTS} and go on."
    )
    date_order: Literal["month-first", "day-first", "year-first"] | None = None
    decimal_mark: Literal["point", "comma"] | None = None
    tooth_numbering: Literal["universal", "fdi"] = "universal"


class RunRecord(BaseModel):
    id: str
    policy: str
    revision: int
    author: str
    created: datetime
    files: dict[str, list[str]]
    settings: RunSettings
    summary: Summary
    notes: ReadingNotes
    not_checked: list[NotChecked]


@dataclass(frozen=True)
class Run:
    folder: Path
    record: RunRecord

    @property
    def inputs(self) -> Upload:
        """The files that were checked. Read them or check them again, but do not discard them."""
        return Upload(self.folder / "inputs")

    def result(self) -> CheckResult:
        record, folder = self.record, self.folder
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


class Runs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(exist_ok=True)

    def create(
        self, graph: BenefitGraph, policy: str, files: Upload, settings: RunSettings
    ) -> RunRecord:
        """Checks the files in the fields FILE_FIELDS. It takes long: call it in a job."""
        checker = graph.checker(policy, at=settings.at, **asdict(settings.options))
        run_id = secrets.token_hex(8)
        with replacing_folder(self._folder / run_id) as draft:
            result = checker.check_files(
                files.required("claims"),
                members=files.paths("members"),
                history=files.paths("history"),
                column_map=column_map(settings.column_map),
                rejects=draft / REJECTS if settings.set_aside else None,
                timelines=draft / LINES,
                **settings.model_dump(include={"date_order", "decimal_mark", "tooth_numbering"}),
            )
            record = RunRecord(
                id=run_id,
                policy=result.policy,
                revision=checker.revision,
                author=graph.workspace.author,
                created=datetime.now(UTC),
                files={field: [path.name for path in files.paths(field)] for field in FILE_FIELDS},
                settings=settings,
                summary=result.summary(),
                notes=_plain_notes(result.notes, files),
                not_checked=list(result.not_checked),
            )
            _save(result, draft)
            if result.notes.rejected_rows:
                _name_files_plainly(draft / REJECTS, files)
            shutil.copytree(files.folder, draft / "inputs", copy_function=_link_or_copy)
            (draft / "run.json").write_text(record.model_dump_json(), encoding="utf-8")
        return record

    def all(self) -> list[RunRecord]:
        """Newest first."""
        records = []
        for folder in self._folder.iterdir():
            with suppress(HTTPException):
                records.append(self.get(folder.name).record)
        return sorted(records, key=lambda record: record.created, reverse=True)

    def get(self, run_id: str) -> Run:
        folder = self._folder / run_id
        if _ID.fullmatch(run_id):
            with suppress(FileNotFoundError):
                return Run(
                    folder, RunRecord.model_validate_json((folder / "run.json").read_bytes())
                )
        raise HTTPException(404, "There is no such run.")

    def delete(self, run_id: str) -> None:
        shutil.rmtree(self.get(run_id).folder)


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


def column_map(pairs: list[str]) -> dict[str, str]:
    parts = [[part.strip() for part in pair.partition("=")] for pair in pairs]
    headers = {column: header for column, equals, header in parts if column and equals}
    if len(headers) < len(pairs):
        raise HTTPException(400, "Give column_map as COLUMN=HEADER, and each column once.")
    return headers


def _save(result: CheckResult, folder: Path) -> None:
    shutil.move(result.findings_file, folder / "findings.parquet")
    shutil.move(result.duplicates_file, folder / "duplicates.parquet")
    result.by_provider.write_parquet(folder / "by_provider.parquet")
    result.by_code.write_parquet(folder / "by_code.parquet")
    columns = dict.fromkeys(["id", *(field.name for field in fields(RuleNote))], pl.String)
    rows = [(rule_id, *astuple(note)) for rule_id, note in result.rules.items()]
    pl.DataFrame(rows, columns, orient="row").write_parquet(folder / "rules.parquet")
    (folder / "lines_judged.json").write_text(json.dumps(dict(result.lines_judged)))


def _plain_notes(notes: ReadingNotes, files: Upload) -> ReadingNotes:
    plain = {
        "columns": {files.plain(name): columns for name, columns in notes.columns.items()},
        "remarks": list(map(files.plain, notes.remarks)),
        "rejects_file": Path(REJECTS) if notes.rejected_rows else None,
    }
    return ReadingNotes(**vars(notes) | plain)


def _name_files_plainly(rejects: Path, files: Upload) -> None:
    rejects.write_bytes(files.plain(rejects.read_bytes().decode()).encode())


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
