"""Making, opening and deleting runs. Each has a folder, with the claims that it read."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl
from fastapi import HTTPException

from ....kg.files.atomic_folder import replacing_folder
from ....reasoning.claims.lines import ReadingNotes
from ....reasoning.claims.outputs.totals import KIND
from ....reasoning.claims.timelines import timeline
from ...facade import BenefitGraph
from ..uploads import Upload
from .decisions import FINDING_KEY, Decisions
from .files import load_result, save_result
from .records import REJECTS, RunRecord, RunSettings
from .standing import GRAVEST_FIRST, Standing

_FILE_FIELDS = ("claims", "members", "history")
_ID = re.compile(r"[0-9a-f]{16}")
# An open run holds a list of its findings in memory.
_MOST_OPEN = 2


class Run:
    """Its files never change. The decisions on its findings do."""

    def __init__(self, folder: Path, decisions: Decisions) -> None:
        self.record = RunRecord.model_validate_json((folder / "run.json").read_bytes())
        self.checked = load_result(self.record, folder)
        self.rejects = folder / REJECTS
        # The files that were checked. Check them again, but do not discard them.
        self.inputs = Upload(folder / "inputs")
        self._lines = folder / "lines"
        self._decisions = decisions
        self._standing: tuple[int, Standing] | None = None

    def standing(self) -> Standing:
        latest, known = self._decisions.latest(), self._standing
        if not known or known[0] != latest:
            made = self._decisions.of(self.record.policy)
            self._standing = known = latest, Standing(self.checked, made)
        return known[1]

    @cached_property
    def listed(self) -> pl.DataFrame:
        """Every finding with its `row` and `kind`, gravest first, and without its sentences."""
        columns = ("row", *FINDING_KEY, "provider_id", "amount_at_risk")
        rows = self.checked.findings().with_row_index("row").select(columns, kind=KIND)
        return rows.sort(GRAVEST_FIRST, nulls_last=True).collect()

    def timeline(self, member_id: str) -> pl.DataFrame:
        return timeline(self._lines, member_id)


class Runs:
    def __init__(self, private: Path) -> None:
        self.decisions = Decisions(private / "decisions.sqlite")
        self._folder = private / "runs"
        self._folder.mkdir(exist_ok=True)
        self._opened = lru_cache(_MOST_OPEN)(self._open)
        self._records = lru_cache(1000)(self._record)

    def create(
        self, graph: BenefitGraph, policy: str, files: Upload, settings: RunSettings
    ) -> RunRecord:
        """It takes long: call it in a job."""
        checker = graph.checker(policy, at=settings.at, **asdict(settings.options))
        run_id = secrets.token_hex(8)
        with files.naming_plainly(), replacing_folder(self._folder / run_id) as draft:
            result = checker.check_files(
                files.required("claims"),
                members=files.paths("members"),
                history=files.paths("history"),
                rejects=draft / REJECTS if settings.set_aside else None,
                timelines=draft / "lines",
                **settings.for_reading(),
            )
            record = RunRecord(
                id=run_id,
                policy=result.policy,
                revision=checker.revision,
                author=graph.workspace.author,
                created=datetime.now(UTC),
                files={field: [path.name for path in files.paths(field)] for field in _FILE_FIELDS},
                settings=settings,
                summary=result.summary(),
                notes=_plain_notes(result.notes, files),
                not_checked=list(result.not_checked),
            )
            save_result(result, draft)
            if result.notes.rejected_rows:
                rejects = draft / REJECTS
                rejects.write_bytes(files.plain(rejects.read_bytes().decode()).encode())
            shutil.copytree(files.folder, draft / "inputs", copy_function=_link_or_copy)
            (draft / "run.json").write_text(record.model_dump_json(), encoding="utf-8")
        return self.record(run_id)

    def get(self, run_id: str) -> Run:
        return self._opened(self._existing(run_id))

    def record(self, run_id: str) -> RunRecord:
        """With its sums as they stand now."""
        return self._records(self._existing(run_id), self.decisions.latest())

    def all(self) -> list[RunRecord]:
        """Newest first."""
        records = []
        for folder in self._folder.iterdir():
            with suppress(HTTPException, FileNotFoundError):
                records.append(self.record(folder.name))
        return sorted(records, key=lambda record: record.created, reverse=True)

    def delete(self, run_id: str) -> None:
        shutil.rmtree(self._existing(run_id))
        self._opened.cache_clear()

    def _existing(self, run_id: str) -> Path:
        if not (_ID.fullmatch(run_id) and (self._folder / run_id / "run.json").exists()):
            raise HTTPException(404, "There is no such run. It may have been deleted.")
        return self._folder / run_id

    def _open(self, folder: Path) -> Run:
        return Run(folder, self.decisions)

    def _record(self, folder: Path, _latest_decision: int) -> RunRecord:
        run = self._open(folder)
        standing = run.standing()
        if not (dismissed := len(standing.dismissed)):
            return run.record
        now = {"summary": standing.result.summary(), "dismissed_findings": dismissed}
        return run.record.model_copy(update=now)


def _plain_notes(notes: ReadingNotes, files: Upload) -> ReadingNotes:
    return replace(
        notes,
        columns={files.plain(name): columns for name, columns in notes.columns.items()},
        remarks=list(map(files.plain, notes.remarks)),
        fixed_layouts=set(map(files.plain, notes.fixed_layouts)),
        rejects_file=Path(REJECTS) if notes.rejected_rows else None,
    )


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
