"""Reads the sheets of an Excel or OpenDocument workbook as text."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from ..errors import InputError
from .sheet import FAULT, MAX_ROWS_ABOVE_HEADER, ROW, HeaderSearch, Sheet, tidy
from .streams import check_expansion

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_CELLS = 100_000_000
# A sheet with no cell past column BZ or row 1,099,999 is within the limit.
_FAR_CELL = re.compile(rb'<c r="(?:[A-Z]{3}|[C-Z][A-Z]|[A-Z]+(?:\d{8}|[2-9]\d{6}|1[1-9]\d{5}))')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,8})"[^<>]*(?<!/)>')


def open_workbook(path: Path, search: HeaderSearch) -> list[Sheet]:
    """Every sheet that has the header. Others, such as notes and summaries, are passed over."""
    import fastexcel

    sheets: list[Sheet] = []
    passed_over: list[str] = []
    try:
        _check_size(path)
        # As bytes, so that the format is told from the content and not from the name.
        book = fastexcel.read_excel(path.read_bytes())
        for title in book.sheet_names:
            loaded = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if not loaded.width:
                continue
            cells, errors = loaded.to_arrow_with_errors()
            frame = pl.DataFrame(cells)
            broken = [error.offset_position for error in errors.errors] if errors else []
            name = f'{path}, sheet "{title}"' if len(book.sheet_names) > 1 else str(path)
            for number, row in enumerate(frame.head(MAX_ROWS_ABOVE_HEADER + 1).iter_rows(), 1):
                if search.accepts(headers := tidy(row)):
                    read = partial(_read, frame, number, headers, broken)
                    sheets.append(Sheet(name, headers, read, passed_over=passed_over))
                    break
            else:
                passed_over.append(title)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook: it is damaged, has a password, or is another "
            "kind of file. Save it again as .xlsx or .csv."
        ) from error
    return sheets


def _read(
    frame: pl.DataFrame,
    header_row: int,
    headers: Sequence[str],
    broken: Sequence[tuple[int, int]],
    positions: Sequence[int],
) -> Iterator[pl.DataFrame]:
    faults = {
        row + 1: f'the cell under "{headers[column]}" holds an error such as #N/A. Mend it'
        for row, column in broken
        if column in positions
    }
    number = pl.int_range(1, frame.height + 1, dtype=pl.Int64)
    yield frame.select(
        *(pl.nth(position).fill_null("").alias(str(position)) for position in positions),
        number.replace_strict(faults, default=None, return_dtype=pl.String).alias(FAULT),
        number.alias(ROW),
    ).slice(header_row)


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full grid, so one stray cell far away could exhaust memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_expansion(path, path.stat().st_size, unpacked)
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of 2 GB. Save it as CSV.")
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            # The extent that a sheet states of itself may be wrong.
            cells = archive.read(name)
            if _FAR_CELL.search(cells) and _area(_FILLED_CELL.findall(cells)) > MAX_CELLS:
                raise InputError(
                    f"{path}: a sheet spans more than the limit of {MAX_CELLS:,} cells. "
                    "Delete stray cells far from the table, or save it as CSV."
                )


def _area(cells: Sequence[tuple[bytes, bytes]]) -> int:
    columns = (
        sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
        for letters in {letters for letters, _ in cells}
    )
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)
