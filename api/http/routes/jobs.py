"""Following and cancelling jobs."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from ...facade import BenefitGraph
from .. import jobs
from ..errors import Failure
from ..runs.records import RunRecord
from ..service import AsReviewer, Served, Service
from ..uploads import Upload
from .models import Coded, Effect, Extracted, Imported, Validated

router = APIRouter(prefix="/jobs", tags=["jobs"])

Result = Extracted | RunRecord | Coded | Imported | Effect | Validated


class Job(BaseModel):
    id: str
    kind: jobs.Kind
    author: str
    created: datetime
    state: jobs.State
    task: str = Field(description="The step at hand, of which `done` of `total` parts are done.")
    done: int
    total: int | None
    result: Result | None
    error: Failure | None
    warnings: list[str]

    @classmethod
    def of(cls, job: jobs.Job) -> Self:
        now = vars(job).copy()
        if not isinstance(now["result"], Result):
            now["result"] = None  # A job of the workbench may give any object.
        return cls(**now)


def start(
    service: Service,
    graph: BenefitGraph,
    kind: jobs.Kind,
    work: Callable[[], Result | None],
    upload: Upload | None = None,
) -> Job:
    return Job.of(service.jobs.start(kind, graph.workspace.author, work, upload))


@router.get("")
def list_jobs(_: AsReviewer, service: Served) -> list[Job]:
    """Newest first."""
    return [Job.of(job) for job in service.jobs.all()]


@router.get("/{job_id}")
def get_job(
    _: AsReviewer,
    service: Served,
    job_id: str,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait for its end.")] = 0,
) -> Job:
    return Job.of(service.jobs.get(job_id, wait_seconds=wait))


@router.delete("/{job_id}")
def cancel_job(_: AsReviewer, service: Served, job_id: str) -> Job:
    """A running job stops at its next step and stores nothing, unless it has committed by then."""
    return Job.of(service.jobs.cancel(job_id))
