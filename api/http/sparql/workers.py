"""Worker processes, each killed when its task passes a limit of time or memory."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

import psutil

from ....kg.errors import InputError
from ..errors import busy
from ..limits import Limits, in_megabytes
from .tasks import Query, Update

_WATCH_SECONDS = 0.02
# About what it takes to start a worker.
_PATIENCE_SECONDS = 0.3


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                # What the engine says as it crashes may quote the query.
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._is_ready = False

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, snapshot: Path, task: Query | Update, limits: Limits) -> Any:
        """Returns the result or the InputError. If it raises, the worker must be stopped."""
        self._is_ready = self._is_ready or bool(self._connection.recv())
        deadline = time.monotonic() + limits.query_seconds
        try:
            self._connection.send((snapshot, task, limits))
            while not self._connection.poll(_WATCH_SECONDS):
                if time.monotonic() > deadline:
                    raise _stopped(f"time limit of {limits.query_seconds:g} s")
                if self.memory() > limits.query_memory_bytes:
                    raise _stopped(f"memory limit of {in_megabytes(limits.query_memory_bytes)}")
            return self._connection.recv()
        except (EOFError, OSError) as error:
            raise InputError(
                "The SPARQL engine broke off. A very long chain of operators or patterns can "
                "cause that: write the query in a simpler way."
            ) from error

    def memory(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).memory_info().rss
        return 0

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


class Workers:
    """One is started at once, and another whenever a task has waited a little for one."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._starting = threading.Lock()
        self._all = {first := Worker()}
        # The one used last is likeliest to have the snapshot open.
        self._idle: LifoQueue[Worker] = LifoQueue()
        self._idle.put(first)

    def run(self, snapshot: Path, task: Query | Update) -> Any:
        worker = self._take()
        try:
            reply = worker.run(snapshot, task, self._limits)
        except BaseException:
            self._stop(worker)
            raise
        self._idle.put(worker)
        if isinstance(reply, InputError):
            raise InputError(str(reply))
        return reply

    def trim(self) -> None:
        """Stops an idle worker that holds much memory, which it would never give back."""
        with suppress(Empty):
            worker = self._idle.get_nowait()
            if worker.memory() > self._limits.query_memory_bytes / 4:
                self._stop(worker)
            else:
                self._idle.put(worker)

    def close(self) -> None:
        for worker in self._all.copy():
            self._stop(worker)

    def _take(self) -> Worker:
        deadline = time.monotonic() + self._limits.query_seconds
        while time.monotonic() < deadline:
            try:
                worker = self._idle.get(timeout=_PATIENCE_SECONDS if self._all else 0)
            except Empty:
                if not (worker := self._start_one()):
                    continue
            if worker.is_alive:
                return worker
            self._stop(worker)
        raise busy("Too many long queries are under way. Try again later.")

    def _start_one(self) -> Worker | None:
        with self._starting:
            if len(self._all) >= self._limits.query_workers:
                return None
            self._all.add(worker := Worker())
            return worker

    def _stop(self, worker: Worker) -> None:
        worker.stop()
        self._all.discard(worker)


def _stopped(limit: str) -> InputError:
    return InputError(f"The query was stopped at the {limit}. Make it narrower.")
