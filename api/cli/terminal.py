"""What all commands share: the store, results on stdout, and messages and progress on stderr."""

import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...kg.files.atomic import replacing
from ..answers import text_table
from ..facade import BenefitGraph

if TYPE_CHECKING:
    import rich.progress

PolicyOption = Annotated[
    str, typer.Option("--policy", metavar="NAME", help="The name of the policy in the store.")
]
OutOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write to this file, not to standard output.")
]
ReasonOption = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the history.")]

# A document must not be able to steer the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class ProgressBar:
    """One line on stderr for the task at hand, shown only on a terminal."""

    def __init__(self) -> None:
        self._display: rich.progress.Progress | None = None
        self._task = ""

    def __call__(self, task: str, done: int, total: int | None) -> None:
        if not sys.stderr.isatty():
            return
        if self._display is None or task != self._task:
            self.clear()
            self._display, self._task = _start_display(task, total), task
        self._display.update(self._display.task_ids[0], completed=done, total=total)

    def clear(self) -> None:
        if self._display:
            self._display.stop()
            self._display = None


progress = ProgressBar()


def open_graph(context: typer.Context, *, bare: bool = False) -> BenefitGraph:
    return BenefitGraph(**context.obj, bare=bare, progress=progress)


def say(message: str) -> None:
    """A message for the person, on stderr."""
    progress.clear()
    typer.echo(printable(message), err=True)


def show(text: str = "", **style: Any) -> None:
    """A line of a result for people, on stdout."""
    progress.clear()
    typer.secho(printable(text), **style)


def show_table(columns: list[str], rows: list[list[Any]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    show(text_table(columns, cells, width=terminal_width()), nl=False)


def write_result(parts: Iterable[str], out: Path | None) -> None:
    """A result for programs, in UTF-8, to a file or stdout."""
    progress.clear()
    if out:
        with replacing(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(parts)
    elif sys.stdout.isatty():
        sys.stdout.writelines(map(printable, parts))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(part.encode() for part in parts)


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _start_display(task: str, total: int | None) -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    display.add_task(printable(task), total=total)
    display.start()
    return display
