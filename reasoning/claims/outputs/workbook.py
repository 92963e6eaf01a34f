"""Streams tables into an Excel workbook. Text stays text, and money stays exact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from ....kg.errors import InputError

MOST_ROWS = 1_048_575  # under the header
_MOST_CHARACTERS = 32_767  # in UTF-16
_MOST_DIGITS = 15
# Excel takes 1900 for a leap year, and has no dates before it.
_FIRST_DATE = date(1900, 3, 1)
_ROWS_AT_A_TIME = 20_000
_WIDEST, _ROWS_MEASURED = 70, 200


@dataclass(frozen=True)
class Sheet:
    title: str
    headers: Sequence[str]
    rows: Iterable[Sequence[Any]]
    height: int
    # A list of records gets filter buttons; a page of facts does not.
    is_list: bool = False

    @classmethod
    def of(cls, title: str, table: pl.LazyFrame | pl.DataFrame) -> "Sheet":
        rows = table.lazy()

        def stream() -> Iterable[Sequence[Any]]:
            for batch in rows.collect_batches(chunk_size=_ROWS_AT_A_TIME):
                yield from batch.iter_rows()

        height = rows.select(pl.len()).collect(engine="streaming").item()
        return cls(title, rows.collect_schema().names(), stream(), height, is_list=True)


def write_workbook(sheets: Sequence[Sheet], path: Path, *, name: str) -> None:
    """`name` is what the user calls the file."""
    for sheet in sheets:
        if sheet.height > MOST_ROWS:
            raise InputError(
                f'{name}: the sheet "{sheet.title}" would have {sheet.height:,} rows, and Excel '
                f"holds {MOST_ROWS:,}. Nothing was written. Write .csv or .parquet, or give "
                "--provider for one provider's findings."
            )
    # Rows wait in files, which hold member data and so must not outlast a failure.
    with TemporaryDirectory(prefix="benefitgraph-") as folder:
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        writer = _SheetWriter(book)
        for sheet in sheets:
            writer.write(sheet)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(*error.args[0].args) from error


class _SheetWriter:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._header = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1f3448"})
        # The text format keeps an id's zeros even when someone edits the cell.
        self._text = book.add_format({"num_format": "@"})
        self._money = book.add_format({"num_format": "#,##0.00"})
        self._date = book.add_format({"num_format": "yyyy-mm-dd"})

    def write(self, sheet: Sheet) -> None:
        page = self._book.add_worksheet(sheet.title)
        page.freeze_panes(1, 0)
        widths = [len(header) for header in sheet.headers]
        for column, header in enumerate(sheet.headers):
            page.write_string(0, column, header, self._header)
        for row, cells in enumerate(sheet.rows, 1):
            for column, value in enumerate(cells):
                if value is not None:
                    self._write_cell(page, row, column, value)
                    if row <= _ROWS_MEASURED:
                        widths[column] = max(widths[column], len(str(value)))
        for column, width in enumerate(widths):
            page.set_column(column, column, min(width + 4, _WIDEST))
        if sheet.is_list:
            page.autofilter(0, 0, sheet.height, len(widths) - 1)

    def _write_cell(self, page: Worksheet, row: int, column: int, value: Any) -> None:
        if isinstance(value, str):
            # Excel shows long text as #### in the text format.
            style = self._text if len(value) < 256 else None
            page.write_string(row, column, _fitted(value), style)
        elif isinstance(value, bool):
            page.write_boolean(row, column, value)
        elif isinstance(value, int | float):
            page.write_number(row, column, value)
        elif isinstance(value, Decimal) and len(value.as_tuple().digits) <= _MOST_DIGITS:
            # As a Decimal, since a float would be written as 0.07000000000000001.
            page.write_number(row, column, value, self._money)  # type: ignore[arg-type]
        elif isinstance(value, date) and value >= _FIRST_DATE:
            page.write_datetime(row, column, value, self._date)  # type: ignore[arg-type]
        else:
            page.write_string(row, column, str(value), self._text)


def _fitted(text: str) -> str:
    if len(text) * 2 <= _MOST_CHARACTERS or len(text.encode("utf-16-le")) <= 2 * _MOST_CHARACTERS:
        return text
    mark = " [cut: too long for a cell]"
    room = 2 * (_MOST_CHARACTERS - len(mark))
    return text.encode("utf-16-le")[:room].decode("utf-16-le", errors="ignore") + mark
