"""Generated inputs. They are seeded, and last until the run ends."""

from functools import cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

_numbers = count(1)


def new_number() -> int:
    return next(_numbers)


def new_path(name: str) -> Path:
    """In an empty folder of its own."""
    folder = Path(_scratch().name, str(new_number()))
    folder.mkdir()
    return folder / name


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="benefitgraph-benchmarks-")
