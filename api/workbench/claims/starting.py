"""From an upload, through its columns, to a run."""

from typing import Annotated, Any

from fastapi import Depends, File, Form, HTTPException, Request, Response, UploadFile
from pydantic import model_validator

from ....kg.errors import InputError
from ....reasoning.claims.lines import REQUIRED_COLUMNS
from ...http.bodies import takes_uploads
from ...http.runs.records import RunSettings
from ...http.service import AsReader, AsReviewer, CurrentUser, Served, Service
from ...http.tokens import Role
from ...http.uploads import Upload
from ..jobs import Done, start_job
from ..pages import link, page_router, redirect, render
from .columns import columns_of
from .overview import run_check

router = page_router("/claims")

Files = Annotated[list[UploadFile], File(default_factory=list)]


class Confirmation(RunSettings):
    policy: str

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, form: dict[str, Any]) -> dict[str, Any]:
        """A choice that was left blank means: as the file shows."""
        stated = {name: value for name, value in form.items() if value}
        return stated | {"column_map": list(filter(None, form.get("column_map", ())))}


def _all_waiting(service: Service) -> dict[str, Upload]:
    """Uploads whose columns nobody has confirmed. They go when the server stops."""
    return {folder.name: Upload(folder) for folder in service.scratch.glob("waiting/*")}


def _waiting(_: AsReviewer, service: Served, upload: str) -> Upload:
    if not (files := _all_waiting(service).get(upload)):
        raise HTTPException(404, "This upload has been checked or deleted. Upload the file again.")
    return files


Waiting = Annotated[Upload, Depends(_waiting)]


@router.get("")
def list_runs(request: Request, graph: AsReader, user: CurrentUser, service: Served) -> Response:
    if not user.may(Role.REVIEWER):
        return redirect(request, "/claims/one")
    return render(
        request,
        "claims/runs.html",
        policies=graph.policies(),
        runs=service.runs.all(),
        waiting=_all_waiting(service),
    )


@router.post("/upload")
@takes_uploads
def upload_claims(
    request: Request,
    _: AsReviewer,
    service: Served,
    policy: Annotated[str, Form()],
    claims: Files,
    members: Files,
    history: Files,
) -> Response:
    if not any(file.filename for file in claims):
        raise InputError("Choose a file of claims.")
    files = Upload.save(
        service.scratch / "waiting", claims=claims, members=members, history=history
    )
    return redirect(request, link("/claims/columns", upload=files.folder.name, policy=policy))


@router.get("/columns")
def show_columns(request: Request, graph: AsReviewer, files: Waiting, policy: str = "") -> Response:
    return render(
        request,
        "claims/columns.html",
        files=files,
        policy=policy,
        policies=graph.policies(),
        columns=columns_of(files),
        required=REQUIRED_COLUMNS,
    )


@router.post("/columns")
def confirm_columns(
    request: Request,
    graph: AsReviewer,
    service: Served,
    files: Waiting,
    form: Annotated[Confirmation, Form()],
) -> Response:
    settings = RunSettings(**form.model_dump(exclude={"policy"}))

    def work() -> Done:
        done = run_check(graph, service, form.policy, files, settings)
        # Only now, so that after an error the user can go back and choose otherwise.
        files.discard()
        return done

    return start_job(request, "check", work, flow="claims")


@router.post("/discard")
def discard_upload(request: Request, files: Waiting) -> Response:
    files.discard()
    return redirect(request, "/claims", "The upload is deleted.")
