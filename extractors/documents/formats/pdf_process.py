"""Runs PDFium in a process of its own, with limits on memory and time.

A page of a few kilobytes can unpack to gigabytes or draw itself without end, and PDFium can be
neither bounded nor interrupted from within. The process stays for the next document.
"""

import atexit
import pickle
import resource
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from ..limits import MAX_PDF_MEMORY, MAX_PDF_SECONDS, UnreadableError

_IN_USE = threading.Lock()


@contextmanager
def unpacking(data: bytes) -> Iterator[Callable[[], Any]]:
    """Gives a function that returns the number of pages, and then each page in turn."""
    with _IN_USE:
        if _process().poll() is not None:
            _stop()
        process = _process()
        assert process.stdin and process.stdout
        replies = process.stdout

        def receive() -> Any:
            if isinstance(reply := pickle.load(replies), Exception):
                raise reply
            return reply

        try:
            try:
                pickle.dump(data, process.stdin)
                process.stdin.flush()
                yield receive
            except (EOFError, BrokenPipeError, MemoryError, pickle.UnpicklingError) as error:
                raise UnreadableError(
                    f"is damaged, or a page is over the limit of {MAX_PDF_MEMORY / 1e9:g} GB or "
                    f"{MAX_PDF_SECONDS} s to unpack. Print it to a new PDF and read that."
                ) from error
        except BaseException:
            _stop()
            raise


@cache
def _process() -> Popen[bytes]:
    command = [sys.executable, "-P", "-m", __name__]
    # What PDFium says as it crashes may quote the document.
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


@atexit.register
def _stop() -> None:
    if _process.cache_info().currsize:
        with suppress(BrokenPipeError), _process() as process:
            process.kill()
        _process.cache_clear()


def _serve() -> None:
    from .pdf_pages import unpack

    # A lower limit may be in force already.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_PDF_MEMORY, MAX_PDF_MEMORY))
    while True:
        data = pickle.load(sys.stdin.buffer)
        # The timer counts processor time, and ends the process when it runs out.
        signal.setitimer(signal.ITIMER_PROF, MAX_PDF_SECONDS)
        try:
            for reply in unpack(data):
                _send(reply)
                left, _ = signal.getitimer(signal.ITIMER_PROF)
                signal.setitimer(signal.ITIMER_PROF, min(left + 1, MAX_PDF_SECONDS))
        except Exception as error:
            _send(error)


def _send(reply: object) -> None:
    pickle.dump(reply, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
