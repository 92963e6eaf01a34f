"""How long work tells an interface where it stands."""

from collections.abc import Callable

# Called with what is being done, the steps done, and the steps in all (None if unknown).
Progress = Callable[[str, int, int | None], None]


def no_progress(task: str, done: int, total: int | None) -> None:
    """For callers that show nothing."""
