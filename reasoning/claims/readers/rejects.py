"""What becomes of a row that cannot be read: the run stops, or the row goes to a file."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from ....kg.errors import InputError
from ....kg.files.atomic import replacing
from ....kg.files.formulas import as_text_cell
from ....kg.files.sheet import FAULT, ROW
from ..lines import ReadingNotes
from .column_reader import as_text
from .source import Source

_MOST_SHOWN = 5


class Rejects:
    """Stops the run."""

    def __init__(self, advice: str = "") -> None:
        self._advice = advice

    def add(self, source: Source, rows: pl.DataFrame) -> None:
        """`rows` has ROW, FAULT and the cells."""
        if rows.is_empty():
            return
        shown = rows.select(ROW, FAULT).head(_MOST_SHOWN).iter_rows()
        message = [f"{source.place(row)}: {cause}." for row, cause in shown]
        if rows.height > _MOST_SHOWN:
            message.append(f"At least {rows.height - _MOST_SHOWN:,} more cannot be read.")
        raise InputError("\n".join([*message, f"Nothing was checked.{self._advice}"]))


class _RejectsFile(Rejects):
    def __init__(
        self, write: Callable[[list[str]], object], names: list[str], notes: ReadingNotes
    ) -> None:
        self._write, self._names, self._notes = write, names, notes

    def add(self, source: Source, rows: pl.DataFrame) -> None:
        self._notes.rejected_rows += rows.height
        blank = pl.Series([""] * rows.height, dtype=pl.String)
        cells = (as_text(rows.get_column(name, default=blank)) for name in self._names)
        for row, cause, *values in zip(rows[ROW], rows[FAULT], *cells, strict=True):
            texts = [source.name, f"{source.unit} {row}", cause, *(v or "" for v in values)]
            self._write([as_text_cell(text) for text in texts])


@contextmanager
def open_rejects(
    path: Path | None, sources: list[Source], notes: ReadingNotes
) -> Iterator[Rejects]:
    """The file has our column names, so that it can be mended and given back as claims."""
    if path is None:
        yield Rejects(" To set such rows aside and go on, give --rejects FILE.")
        return
    names = list(dict.fromkeys(name for source in sources for name in source.columns))
    with replacing(path) as draft:
        try:
            file = draft.open("w", encoding="utf-8-sig", newline="")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error
        with file:
            writer = csv.writer(file)
            writer.writerow(["rejected_from", "rejected_at", "rejected_because", *names])
            yield _RejectsFile(writer.writerow, names, notes)
    notes.rejects_file = path
