"""The page on which a user waits for long work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fastapi import Request, Response

from ..http.jobs import Kind
from ..http.service import AsReviewer, Served, Service
from ..http.uploads import Upload
from .pages import Undo, link, page_router, redirect, render, templates

router = page_router("/jobs")

_TITLES: dict[Kind, str] = {
    "extract": "Extracting rules",
    "import": "Importing a file",
    "review": "Accepting rules",
    "check": "Checking claims",
    "code": "Working on notes",
    "train": "Training a model",
    "validate": "Validating the store",
}
templates.globals.update(job_titles=_TITLES)


@dataclass(frozen=True, slots=True)
class Done:
    """Where a finished job leads, and what to say there."""

    location: str
    notice: str | None = None
    undo: Undo | None = None

    def answer(self, request: Request, warnings: Sequence[str] = ()) -> Response:
        return redirect(request, self.location, self.notice, undo=self.undo, warnings=warnings)


def start_job(
    request: Request,
    kind: Kind,
    work: Callable[[], Done],
    upload: Upload | None = None,
    *,
    flow: str,
) -> Response:
    """Sends the user to the job's progress, with `flow` marked in the navigation."""
    service: Service = request.state.service
    job = service.jobs.start(kind, request.state.user.name, work, upload)
    return redirect(request, link(f"/jobs/{job.id}", flow=flow))


@router.get("/{job_id}")
def show_job(
    request: Request, _: AsReviewer, service: Served, job_id: str, flow: str = ""
) -> Response:
    job = service.jobs.get(job_id)
    if job.is_finished and isinstance(done := job.result, Done):
        return done.answer(request, job.warnings)
    return render(request, "job.html", job=job, flow=flow)


@router.post("/{job_id}/cancel")
def cancel_job(
    request: Request, _: AsReviewer, service: Served, job_id: str, flow: str = ""
) -> Response:
    service.jobs.cancel(job_id)
    return redirect(request, link(f"/jobs/{job_id}", flow=flow))
