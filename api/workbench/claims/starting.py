"""From an upload, through its columns, to a run."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import polars as pl
from fastapi import File, Form, HTTPException, Request, Response, UploadFile

from ....kg.errors import InputError
from ....kg.files.tables import open_sheets, signature
from ....reasoning.claims.lines import REQUIRED_COLUMNS
from ....reasoning.claims.readers.headers import CLAIM_HEADERS, ColumnMap
from ....reasoning.claims.readers.reading import read_claims
from ...facade import BenefitGraph
from ...http.runs import RunSettings
from ...http.service import AsReviewer, Served, Service
from ...http.uploads import Upload, takes_uploads
from ..jobs import Done, start_job
from ..pages import link, page_router, redirect, render
from .opened import open_run

router = page_router("/claims")

Files = Annotated[list[UploadFile], File(default_factory=list)]


class Confirmation(RunSettings):
    upload: str
    policy: str


@dataclass(frozen=True, slots=True)
class Columns:
    """What was recognised in the files, by our name, and their headers with a first cell each."""

    found: dict[str, str]
    headers: dict[str, str]
    problem: str | None


@router.get("")
def claims(request: Request, graph: AsReviewer, service: Served) -> Response:
    policies = [(policy.name, policy.name) for policy in graph.policies()]
    return render(request, "claims/runs.html", policies=policies, runs=service.runs.all())


@router.post("/upload")
@takes_uploads
def upload(
    request: Request,
    _: AsReviewer,
    service: Served,
    policy: Annotated[str, Form()],
    claims: Files,
    members: Files,
    history: Files,
) -> Response:
    files = service.upload(claims=claims, members=members, history=history)
    if not files.paths("claims"):
        with files:
            files.required("claims")
    return redirect(request, link("/claims/columns", upload=files.folder.name, policy=policy))


@router.get("/columns")
def columns(request: Request, _: AsReviewer, service: Served, upload: str, policy: str) -> Response:
    files = _waiting(service, upload)
    read = _columns(files)
    return render(
        request,
        "claims/columns.html",
        upload=upload,
        policy=policy,
        names=[path.name for path in files.paths("claims")],
        columns=read,
        ours=dict.fromkeys([*REQUIRED_COLUMNS, *read.found, *CLAIM_HEADERS]),
        required=REQUIRED_COLUMNS,
    )


@router.post("/columns")
async def confirm(request: Request, graph: AsReviewer, service: Served) -> Response:
    form = await request.form()
    # A choice that was left blank means: as the file shows.
    stated = {name: value for name, value in form.items() if value and name != "column_map"}
    chosen = [pair for pair in form.getlist("column_map") if pair]
    confirmed = Confirmation.model_validate(stated | {"column_map": chosen})
    settings = RunSettings(**confirmed.model_dump(exclude={"upload", "policy"}))
    files = _waiting(service, confirmed.upload)

    def work() -> Done:
        done = run_check(graph, service, confirmed.policy, files, settings)
        # Only now, so that after an error the user can go back and choose otherwise.
        files.discard()
        return done

    return start_job(request, "check", work, flow="claims")


@router.post("/discard")
def discard(
    request: Request, _: AsReviewer, service: Served, upload: Annotated[str, Form()]
) -> Response:
    _waiting(service, upload).discard()
    return redirect(request, "/claims", "The upload is deleted.")


def run_check(
    graph: BenefitGraph, service: Service, policy: str, files: Upload, settings: RunSettings
) -> Done:
    try:
        record = service.runs.create(graph, policy, files, settings)
    except InputError as error:
        raise InputError(files.plain(str(error))) from error
    opened = open_run(service.runs, record.id)
    # While the user waits anyway, so that the run's pages are quick from the first.
    _ = opened.listed, opened.totals.overall, opened.totals.by_rule, opened.totals.by_month
    return Done(opened.path)


def _waiting(service: Service, name: str) -> Upload:
    if not (re.fullmatch(r"upload-[0-9a-f]+", name) and (service.scratch / name).is_dir()):
        raise HTTPException(404, "This upload has been checked or deleted. Upload the file again.")
    return Upload(service.scratch / name)


def _columns(files: Upload) -> Columns:
    paths, found, problem = files.paths("claims"), {}, None
    try:
        for taken in read_claims(paths).notes.columns.values():
            found = taken | found
    except InputError as error:
        problem = files.plain(str(error))
    headers = {header: cell for path in paths for header, cell in _first_row(path).items()}
    if problem:
        names = list(headers)
        located = ColumnMap({}).locate(names, CLAIM_HEADERS)
        found = {name: names[positions[0]] for name, positions in located.items()}
        # The page marks the columns that are still to be chosen.
        problem = None if found and not found.keys() >= {*REQUIRED_COLUMNS} else problem
    # X12 and FHIR have no headers to choose from.
    is_table = not found or any(header in headers for header in found.values())
    return Columns(found, headers if is_table else {}, problem)


def _first_row(path: Path) -> dict[str, str]:
    def lacking(cells: Sequence[str]) -> list[str]:
        return [] if sum(map(bool, cells)) >= len(REQUIRED_COLUMNS) else ["headers"]

    with suppress(InputError, pl.exceptions.PolarsError):
        if signature(path).startswith(b"PAR1"):
            first = pl.read_parquet(path, n_rows=1, glob=False)
            return {column.name: str(next(iter(column), "")) for column in first}
        sheet = open_sheets(path, lacking, advice="")[0]
        named = {at: header for at, header in enumerate(sheet.headers) if header}
        for batch in (batch for batch in sheet.batches(list(named)) if batch.height):
            return {header: batch[str(at)][0] for at, header in named.items()}
    return {}
