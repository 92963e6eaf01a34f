"""Adds to each line what is known of its member on the date of service."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from ..lines import ReadingNotes
from .cleaning import NO_DATE, is_icd10, with_diagnoses
from .values.diagnoses import ICD9, ICD10

_DAY = pl.col("service_date")
_SPANS = {
    "programs": ("program_start", "program_end"),
    "risk_categories": ("risk_start", "risk_end"),
}
_KNOWN = "#known"


class Members:
    def __init__(
        self, frames: Sequence[pl.DataFrame], notes: ReadingNotes, *, listed: bool
    ) -> None:
        """`listed` says that the user gave a members file, which should name every member."""
        self._notes, self._listed = notes, listed
        self._births = _births(frames, notes)
        self._ids = pl.concat(frame["member_id"] for frame in frames).unique()
        self._facts = {
            name: pl.concat((_spans(f, name) for f in frames if name in f.columns), how="diagonal")
            for name in (*_SPANS, ICD9)
            if any(name in frame.columns for frame in frames)
        }
        self._missing = 0

    def add_to(self, lines: pl.DataFrame) -> pl.DataFrame:
        if self._listed:
            seen = lines["member_id"].unique()
            self._missing += int((~seen.is_in(self._ids.implode())).sum())
        if self._births is not None:
            lines = self._with_births(lines, self._births)
        for name, spans in self._facts.items():
            lines = _with_facts(lines, name, spans)
        return lines

    def remark_on_missing(self) -> None:
        if self._missing:
            self._notes.remark(
                f"Members with claims who are not in the members file: {self._missing:,}. What it "
                "would say of them is unknown. Ids must match exactly, leading zeros included."
            )

    def _with_births(self, lines: pl.DataFrame, births: pl.DataFrame) -> pl.DataFrame:
        lines = lines.join(births, on="member_id", how="left", maintain_order="left")
        if "birth_date" not in lines.columns:
            return lines.rename({_KNOWN: "birth_date"})
        own = pl.when(pl.col("birth_date") > NO_DATE).then("birth_date")
        differ = (own != pl.col(_KNOWN)).fill_null(False)
        if lines.select(differ.any()).item():
            self._notes.remark(
                "Some claims give another birth date than the member's record. "
                "The age on those lines is unknown."
            )
        birth = pl.when(~differ).then(pl.coalesce(own, _KNOWN))
        return lines.with_columns(birth_date=birth).drop(_KNOWN)


def without_impossible_births(lines: pl.DataFrame, notes: ReadingNotes) -> pl.DataFrame:
    if "birth_date" not in lines.columns:
        return lines
    birth = pl.col("birth_date")
    possible = birth.is_between(NO_DATE, _DAY, closed="right")
    if lines.select(possible.all()).item():
        return lines
    notes.remark(
        "Some birth dates are after the service, or are a stand-in such as 1900-01-01. "
        "The age on those lines is unknown."
    )
    return lines.with_columns(pl.when(possible).then(birth).alias("birth_date"))


def _births(frames: Sequence[pl.DataFrame], notes: ReadingNotes) -> pl.DataFrame | None:
    known = [f.select("member_id", "birth_date") for f in frames if "birth_date" in f.columns]
    if not known:
        return None
    births = pl.concat(known).filter(pl.col("birth_date") > NO_DATE).unique()
    single = births.unique("member_id", keep="none")
    if single.height < births.height:
        notes.remark("Some members have more than one birth date on record. None of them is used.")
    return single.rename({"birth_date": _KNOWN})


def _spans(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    """Each row's value with its first and last day. A blank day leaves that end open."""

    def day(*names: str) -> pl.Expr:
        return pl.coalesce(*(n for n in names if n in rows.columns), pl.lit(None, pl.Date))

    if name != ICD9:
        start, end = _SPANS[name]
        return rows.select(
            "member_id", name, start=day(start, "start_date"), end=day(end, "end_date")
        )
    start = day("diagnosis_date", "start_date")
    # Where neither a stated system nor a date of diagnosis decides, the service date will.
    in_icd10 = is_icd10(rows, day("diagnosis_date"))
    later = pl.coalesce(ICD10, ICD9) if ICD10 in rows.columns else pl.col(ICD9)
    return rows.filter(pl.col(ICD9).is_not_null()).select(
        "member_id",
        pl.when(in_icd10).then(later).otherwise(ICD9).alias(ICD9),
        pl.when(~in_icd10).then(ICD9).otherwise(later).alias(ICD10),
        start=start,
        end=pl.lit(None, pl.Date),
    )


def _with_facts(lines: pl.DataFrame, name: str, spans: pl.DataFrame) -> pl.DataFrame:
    days = lines.select("member_id", "service_date").unique()
    pairs = days.join(spans, on="member_id")
    if name == ICD9:
        name = "member_diagnoses"
        pairs = with_diagnoses(pairs, _DAY, name)
    holds = _DAY.is_between(pl.col("start").fill_null(date.min), pl.col("end").fill_null(date.max))
    values = pairs.select("member_id", "service_date", pl.when(holds).then(name).alias(_KNOWN))
    known = values.group_by("member_id", "service_date").agg(pl.col(_KNOWN).str.join("|"))
    lines = lines.join(known, on=["member_id", "service_date"], how="left", maintain_order="left")
    value = pl.col(_KNOWN)
    if name in lines.columns:
        # A blank on the line does not say that a member who is not on file has none.
        own = pl.col(name)
        value = pl.coalesce(own + "|" + value, value, pl.when(own != "").then(own))
    joined = lines.select(value).to_series()
    distinct = joined.unique().drop_nulls()
    tidy = ["|".join(sorted(set(text.split("|")) - {""})) for text in distinct]
    joined = joined.replace(distinct, pl.Series(tidy, dtype=pl.String))
    return lines.with_columns(joined.alias(name)).drop(_KNOWN)
