"""Turns a source's raw cells into typed lines, and sets apart the rows that cannot be read."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from ....kg.files.sheet import FAULT
from ..lines import REQUIRED_COLUMNS, ReadingNotes
from .column_reader import ColumnReader, as_text
from .conventions import DECIMAL_MARK, Convention
from .fields import make_fields
from .options import ReadingOptions
from .rejects import Rejects
from .source import CARRIED, Source
from .values.diagnoses import ICD9, ICD10, ICD10_START

# Databases put 1 January 1900, or an earlier day, where they have no date.
NO_DATE = date(1900, 1, 1)
_LAST_SERVICE_DATE = date(2199, 12, 31)
_TOTAL = r"(?i)^\s*((grand|sub)[ -]?)?(totals?|sum)\b|\btotals?:?\s*$"


def clean_frames(
    source: Source, options: ReadingOptions, notes: ReadingNotes, rejects: Rejects
) -> Iterator[pl.DataFrame]:
    cleaner = _Cleaner(source, options, notes, rejects)
    is_empty = True
    for frame in source.frames():
        is_empty = is_empty and frame.is_empty()
        yield cleaner.clean(frame)
    if is_empty and not source.is_standard:
        notes.remark(f"{source.name} has no rows below its header.")


class _Cleaner:
    def __init__(
        self, source: Source, options: ReadingOptions, notes: ReadingNotes, rejects: Rejects
    ) -> None:
        self._source, self._notes, self._rejects = source, notes, rejects
        self._required = REQUIRED_COLUMNS if source.holds_claims else ("member_id",)
        self._readers: list[ColumnReader] = []
        for name, field in make_fields(source, options, self._remark).items():
            if name not in source.columns:
                continue
            convention = None
            if field.question is DECIMAL_MARK:
                stated = "point" if source.is_standard else options.decimal_mark
                convention = Convention(DECIMAL_MARK, stated, source, source.columns[name])
            elif field.question:
                stated = options.date_order
                convention = Convention(field.question, stated, source, source.columns[name])
            self._readers.append(ColumnReader(name, field, convention, source, self._look_further))

    def clean(self, raw: pl.DataFrame) -> pl.DataFrame:
        columns = {name: raw[name] for name in CARRIED if name in raw.columns}
        faults = [raw[FAULT]] if FAULT in raw.columns else []
        for reader in self._readers:
            typed, causes = reader.read(raw)
            for column in typed:
                earlier = columns.get(column.name)
                columns[column.name] = column if earlier is None else _combine(earlier, column)
            if causes is not None:
                faults.append(causes)
        faults += self._check_required(raw, columns)
        lines = pl.DataFrame(list(columns.values()))
        if self._source.holds_claims:
            self._notes.lines_read += lines.height
            lines = with_diagnoses(lines, pl.col("service_date"))
        if "service_end" in lines.columns:
            end = pl.col("service_end")
            lines = lines.with_columns(pl.when(end > pl.col("service_date")).then(end))
        faults = [fault for fault in faults if fault.null_count() < len(fault)]
        return self._set_aside(raw, lines, faults) if faults else lines

    def _check_required(self, raw: pl.DataFrame, columns: dict[str, pl.Series]) -> list[pl.Series]:
        def fault(where: pl.Series, cause: str | pl.Series) -> pl.Series:
            return pl.select(pl.when(where).then(pl.lit(cause))).to_series()

        headers = self._source.columns
        faults = [
            fault(columns[name].is_null(), f"{headers[name]} is blank. Fill it in")
            for name in self._required
            if columns[name].has_nulls()
        ]
        if (dates := columns.get("service_date")) is not None:
            wrong = ~dates.is_between(NO_DATE, _LAST_SERVICE_DATE, closed="right")
            if wrong.any():
                cited = f'{headers["service_date"]} "' + as_text(raw["service_date"])
                faults.append(fault(wrong, cited + '" is not a possible date of service. Mend it'))
        return faults

    def _set_aside(
        self, raw: pl.DataFrame, lines: pl.DataFrame, faults: list[pl.Series]
    ) -> pl.DataFrame:
        causes = pl.select(pl.coalesce(faults).alias(FAULT)).to_series()
        bad = causes.is_not_null()
        rows, unread = raw.with_columns(causes).filter(bad), lines.filter(bad)
        if self._source.holds_claims:
            is_total = self._is_total(raw.filter(bad), unread)
            # A claim is often denied for the very fault that makes it unreadable.
            is_denied = unread.get_column("status", default=pl.Series([""])).eq_missing("denied")
            self._notes.leave_out("total row", int(is_total.sum()))
            self._notes.leave_out("denied", int((is_denied & ~is_total).sum()))
            rows = rows.filter(~(is_total | is_denied))
        self._rejects.add(self._source, rows)
        return lines.filter(~bad)

    def _is_total(self, rows: pl.DataFrame, lines: pl.DataFrame) -> pl.Series:
        """Rows that say "Total" or hold only numbers, with no date and no code of their own."""
        texts = rows.select(as_text(rows[name]).fill_null("") for name in self._source.columns)
        says_total = pl.any_horizontal(pl.all().str.contains(_TOTAL))
        is_blank = pl.exclude("units", "amount", "billed").str.strip_chars() == ""
        # The cells of a broken row are blank only because they could not be read.
        is_whole = rows[FAULT].is_null() if FAULT in rows.columns else True
        no_code = (pl.col("code").str.strip_chars() == "") | pl.col("code").str.contains(_TOTAL)
        looks_so = texts.select((says_total & no_code) | (pl.all_horizontal(is_blank) & is_whole))
        return (
            looks_so.to_series() & lines["service_date"].is_null() & (not self._source.is_standard)
        )

    def _look_further(self, undecided: ColumnReader) -> None:
        """Reads ahead for a cell that decides a column's convention.

        One program wrote all the numbers of a file, so its other columns may tell the decimal mark.
        """
        convention = undecided.convention
        assert convention is not None
        is_number = convention.question is DECIMAL_MARK
        if is_number and self._source.stores_numbers:
            convention.possible = {"point"}
            return
        others = [r for r in self._readers if is_number and r.field.question is DECIMAL_MARK]
        for frame in self._source.frames():
            for reader in dict.fromkeys([undecided, *others]):
                reader.survey(frame)
            if len(convention.possible) == 1:
                return
        agreed = convention.possible.intersection(
            *(reader.convention.possible for reader in others if reader.convention)
        )
        convention.possible = agreed or convention.possible

    def _remark(self, sentence: str) -> None:
        self._notes.remark(f"{self._source.name}: {sentence}")


def with_diagnoses(lines: pl.DataFrame, day: pl.Expr, name: str = "diagnoses") -> pl.DataFrame:
    """Picks the reading in the system that the file states, else in the one in use on `day`."""
    if ICD9 not in lines.columns:
        return lines
    picked = lines[ICD9]
    if ICD10 in lines.columns:
        choice = pl.when(is_icd10(lines, day)).then(pl.coalesce(ICD10, ICD9)).otherwise(ICD9)
        picked = lines.select(choice).to_series()
    others = [column for column in lines if column.name not in (ICD9, ICD10)]
    return pl.DataFrame([*others, picked.alias(name)])


def is_icd10(rows: pl.DataFrame, day: pl.Expr) -> pl.Expr:
    if "diagnosis_system" not in rows.columns:
        return day >= ICD10_START
    return (pl.col("diagnosis_system") == ICD10).fill_null(day >= ICD10_START)


def _combine(earlier: pl.Series, later: pl.Series) -> pl.Series:
    """Two input columns fill one of ours. Modifiers add up; otherwise the later one leads."""
    if later.name != "modifiers":
        return later.fill_null(earlier)
    return (earlier + "|" + later).str.strip_chars("|").fill_null(later)
