"""The lock by which programs take turns at a store's folder."""

from pathlib import Path

from filelock import FileLock, Timeout

from .errors import InputError
from .progress import Progress

LOCK_WAIT_SECONDS = 900
_POLL_SECONDS = 0.01


class Turns:
    """Whoever is next holds a second lock, which tells the holder and keeps it from cutting in."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder = folder
        self._progress = progress
        self._turn = FileLock(folder / "lock", thread_local=False)

    def take(self) -> None:
        next_in_line = self._next_in_line()
        self._wait_for(next_in_line)
        try:
            self._wait_for(self._turn)
        finally:
            next_in_line.release()

    def give_up(self) -> None:
        self._turn.release()

    def is_wanted(self) -> bool:
        try:
            with self._next_in_line().acquire(blocking=False):
                return False
        except OSError:
            return True

    def _next_in_line(self) -> FileLock:
        return FileLock(self._folder / ".next")

    def _wait_for(self, lock: FileLock) -> None:
        try:
            lock.acquire(timeout=0.5, poll_interval=_POLL_SECONDS)
        except Timeout:
            self._progress("Waiting for another program to release the store", 0, None)
            try:
                lock.acquire(timeout=LOCK_WAIT_SECONDS, poll_interval=_POLL_SECONDS)
            except Timeout as error:
                raise InputError(f"{self._folder} is held by another program. Stop it.") from error
