"""Finds the files under the paths given, and opens each by what it holds."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ....kg.errors import InputError
from ....kg.files.streams import open_text
from ....kg.files.tables import is_workbook, signature
from ..lines import ReadingNotes
from .formats.fhir import open_fhir
from .formats.json_table import open_json_table
from .formats.json_values import JsonFile
from .formats.parquet import open_parquet
from .formats.tabular import Tables
from .formats.x12 import open_x12
from .headers import ColumnMap
from .source import Source

_SUFFIXES = {
    ".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods",
    ".parquet", ".pq", ".edi", ".x12", ".837", ".837p", ".837d", ".json", ".ndjson", ".jsonl",
}  # fmt: skip
# Hidden files, a warehouse's _SUCCESS marks, and Excel's lock files.
_IGNORED_PREFIXES = (".", "_", "~$")
_X12_START = re.compile(r"ISA[^\w \n]\d\d|ST[^\w \n]\d{3}[^\w \n]|GS[^\w \n][A-Z]{2}[^\w \n]")
_JSON_START = re.compile(r"\{|\[\s*[{\]]")


def find_files(paths: Iterable[Path], others: Collection[Path], notes: ReadingNotes) -> list[Path]:
    """Each file once. In a folder, the files in `others` are passed over."""
    files: dict[Path, Path] = {}
    taken = {other.resolve() for other in others}
    for path in paths:
        found = [path]
        if path.is_dir():
            found = [file for file in _files_in(path, notes) if file.resolve() not in taken]
            if not found:
                raise InputError(f"{path}: the folder holds no claim files.")
        for file in found:
            files.setdefault(file.resolve(), file)
    return sorted(files.values())


def _files_in(folder: Path, notes: ReadingNotes) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if not path.is_file() or any(part.startswith(_IGNORED_PREFIXES) for part in parts):
            continue
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        if suffix in _SUFFIXES or signature(path).startswith((b"ISA", b"PAR1")):
            yield path
        else:
            notes.remark(f"{path} was not read: its name is not that of a claim file.")


def open_sources(
    path: Path, column_map: ColumnMap, notes: ReadingNotes, *, of_members: bool
) -> list[Source]:
    tables = Tables(column_map, notes, of_members=of_members)
    if signature(path).startswith(b"PAR1"):
        return tables.with_names(open_parquet(path, column_map), unit="row", may_be_damaged=False)
    if is_workbook(path):
        return tables.below_headers(path)
    with open_text(path) as stream:
        head = stream.read(4096).lstrip()
    if _JSON_START.match(head):
        file = JsonFile(path)
        if '"resourceType"' in file.head:
            return [open_fhir(file, notes, of_members=of_members)]
        unit = "line" if file.by_line else "record"
        return tables.with_names(open_json_table(file), unit=unit, may_be_damaged=True)
    if not _X12_START.match(head):
        return tables.below_headers(path)
    if of_members:
        raise InputError(f"{path} is X12. Give members as a table or as FHIR Patients.")
    return [open_x12(path, notes)]
