"""Streams CSV and other delimited text, a block at a time."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import polars as pl

from ..errors import InputError
from .sheet import CUT_SHORT, FAULT, MAX_ROWS_ABOVE_HEADER, ROW, HeaderSearch, Sheet, tidy
from .streams import TextStream, open_text

SEPARATORS = ",\t;|~^"
BLOCK_CHARACTERS = 48_000_000
_HEAD_CHARACTERS = 500_000


def open_delimited(path: Path, search: HeaderSearch) -> list[Sheet]:
    """The separator is the one under which a header row is found."""
    with open_text(path) as stream:
        head = stream.read(_HEAD_CHARACTERS)
    for separator in sorted(SEPARATORS, key=head.count, reverse=True):
        try:
            rows = _records(io.StringIO(head), separator)
            for number, cells in enumerate(islice(rows, MAX_ROWS_ABOVE_HEADER + 1), 1):
                if search.accepts(headers := tidy(cells)):
                    read = partial(_read, path, separator, number, len(headers))
                    return [Sheet(str(path), headers, read, separator)]
        except csv.Error:
            continue
    return []


def _records(lines: Iterator[str], separator: str, count: int | None = None) -> Iterator[list[str]]:
    """The records that start within the first `count` lines."""
    taken: list[str] = []
    reader = csv.reader(
        (taken.append(line) or line for line in lines), delimiter=separator, skipinitialspace=True
    )
    for cells in reader:
        if len(taken) > 1:
            # A stray quotation mark would swallow the rows after it. The strict reader refuses.
            next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
        taken.clear()
        yield cells
        if count is not None and reader.line_num >= count:
            return


def _read(
    path: Path, separator: str, header_row: int, width: int, positions: Sequence[int]
) -> Iterator[pl.DataFrame]:
    with open_text(path) as stream:
        done = sum(1 for _ in islice(_records(stream.lines(), separator), header_row))
        while block := stream.read_lines(BLOCK_CHARACTERS):
            batch = _parse_regular(block, separator, width, positions)
            if batch is None:
                batch = _parse_irregular(block, stream, separator, width, positions, done)
            yield batch.with_columns(
                pl.int_range(done + 1, done + 1 + batch.height, dtype=pl.Int64).alias(ROW)
            )
            done += batch.height


def _parse_regular(
    block: str, separator: str, width: int, positions: Sequence[int]
) -> pl.DataFrame | None:
    """The fast way, for a block in which every line is one record of the header's width."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    quoted = '"' in block
    if quoted:
        last_line = block[block.rfind("\n", 0, -1) + 1 :]
        if last_line.count('"') % 2 or f'{separator} "' in block:
            return None
    wanted = [str(position) for position in positions]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(block.encode()),
            arrow_csv.ReadOptions(column_names=[str(n) for n in range(width)]),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()),
                include_columns=wanted,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if quoted and table.num_rows != _count_lines(block):
        return None
    return pl.DataFrame(table).with_columns(pl.lit(None, pl.String).alias(FAULT))


def _parse_irregular(
    block: str, rest: TextStream, separator: str, width: int, positions: Sequence[int], done: int
) -> pl.DataFrame:
    """Takes short rows and line breaks in cells, and reads on if the block ends inside a cell."""
    rows: list[list[str | None]] = []
    short_rows: list[int] = []
    try:
        lines = chain(io.StringIO(block), rest.lines())
        for cells in _records(lines, separator, _count_lines(block)):
            fault = None
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                fault = (
                    f"it has {len(cells)} cells but the header has {width}. "
                    f"Put quotation marks around any value that holds {separator!r}"
                )
            elif len(cells) < width and any(cells):
                short_rows.append(len(rows))
            cells += [""] * (width - len(cells))
            rows.append([*(cells[position] for position in positions), fault])
    except csv.Error as error:
        raise InputError(
            f"{rest.path}, row {done + len(rows) + 1}: a quotation mark is never closed, or a "
            f"cell is longer than {csv.field_size_limit():,} characters. Mend that row."
        ) from error
    if short_rows == [len(rows) - 1] and not block.endswith("\n"):
        rows[-1][-1] = CUT_SHORT
    schema = dict.fromkeys([*map(str, positions), FAULT], pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _count_lines(block: str) -> int:
    return block.count("\n") + (not block.endswith("\n"))
