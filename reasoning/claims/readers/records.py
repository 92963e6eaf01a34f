"""Claim lines given as Python mappings, with the meaning that they would have in a file."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

import polars as pl

from ....kg.errors import InputError
from ....kg.files.sheet import ROW
from ..lines import LINE_SCHEMA, REQUIRED_COLUMNS, ReadingNotes
from .headers import CLAIM_HEADERS, ColumnMap
from .options import DEFAULT_OPTIONS, ReadingOptions
from .reading import Reading
from .rejects import Rejects
from .source import Source

Record = Mapping[str, object]


def lines_from_records(
    records: Sequence[Record],
    *,
    history: Sequence[Record] = (),
    options: ReadingOptions = DEFAULT_OPTIONS,
) -> pl.DataFrame:
    """Live lines in LINE_SCHEMA. A key that one record lacks and another has is a blank cell."""
    sources = [_source("claim", records)] if records else []
    if history:
        sources.append(_source("history", history))
        sources[-1].is_history = True
    reading = Reading(sources, options, ReadingNotes(), Rejects())
    for lines in reading.batches(sys.maxsize):
        return lines
    return pl.DataFrame(schema={n: LINE_SCHEMA[n] for n in (*REQUIRED_COLUMNS, "claim_id", "line")})


def _source(name: str, records: Sequence[Record]) -> Source:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(f"{name}, record {number}: expected a mapping of column to value.")
    found = _locate(tuple({key: None for record in records for key in record}))
    if lacking := [column for column in REQUIRED_COLUMNS if column not in found]:
        raise InputError(f"{name}: no record has {', '.join(lacking)}.")

    def frames() -> Iterator[pl.DataFrame]:
        columns = [pl.Series(ROW, list(range(1, len(records) + 1)), pl.Int64)]
        for column, keys in found.items():
            if len(keys) == 1:
                cells = [_text(record.get(keys[0])) for record in records]
            else:
                cells = [_text([record.get(key) for key in keys]) for record in records]
            columns.append(pl.Series(column, cells, pl.String))
        yield pl.DataFrame(columns)

    headers = {column: ", ".join(keys) for column, keys in found.items()}
    return Source(name, headers, frames, "record", stores_numbers=True, may_be_damaged=True)


@lru_cache(maxsize=64)
def _locate(keys: tuple[str, ...]) -> dict[str, list[str]]:
    found = ColumnMap({}).locate([str(key) for key in keys], CLAIM_HEADERS)
    return {column: [keys[at] for at in positions] for column, positions in found.items()}


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        return "|".join(map(_text, value))
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else str(value)
