"""Checking claims: one at once, or files as a run."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

import polars as pl
from fastapi import APIRouter, File, HTTPException, UploadFile
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, Field, create_model

from ....reasoning.claims.outputs.flat import WRITERS
from ....reasoning.claims.outputs.writing import check_provider, write_duplicates, write_findings
from ....reasoning.claims.results import FINDING_SCHEMA, NotChecked
from ..bodies import takes_uploads
from ..runs.records import REJECTS, CheckSettings, RunRecord, RunSettings
from ..service import AsReader, AsReviewer, Served, Service
from .jobs import Job, start
from .models import Page
from .parameters import Limit, Many, Offset, Stated, StoredPolicy, gives

MOST_LINES = 10_000

router = APIRouter(tags=["checks"])

_MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
}
_FILES = gives(*_MEDIA_TYPES.values())

Table = Literal["csv", "jsonl", "parquet"]
Line = dict[str, str | int | float | Many[str] | None]

if TYPE_CHECKING:
    Finding = dict[str, Any]
else:
    Finding = create_model(
        "Finding", **{name: (kind.to_python() | None, ...) for name, kind in FINDING_SCHEMA.items()}
    )


class Claim(CheckSettings, Stated):
    lines: Many[Line] = Field(
        min_length=1,
        max_length=MOST_LINES,
        description="Each with the columns of a claims file.",
        examples=[[{"member_id": "m1", "service_date": "2025-03-01", "code": "D1110"}]],
    )
    history: Many[Line] = Field([], max_length=MOST_LINES, description="Lines that only count.")


class Verdict(BaseModel):
    revision: int
    findings: list[Finding]
    not_checked: list[NotChecked]


class RunForm(RunSettings, Stated):
    claims: list[UploadFile] = Field(description="CSV, Parquet, Excel, X12 837, FHIR or DE-SynPUF.")
    members: list[UploadFile] = Field([], description="Birth dates, diagnoses and programs.")
    history: list[UploadFile] = Field([], description="Claims that count but are not judged.")


@router.post("/policies/{policy}/checks")
def check_claim(_: AsReader, service: Served, name: StoredPolicy, claim: Claim) -> Verdict:
    """Checks one claim, and keeps nothing of it."""
    checker, findings = service.checkers.check_claim(name, claim.lines, claim.history, claim)
    return Verdict(
        revision=checker.revision, findings=findings, not_checked=list(checker.not_checked)
    )


@router.post("/policies/{policy}/runs", status_code=202)
@takes_uploads
def check_files(
    graph: AsReviewer, service: Served, name: StoredPolicy, form: Annotated[RunForm, File()]
) -> Job:
    """Checks files of claims. The job's result is a run, which is kept until it is deleted."""
    settings = RunSettings(**form.model_dump(include=set(RunSettings.model_fields)))
    upload = service.upload(claims=form.claims, members=form.members, history=form.history)
    return start(
        service, graph, "check", lambda: service.runs.create(graph, name, upload, settings), upload
    )


@router.get("/runs")
def list_runs(_: AsReviewer, service: Served) -> list[RunRecord]:
    """Newest first."""
    return service.runs.all()


@router.get("/runs/{run_id}")
def get_run(_: AsReviewer, service: Served, run_id: str) -> RunRecord:
    return service.runs.record(run_id)


@router.delete("/runs/{run_id}", status_code=204)
def delete_run(_: AsReviewer, service: Served, run_id: str) -> None:
    """Deletes its findings and its copy of the claims."""
    service.runs.delete(run_id)


@router.get("/runs/{run_id}/findings")
def list_findings(
    _: AsReviewer,
    service: Served,
    run_id: str,
    outcome: Literal["violation", "review"] | None = None,
    rule_id: str | None = None,
    member_id: str | None = None,
    provider: str | None = None,
    offset: Offset = 0,
    limit: Limit = 100,
) -> Page[Finding]:
    """Without those that have been dismissed."""
    result = service.runs.get(run_id).standing().result
    check_provider(result, provider)
    wanted = {"outcome": outcome, "rule_id": rule_id, "member_id": member_id}
    tests = (pl.col(column) == value for column, value in wanted.items() if value is not None)
    found = result.findings(provider).filter(True, *tests)
    items = found.slice(offset, limit).collect().to_dicts()
    return Page(total=found.select(pl.len()).collect().item(), items=items)


@router.get("/runs/{run_id}/findings.{suffix}", response_class=FileResponse, responses=_FILES)
def download_findings(
    _: AsReviewer,
    service: Served,
    run_id: str,
    suffix: Literal["csv", "jsonl", "parquet", "xlsx", "html"],
    provider: str | None = None,
) -> StreamingResponse:
    """Without dismissed findings. With `provider`, it holds nothing of any other provider."""
    result = service.runs.get(run_id).standing().result
    check_provider(result, provider)

    def write(path: Path) -> None:
        # `write_findings` would copy the run's Parquet file, which has the dismissed ones too.
        if path.suffix in WRITERS:
            WRITERS[path.suffix](result.findings(provider), path)
        else:
            write_findings(result, path, provider=provider)

    return _download(service, f"findings.{suffix}", write)


@router.get("/runs/{run_id}/decisions.{suffix}", response_class=FileResponse, responses=_FILES)
def download_decisions(
    _: AsReviewer, service: Served, run_id: str, suffix: Table
) -> StreamingResponse:
    """Every finding that the check gave, with what an investigator decided of it."""
    rows = service.runs.get(run_id).standing().with_decisions()
    return _download(service, f"decisions.{suffix}", lambda path: WRITERS[path.suffix](rows, path))


@router.get("/runs/{run_id}/duplicates.{suffix}", response_class=FileResponse, responses=_FILES)
def download_duplicates(
    _: AsReviewer, service: Served, run_id: str, suffix: Table
) -> StreamingResponse:
    result = service.runs.get(run_id).checked
    return _download(service, f"duplicates.{suffix}", lambda path: write_duplicates(result, path))


@router.get(f"/runs/{{run_id}}/{REJECTS}", response_class=FileResponse, responses=gives("text/csv"))
def download_rejects(_: AsReviewer, service: Served, run_id: str) -> FileResponse:
    """The rows that were set aside, each with the cause."""
    run = service.runs.get(run_id)
    if not run.record.notes.rejected_rows:
        raise HTTPException(404, "This run set no row aside.")
    return FileResponse(run.rejects, filename=REJECTS, media_type="text/csv")


def _download(service: Service, name: str, write: Callable[[Path], None]) -> StreamingResponse:
    """The file is deleted while it is open, so that none stays behind if the client leaves."""
    with service.upload(output=[]).used_once() as place:
        write(path := place.folder / name)
        size, file = path.stat().st_size, path.open("rb")
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(size)}
    return StreamingResponse(_chunks(file), 200, headers, _MEDIA_TYPES[path.suffix[1:]])


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(1 << 20), b"")
