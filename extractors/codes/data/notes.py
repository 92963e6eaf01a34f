"""Reads notes from JSON Lines, tables, documents, folders of them, and MIMIC-III."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from ....kg.errors import InputError
from ....kg.files.text import read_json_lines, read_text
from ....kg.progress import Progress, no_progress
from ...documents.limits import MAX_TEXT_BYTES
from ..code_system import CodeSystem
from ..note import Note
from .labels import warn_of_unbillable
from .mimic import is_mimic, read_mimic
from .records import note_from_record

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
    "codes": ["labels", "icd codes", "icd*codes", "code"],
    "diagnoses": ["diagnosis codes"],
    "procedures": ["procedure codes"],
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
    found: dict[str, Placed] = {}
    for place, note in placed:
        if note.id in found:
            raise InputError(
                f"{place}: the note has the same id as {found[note.id][0]}. Give each its own id."
            )
        found[note.id] = place, note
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
        records = ((f"{path}, line {number}", record) for number, record in read_json_lines(path))
    elif suffix in _TABLES:
        from ....kg.files.tables import read_table

        records = ((r.place, r.cells) for r in read_table(path, _COLUMNS, required=["id", "text"]))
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
