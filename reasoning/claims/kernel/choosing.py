"""Runs the scan as plain Python, or compiled where the job repays loading Numba."""

from collections.abc import Callable

from .layout import Scan
from .scan import scan_members

# Python takes about as long over this many steps as Numba takes to load from its cache.
SMALL_JOB = 3_000


def scanner(steps: int) -> Callable[[Scan], bool]:
    return scan_members if steps <= SMALL_JOB else compiled_scanner()


def compiled_scanner() -> Callable[[Scan], bool]:
    from .compiled import scan_compiled

    return scan_compiled
