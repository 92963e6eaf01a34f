"""JSON with one flat object for each row. A key that an object lacks is a blank cell."""

from collections.abc import Iterator, Sequence
from itertools import islice

import polars as pl

from .....kg.errors import InputError
from .....kg.files.sheet import FAULT, ROW, Sheet
from .json_values import Fault, JsonFile, encodable

MAX_KEYS = 2_000
_ROWS_AT_ONCE = 100_000


def open_json_table(file: JsonFile) -> Sheet:
    found: dict[str, object] = {}
    first_fault = None
    for number, record in file.values():
        if isinstance(record, dict):
            found |= record
        elif isinstance(record, Fault):
            first_fault = first_fault or f"{file.path}, line {number}: {record.cause}."
        if len(found) > MAX_KEYS:
            raise InputError(
                f"{file.path} has more than the limit of {MAX_KEYS:,} different keys. "
                "Give one flat object for each row."
            )
    if first_fault and not found:
        raise InputError(first_fault)
    keys = list(found)

    def read(positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        schema = {ROW: pl.Int64, **dict.fromkeys([FAULT, *map(str, positions)], pl.String)}
        wanted = [keys[position] for position in positions]
        rows = ((number, *_row(record, wanted)) for number, record in file.values())
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            yield pl.DataFrame(some, schema, orient="row")

    return Sheet(str(file.path), tuple(map(encodable, keys)), read)


def _row(record: object, keys: Sequence[str]) -> list[str | None]:
    """Its fault, if any, and then its cells."""
    if not isinstance(record, dict):
        cause = record.cause if isinstance(record, Fault) else "it is not an object. Write {...}"
        return [cause, *("" for _ in keys)]
    row: list[str | None] = [None]
    for key in keys:
        value = record.get(key)
        if not isinstance(value, dict | list):
            row.append("" if value is None else encodable(str(value)))
            continue
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict | list) for item in items):
            row[0], items = (
                f'"{encodable(key)}" is nested. Give text, a number or a list of them',
                [],
            )
        row.append(encodable("|".join(str(item) for item in items if item is not None)))
    return row
