"""The time and memory that work takes, on Linux."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    # Of the largest process that took part.
    peak_bytes: int


def cost_of(work: Callable[[], object], process: psutil.Process, repeats: int) -> Cost:
    """For one call, of which `process` and its children do the work."""
    family = list(_family(process))
    for member in family:
        with suppress(OSError):
            Path(f"/proc/{member.pid}/clear_refs").write_text("5")  # forgets the peak so far
    seconds, cpu_before = [], _cpu_of(family)
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    cpu = (cpu_seconds(process) - cpu_before) / repeats
    return Cost(statistics.median(seconds), cpu, max(map(_peak_bytes, _family(process))))


def cost_of_command(words: list[str]) -> Cost:
    """Call it in a small process, since a child's peak memory starts at its parent's."""
    with TemporaryFile("w+") as messages:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=messages) as child:
            _, status, used = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            messages.seek(0)
            raise RuntimeError(f"{' '.join(words)} failed:\n{messages.read()}")
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)


def cpu_seconds(process: psutil.Process) -> float:
    """With that of its children, living or ended. It is counted in hundredths."""
    return _cpu_of(_family(process))


def _cpu_of(processes: Iterable[psutil.Process]) -> float:
    seconds = 0.0
    for member in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(member.cpu_times()[:4])
    return seconds


def _family(process: psutil.Process) -> Iterator[psutil.Process]:
    # The process comes first, so that it is not charged with the search for its children.
    yield process
    yield from process.children(recursive=True)


def _peak_bytes(process: psutil.Process) -> int:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0
