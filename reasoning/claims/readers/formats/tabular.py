"""Claims and members in CSV, workbooks and Parquet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from .....kg.errors import InputError
from .....kg.files.sheet import FAULT, ROW, Batches, HeaderSearch, Sheet
from .....kg.files.tables import header_key, open_sheets, refuse_repeated_headers
from ...lines import REQUIRED_COLUMNS, ReadingNotes
from ..column_reader import as_text
from ..headers import CLAIM_HEADERS, MEMBER_HEADERS, ColumnMap
from ..source import Source
from . import desynpuf

_PARQUET_CELLS_AT_ONCE = 4_000_000
_ADVICE = 'Name your header with --map, as in --map "member_id=Card Number".'
_MEMBER_FACTS = ("birth_date", "diagnoses", "programs", "risk_categories")


def open_table(
    path: Path, column_map: ColumnMap, notes: ReadingNotes, *, is_parquet: bool, of_members: bool
) -> list[Source]:
    def lacking(headers: Sequence[str]) -> list[str]:
        if desynpuf.is_beneficiary_file(headers):
            return []
        if of_members:
            found = column_map.locate(headers, MEMBER_HEADERS)
            facts = [] if found.keys() & _MEMBER_FACTS else [" or ".join(_MEMBER_FACTS)]
            return [*({"member_id"} - found.keys()), *facts]
        if desynpuf.is_carrier_file(headers):
            return []
        found = column_map.locate(headers, CLAIM_HEADERS)
        return [name for name in REQUIRED_COLUMNS if name not in found]

    if is_parquet:
        sheets, search = [_open_parquet(path, column_map)], HeaderSearch(lacking)
        if not search.accepts(sheets[0].headers):
            raise InputError(f"{path}: {search.explain(_ADVICE)}")
    else:
        sheets = open_sheets(path, lacking, advice=_ADVICE)
    sources = []
    for sheet in sheets:
        for title in sheet.passed_over:
            notes.remark(f'{path}: the sheet "{title}" was not read, as it lacks the headers.')
        batches = sheet.read if is_parquet else sheet.batches
        if desynpuf.is_carrier_file(sheet.headers):
            sources.append(desynpuf.open_carrier_claims(sheet, batches, notes))
            continue
        holds_claims = not (of_members or desynpuf.is_beneficiary_file(sheet.headers))
        source = _table_source(sheet, batches, column_map, notes, holds_claims=holds_claims)
        source.stores_numbers, source.may_be_damaged = sheet.separator is None, not is_parquet
        sources.append(source)
    return sources


def _table_source(
    sheet: Sheet,
    batches: Batches,
    column_map: ColumnMap,
    notes: ReadingNotes,
    *,
    holds_claims: bool,
) -> Source:
    found = column_map.locate(sheet.headers, CLAIM_HEADERS if holds_claims else MEMBER_HEADERS)
    column_map.note_used(found, sheet.headers)
    single = [positions[0] for positions in found.values() if len(positions) == 1]
    refuse_repeated_headers(sheet.name, sheet.headers, single)
    taken = list(dict.fromkeys(position for positions in found.values() for position in positions))
    if unused := [header for at, header in enumerate(sheet.headers) if header and at not in taken]:
        more = f" and {len(unused) - 12} more" if len(unused) > 12 else ""
        notes.remark(f"{sheet.name}: columns not used: {', '.join(unused[:12])}{more}.")
    columns = {name: ", ".join(sheet.headers[at] for at in found[name]) for name in found}
    system = None if "diagnosis_system" in found else _system_in(columns.get("diagnoses", ""))
    if system:
        columns["diagnosis_system"] = columns["diagnoses"]

    def frames() -> Iterator[pl.DataFrame]:
        for batch in batches(taken):
            frame = _under_our_names(batch, found)
            yield frame.with_columns(diagnosis_system=pl.lit(system)) if system else frame

    return Source(sheet.name, columns, frames, holds_claims=holds_claims)


def _under_our_names(batch: pl.DataFrame, found: Mapping[str, Sequence[int]]) -> pl.DataFrame:
    columns = [batch[name] for name in (ROW, FAULT) if name in batch.columns]
    for name, positions in found.items():
        parts = [batch[str(position)] for position in positions]
        if len(parts) > 1:
            joined = pl.concat_str(map(as_text, parts), separator="|", ignore_nulls=True)
            parts = pl.select(joined).get_columns()
        columns.append(parts[0].alias(name))
    return pl.DataFrame(columns)


def _system_in(headers: str) -> str | None:
    """The diagnosis system that headers such as "ICD-9 Code" state."""
    stated = set(re.findall("icd(9|10)", header_key(headers)))
    return stated.pop() if len(stated) == 1 else None


def _open_parquet(path: Path, column_map: ColumnMap) -> Sheet:
    scan = pl.scan_parquet(path.resolve(), glob=False)
    with _as_parquet(path):
        schema = scan.collect_schema()
    # Parquet keeps a column of few values as a dictionary, which becomes categories at no cost.
    found = column_map.locate(schema.names(), CLAIM_HEADERS)
    few = [schema.names()[at] for name in ("code", "tooth") for at in found.get(name, ())]
    scan = scan.cast({name: pl.Categorical() for name in few if schema[name] == pl.String})

    def read(positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        for name, dtype in (list(schema.items())[position] for position in positions):
            inner = dtype.inner if isinstance(dtype, pl.List) else dtype
            if inner.is_nested() or inner == pl.Duration:
                raise InputError(f'{path}: the column "{name}" holds {dtype}. Save it as text.')
        chosen = scan.select(pl.nth(position).alias(str(position)) for position in positions)
        chosen = chosen.cast({pl.Binary: pl.String})
        chosen = chosen.with_row_index(ROW, 1).cast({ROW: pl.Int64})
        with _as_parquet(path):
            yield from chosen.collect_batches(chunk_size=_PARQUET_CELLS_AT_ONCE // len(positions))

    return Sheet(str(path), tuple(schema.names()), read)


@contextmanager
def _as_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{path}: the Parquet file is damaged or cut short. Export it again."
        ) from error
