"""Reads claim files of any supported kind as batches of live lines."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import polars as pl

from ....kg.errors import InputError
from ....kg.progress import Progress, no_progress
from ..lines import LINE_SCHEMA, Claims, ReadingNotes
from .cleaning import clean_frames
from .headers import ColumnMap
from .inputs import find_files, open_sources
from .members import Members, without_impossible_births
from .options import DEFAULT_OPTIONS, ReadingOptions
from .partition import BATCH_LINES, whole_members
from .reconciling import reconcile
from .rejects import Rejects, open_rejects
from .source import SOURCE, Source

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def read_claims(
    paths: Paths,
    *,
    members: Paths = (),
    history: Paths = (),
    column_map: Mapping[str, str] | None = None,
    rejects: Path | None = None,
    options: ReadingOptions = DEFAULT_OPTIONS,
    batch_lines: int = BATCH_LINES,
    progress: Progress = no_progress,
) -> Claims:
    """Opens the files and checks their headers. Rows are read when the batches are asked for.

    `column_map` gives the header for a column of ours, as in `{"code": "Proc"}`. An unreadable
    row raises InputError, unless `rejects` names a CSV file to set such rows aside in.
    """
    notes, mapping = ReadingNotes(), ColumnMap(column_map or {})
    claim_paths, history_paths = as_paths(paths), as_paths(history)
    outputs = [rejects] if rejects else []
    member_files = find_files(as_paths(members), [*claim_paths, *outputs], notes)
    history_files = find_files(history_paths, [*claim_paths, *member_files, *outputs], notes)
    claim_files = find_files(claim_paths, [*member_files, *history_files, *outputs], notes)
    inputs = {file.resolve() for file in (*claim_files, *history_files, *member_files)}
    if rejects and rejects.resolve() in inputs:
        raise InputError(f"{rejects} is an input. Name another file for the rejects.")

    def open_all(files: Sequence[Path], *, of_members: bool = False) -> list[Source]:
        return [s for f in files for s in open_sources(f, mapping, notes, of_members=of_members)]

    judged, earlier = open_all(claim_files), open_all(history_files)
    if not any(source.holds_claims for source in judged):
        advice = "No file of claims was given. Name a file or a folder to check."
        raise InputError("\n".join([*notes.remarks, advice]))
    for source in earlier:
        source.is_history = True
    sources = [*judged, *earlier, *open_all(member_files, of_members=True)]
    mapping.refuse_unused()
    notes.columns = {source.name: source.columns for source in sources}
    opening_remarks = list(notes.remarks)

    def batches() -> Generator[pl.DataFrame, None, None]:
        notes.lines_read, notes.rejected_rows = 0, 0
        notes.left_out, notes.remarks = {}, list(opening_remarks)
        with open_rejects(rejects, sources, notes) as refused:
            yield from Reading(sources, options, notes, refused, progress).batches(batch_lines)

    return Claims(batches, notes)


@dataclass
class Reading:
    """One pass over the sources."""

    sources: Sequence[Source]
    options: ReadingOptions
    notes: ReadingNotes
    rejects: Rejects
    progress: Progress = no_progress

    def batches(self, batch_lines: int) -> Iterator[pl.DataFrame]:
        listed = [frame for s in self.sources if not s.holds_claims for frame in self._clean(s)]
        members = None
        for lines in whole_members(self._lines(), batch_lines):
            # Only now have all Patient resources been seen.
            if members is None and (frames := [*listed, *self._patients()]):
                given = any(not source.holds_claims for source in self.sources)
                members = Members(frames, self.notes, listed=given)
            lines = reconcile(lines, self.sources, self.notes, self.rejects)
            if members:
                lines = members.add_to(lines)
            lines = without_impossible_births(lines, self.notes)
            lines = pl.DataFrame([lines[name] for name in LINE_SCHEMA if name in lines.columns])
            if lines.height:
                yield lines
            del lines
        if members:
            members.remark_on_missing()
        if not self.notes.lines_read:
            self.notes.remark("The input holds no claim lines.")

    def _clean(self, source: Source) -> Iterator[pl.DataFrame]:
        return clean_frames(source, self.options, self.notes, self.rejects)

    def _lines(self) -> Iterator[pl.DataFrame]:
        has_history = any(source.is_history for source in self.sources)
        for number, source in enumerate(self.sources):
            if not source.holds_claims:
                continue
            marks = [pl.lit(number, pl.UInt32).alias(SOURCE)]
            if has_history:
                marks.append(pl.lit(source.is_history).alias("is_history"))
            for frame in self._clean(source):
                yield frame.with_columns(marks)
                self.progress("Reading claim lines", self.notes.lines_read, None)
        self.progress("Reading claim lines", self.notes.lines_read, self.notes.lines_read)

    def _patients(self) -> list[pl.DataFrame]:
        births = [birth for source in self.sources for birth in source.births]
        schema = {"member_id": pl.String, "birth_date": pl.Date}
        return [pl.DataFrame(births, schema, orient="row")] if births else []


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
