"""Reads notes from JSON Lines, tables, documents, folders of them, and MIMIC-III."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....kg.errors import InputError
from ....kg.files.text import read_json_lines, read_text
from ....kg.progress import Progress, no_progress
from ...documents.limits import MAX_TEXT_BYTES
from ..code_system import CodeSystem
from ..note import Note
from .labels import refuse_lost_zeros, warn_of_unbillable
from .mimic import is_mimic, read_mimic
from .records import LABEL_FIELDS, note_from_record

JSON_LINES = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".gz", ".xlsx", ".xls")
_PLAIN = (".txt", ".text", ".md")
_DOCUMENTS = (".pdf", ".docx", ".html", ".htm")
_SUFFIXES = (*JSON_LINES, *_TABLES, *_PLAIN, *_DOCUMENTS)

ID_HEADERS = ["note id", "document id", "hadm id", "encounter id", "admission id", "claim id"]
_COLUMNS = {
    "id": ID_HEADERS,
    "text": ["note text", "note", "discharge summary", "summary", "report", "body"],
    "patient": ["patient id", "subject id", "member id", "mrn"],
    "codes": ["labels", "icd codes", "icd*codes", "code", "icd*code"],
    "diagnoses": ["diagnosis codes", "diagnosis code"],
    "procedures": ["procedure codes", "procedure code"],
}

Placed = tuple[str, Note]


def read_notes(
    paths: Iterable[Path], system: CodeSystem | None = None, progress: Progress = no_progress
) -> list[Note]:
    """With a `system`, the notes' labels are read too, as its codes."""
    placed = (entry for path in paths for entry in _read_path(path, system, progress))
    notes = distinct_notes(placed)
    if system:
        warn_of_unbillable(notes, system)
    return notes


def distinct_notes(placed: Iterable[Placed]) -> list[Note]:
    """Repeats of a note are one, as in a table with a row for each of its codes."""
    found: dict[str, Placed] = {}
    for place, note in placed:
        first_place, first = found.setdefault(note.id, (place, note))
        if (first.text, first.patient) != (note.text, note.patient):
            raise InputError(
                f"{place}: the note has the same id as {first_place}. Give each its own id."
            )
        if first is not note and note.codes is not None:
            codes = tuple(dict.fromkeys((*(first.codes or ()), *note.codes)))
            evidence = {**note.evidence, **first.evidence}
            found[note.id] = first_place, replace(first, codes=codes, evidence=evidence)
    if blank := [place for place, note in found.values() if not note.text.strip()]:
        others = f", and so do {len(blank) - 1:,} more" * (len(blank) > 1)
        warnings.warn(f"{blank[0]}: the note has no text{others}.", stacklevel=2)
    return [note for _, note in found.values()]


def _read_path(path: Path, system: CodeSystem | None, progress: Progress) -> Iterator[Placed]:
    if is_mimic(path):
        yield from ((str(path), note) for note in read_mimic(path, system, progress))
    elif path.is_dir():
        files = _files_in(path)
        for done, file in enumerate(files):
            progress("Reading notes", done, len(files))
            yield from _read_file(file, file.relative_to(path).with_suffix("").as_posix(), system)
    else:
        yield from _read_file(path, path.stem, system)


def _files_in(folder: Path) -> list[Path]:
    # Word keeps a file that starts with ~$ beside each open document.
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    others = [file for file in files if file.suffix.lower() not in _SUFFIXES]
    if len(others) == len(files):
        raise InputError(f"{folder} holds no notes. They end in {', '.join(_SUFFIXES)}.")
    if others:
        more = f" and {len(others) - 1:,} more files" * (len(others) > 1)
        warnings.warn(f"Left out {others[0]}{more}: notes have other endings.", stacklevel=2)
    return [file for file in files if file.suffix.lower() in _SUFFIXES]


def _read_file(path: Path, name: str, system: CodeSystem | None) -> Iterator[Placed]:
    suffix = path.suffix.lower()
    if suffix in JSON_LINES:
        records = ((f"{path}, line {n}", _renamed(record)) for n, record in read_json_lines(path))
    elif suffix in _TABLES:
        records = _table_records(path, system)
    elif suffix in _PLAIN:
        records = [(str(path), {"id": name, "text": read_text(path, limit=MAX_TEXT_BYTES)})]
    elif suffix in _DOCUMENTS:
        from ...documents.reading import whole_text

        records = [(str(path), {"id": name, "text": whole_text(path)})]
    elif not path.exists():
        raise InputError(f"{path}: No such file or directory.")
    else:
        raise InputError(f"{path} cannot be read as notes. Save it as {', '.join(_SUFFIXES)}.")
    return ((place, note_from_record(record, place, system)) for place, record in records)


def _renamed(record: dict[str, Any]) -> dict[str, Any]:
    """A field may have any header of its column, as when a table was saved as JSON."""
    given = {re.sub(r"[\W_]+", " ", key.lower()): value for key, value in record.items()}
    others = {
        field: given[name]
        for field, names in _COLUMNS.items()
        for name in reversed([field, *names])
        if name in given
    }
    return others | record


def _table_records(path: Path, system: CodeSystem | None) -> Iterator[tuple[str, dict[str, str]]]:
    from ....kg.files.tables import read_table

    labels: dict[str, str] = {}
    for row in read_table(path, _COLUMNS, required=["id", "text"]):
        for field in LABEL_FIELDS:
            labels.setdefault(row.cells.get(field, ""), row.place)
        yield row.place, row.cells
    if system:
        refuse_lost_zeros(labels, system)
