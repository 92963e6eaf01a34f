"""Long work in the background, with its progress."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from fastapi import HTTPException

from .errors import Failure, busy, explain
from .notices import collecting_warnings, warnings_so_far
from .uploads import Upload

_MOST_FINISHED = 100

Kind = Literal["extract", "import", "review", "check", "code", "train", "validate"]
State = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass
class Job:
    kind: Kind
    author: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    state: State = "queued"
    task: str = ""
    done: int = 0
    total: int | None = None
    result: Any = None
    error: Failure | None = None
    warnings: list[str] = field(default_factory=list)
    should_stop: bool = False

    @property
    def is_finished(self) -> bool:
        return self.state not in ("queued", "running")


class _Cancelled(BaseException):
    """Like an interrupt, it must pass the handlers of ordinary errors."""


_current: ContextVar[Job | None] = ContextVar("job", default=None)


def report_progress(task: str, done: int, total: int | None) -> None:
    """The Progress of a served graph. It is also where a cancelled job stops."""
    if job := _current.get():
        if job.should_stop:
            raise _Cancelled
        job.task, job.done, job.total = task, done, total


class Jobs:
    """Jobs of one kind run in turn, so that a long extraction holds up no check."""

    def __init__(self, most_queued: int) -> None:
        self._most_queued = most_queued
        self._lock = threading.Lock()
        self._lanes: dict[Kind, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._jobs: dict[str, tuple[Job, Future[None], Upload | None]] = {}

    def start(
        self, kind: Kind, author: str, work: Callable[[], Any], upload: Upload | None = None
    ) -> Job:
        """What `work` returns is the job's result. The upload is deleted when the job ends."""
        with self._lock:
            jobs = [job for job, *_ in self._jobs.values()]
            if sum(job.kind == kind and not job.is_finished for job in jobs) >= self._most_queued:
                if upload:
                    upload.discard()
                raise busy(f"{self._most_queued} jobs of this kind are under way. Try again later.")
            for old in [job for job in jobs if job.is_finished][:-_MOST_FINISHED]:
                del self._jobs[old.id]
            job = Job(kind, author)
            self._jobs[job.id] = job, self._lanes[kind].submit(_run, job, work, upload), upload
            return job

    def all(self) -> list[Job]:
        """Newest first."""
        with self._lock:
            return [job for job, *_ in reversed(self._jobs.values())]

    def get(self, job_id: str, *, wait_seconds: float = 0) -> Job:
        job, future, _ = self._entry(job_id)
        wait([future], wait_seconds)
        return job

    def cancel(self, job_id: str) -> Job:
        """A running job stops at its next step, unless it has committed by then."""
        job, future, upload = self._entry(job_id)
        job.should_stop = True
        if future.cancel():
            job.state = "cancelled"
            if upload:
                upload.discard()
        return job

    def forget_finished(self, kind: Kind) -> None:
        """For results that quote what has been erased."""
        with self._lock:
            for job, *_ in list(self._jobs.values()):
                if job.kind == kind and job.is_finished:
                    del self._jobs[job.id]

    def close(self) -> None:
        for job in self.all():
            with suppress(HTTPException):
                self.cancel(job.id)
        for lane in self._lanes.values():
            lane.shutdown()

    def _entry(self, job_id: str) -> tuple[Job, Future[None], Upload | None]:
        if not (entry := self._jobs.get(job_id)):
            raise HTTPException(404, "There is no such job. Jobs end with their server.")
        return entry


def _run(job: Job, work: Callable[[], Any], upload: Upload | None) -> None:
    _current.set(job)
    job.state = "running"
    with collecting_warnings():
        try:
            with upload.used_once() if upload else nullcontext():
                job.result = work()
            state = "done"
        except _Cancelled:
            state = "cancelled"
        except BaseException as error:  # A panic in a Rust library is no Exception.
            job.error, state = explain(error)[1], "failed"
        job.warnings = [upload.plain(text) if upload else text for text in warnings_so_far()]
    job.state = state
