"""Claims and members in tables: CSV, workbooks, Parquet and flat JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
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

_ADVICE = 'Name your header with --map, as in --map "member_id=Card Number".'
_MEMBER_FACTS = ("birth_date", "diagnoses", "programs", "risk_categories")
# Findings, comparisons and duplicates name claim lines too. Left in a folder of claims, they would
# count those lines twice.
_OUR_OUTPUTS = (
    {"rule_id", "outcome", "amount_at_risk"},
    {"first_outcome", "second_outcome"},
    {"first_claim_id", "first_line"},
)


class Tables:
    """Opens tables as sources of claims, or of members."""

    def __init__(self, column_map: ColumnMap, notes: ReadingNotes, *, of_members: bool) -> None:
        self._column_map, self._notes, self._of_members = column_map, notes, of_members

    def below_headers(self, path: Path) -> list[Source]:
        """Delimited text or a workbook, in which the header row must be sought."""
        sources = []
        for sheet in open_sheets(path, self._lacking, advice=_ADVICE):
            for title in sheet.passed_over:
                self._notes.remark(
                    f'{path}: the sheet "{title}" was not read, as it lacks the headers.'
                )
            sources += self._sources(sheet, sheet.batches, may_be_damaged=True)
        return sources

    def with_names(self, sheet: Sheet, *, unit: str, may_be_damaged: bool) -> list[Source]:
        """Parquet or JSON, whose columns have names."""
        search = HeaderSearch(self._lacking)
        if not search.accepts(sheet.headers):
            raise InputError(f"{sheet.name}: {search.explain(_ADVICE)}")
        sources = self._sources(sheet, sheet.read, may_be_damaged=may_be_damaged)
        return [replace(source, unit=unit) for source in sources]

    def _lacking(self, headers: Sequence[str]) -> list[str]:
        if desynpuf.is_beneficiary_file(headers):
            return []
        if self._of_members:
            found = self._column_map.locate(headers, MEMBER_HEADERS)
            facts = [] if found.keys() & _MEMBER_FACTS else [" or ".join(_MEMBER_FACTS)]
            return [*({"member_id"} - found.keys()), *facts]
        if desynpuf.is_carrier_file(headers):
            return []
        found = self._column_map.locate(headers, CLAIM_HEADERS)
        return [name for name in REQUIRED_COLUMNS if name not in found]

    def _sources(self, sheet: Sheet, batches: Batches, *, may_be_damaged: bool) -> list[Source]:
        notes = self._notes
        if any(marks <= set(sheet.headers) for marks in _OUR_OUTPUTS):
            notes.remark(f"{sheet.name} was not read: it is the result of a check, not claims.")
            return []
        if desynpuf.is_carrier_file(sheet.headers):
            notes.fixed_layouts.add(sheet.name)
            return [desynpuf.open_carrier_claims(sheet, batches, notes)]
        if desynpuf.is_beneficiary_file(sheet.headers):
            notes.fixed_layouts.add(sheet.name)
        holds_claims = not (self._of_members or desynpuf.is_beneficiary_file(sheet.headers))
        source = _table_source(sheet, batches, self._column_map, notes, holds_claims=holds_claims)
        source.stores_numbers, source.may_be_damaged = sheet.separator is None, may_be_damaged
        return [source]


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
    unused = [header for at, header in enumerate(sheet.headers) if header and at not in taken]
    if unused and sheet.name not in notes.fixed_layouts:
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
