"""Reads tables as users save them: delimited text, gzipped or not, and workbooks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ..errors import InputError
from .delimited import open_delimited
from .sheet import CUT_SHORT, FAULT, ROW, HeaderSearch, Lacking, Sheet
from .workbook import open_workbook

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class Row:
    sheet: str
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # trimmed, and "" when blank; a column that the file lacks is absent

    @property
    def place(self) -> str:
        return f"{self.sheet}, row {self.number}"


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], *, required: Sequence[str]
) -> Iterator[Row]:
    """The rows below the first row that has a header for each `required` column.

    `columns` gives each column's other headers, best first; its own name is tried before them.
    Case, spaces and punctuation are ignored, and `*` stands for any text: `{"limit":
    ["*MUE value*"]}`. In a workbook, every sheet that has the header is read.
    """

    def lacking(headers: Sequence[str]) -> list[str]:
        found = _locate(headers, columns)
        return [name for name in required if name not in found]

    for sheet in open_sheets(path, lacking, advice="Add or rename the header."):
        found = _locate(sheet.headers, columns)
        positions = list(found.values())
        refuse_repeated_headers(sheet.name, sheet.headers, positions)
        for batch in sheet.batches(positions):
            for number, fault, *cells in batch.select(ROW, FAULT, *map(str, positions)).iter_rows():
                row = Row(sheet.name, number, dict(zip(found, map(str.strip, cells), strict=True)))
                # Tables that are typed by hand often end in a short row.
                if fault and fault != CUT_SHORT:
                    raise InputError(f"{row.place}: {fault}.")
                yield row


def open_sheets(path: Path, lacking: Lacking, *, advice: str) -> list[Sheet]:
    """The tables of a file, for callers that match headers themselves and read in batches."""
    search = HeaderSearch(lacking)
    sheets = (open_workbook if is_workbook(path) else open_delimited)(path, search)
    if not sheets:
        raise InputError(f"{path}: {search.explain(advice)}")
    return sheets


def is_workbook(path: Path) -> bool:
    return signature(path).startswith(_WORKBOOK_SIGNATURES)


def signature(path: Path) -> bytes:
    """The first bytes, which tell a file's format more surely than its name does."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise InputError(f"{path} is a pipe. Save its contents to a file first.")
            return file.read(8)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def header_key(header: str) -> str:
    """What is left of a header when case, spaces and punctuation are ignored."""
    return re.sub(r"[\W_]+", "", header.casefold())


def refuse_repeated_headers(name: str, headers: Sequence[str], taken: Sequence[int]) -> None:
    keys = [header_key(header) for header in headers]
    for position in taken:
        if keys.count(keys[position]) > 1:
            raise InputError(
                f'{name}: two columns are headed "{headers[position]}". Remove or rename one.'
            )


def _locate(headers: Sequence[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    free = {position: header_key(header) for position, header in enumerate(headers) if header}
    found: dict[str, int] = {}
    for name, others in columns.items():
        patterns = ["*".join(map(header_key, header.split("*"))) for header in (name, *others)]
        matches = (at for p in patterns for at, key in free.items() if fnmatchcase(key, p))
        if (position := next(matches, None)) is not None:
            found[name] = position
            del free[position]
    return found
