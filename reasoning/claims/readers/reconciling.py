"""From all that the files say about some members to their live lines, each counted once."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import polars as pl

from ....kg.files.sheet import ROW
from ..lines import LINE_SCHEMA, ReadingNotes
from .rejects import Rejects
from .repeats import hash_columns, merge_copies_across_files, merge_repeats
from .replacements import mark_undone_claims
from .reversals import apply_reversals
from .source import ACTION, ALIAS, PERSON, SENT, SOURCE, SUBMISSION, Source

_MARKS = ("status", ACTION, "original_claim_id")
_SIGNED = ("units", "amount_cents", "billed_cents")
_READ_BY_UNDOING = {
    **{name: LINE_SCHEMA[name] for name in ("claim_id", "line", "tooth", "provider_id", *_SIGNED)},
    **dict.fromkeys((*_MARKS, SENT, ALIAS), pl.String()),
    SUBMISSION: pl.Int64(),
}
_IS_NEGATIVE = (
    (pl.col("units") < 0)
    | (pl.col("amount_cents") < 0)
    | ((pl.col("billed_cents") < 0) & (pl.col("amount_cents").fill_null(0) == 0))
).fill_null(False)
_POSITION_IN_CLAIM = "#position in claim"


def reconcile(
    lines: pl.DataFrame, sources: Sequence[Source], notes: ReadingNotes, rejects: Rejects
) -> pl.DataFrame:
    several_sources = sum(source.holds_claims for source in sources) > 1
    lines = _tell_people_apart(lines, notes)
    if "units" in lines.columns and lines["units"].has_nulls():
        lines = lines.with_columns(pl.col("units").fill_null(1.0))
    # Counted before any line is left out, so that a number is the row's place in its claim.
    lines = _with_positions(lines)
    lines = _without_undone(lines, sources, notes, several_sources=several_sources)
    return _with_ids(merge_repeats(lines, sources, notes, rejects), sources)


def _without_undone(
    lines: pl.DataFrame, sources: Sequence[Source], notes: ReadingNotes, *, several_sources: bool
) -> pl.DataFrame:
    def has(name: str) -> bool:
        return name in lines.columns and lines[name].null_count() < lines.height

    negative = any(lines[name].min() < 0 for name in _SIGNED if has(name))  # type: ignore[operator]
    acts = has(ACTION) or has("original_claim_id")
    if not (negative or acts or has("status")):
        return lines
    if negative or acts or (lines["status"] == "void").any():
        columns = [*dict.fromkeys([*lines.columns, "status"])]
        absent = {
            name: dtype for name, dtype in _READ_BY_UNDOING.items() if name not in lines.columns
        }
        lines = lines.with_columns(
            pl.lit(None, dtype).alias(name) for name, dtype in absent.items()
        )
        if several_sources:
            kind = [_IS_NEGATIVE, *map(pl.col, (*_MARKS, SENT))]
            lines = merge_copies_across_files(lines, sources, notes, kind)
        if acts:
            lines = mark_undone_claims(lines, _IS_NEGATIVE)
        lines = apply_reversals(lines, _IS_NEGATIVE).select(columns)
    for cause, count in sorted(lines["status"].drop_nulls().value_counts().iter_rows()):
        notes.leave_out(cause, count)
    return lines.filter(pl.col("status").is_null())


def _tell_people_apart(lines: pl.DataFrame, notes: ReadingNotes) -> pl.DataFrame:
    if PERSON not in lines.columns:
        return lines
    # A birth date is surer than a first name, which may be Robert on one claim and Bob on the next.
    undated = (
        pl.col("birth_date").filter(pl.col(PERSON).is_not_null()).null_count().over("member_id")
    )
    mark = pl.when(undated == 0).then(pl.col("birth_date").dt.strftime("%Y%m%d")).otherwise(PERSON)
    lines = lines.with_columns(pl.when(pl.col(PERSON).is_not_null()).then(mark).alias(PERSON))
    person = pl.col(PERSON)
    shared = person.min().over("member_id") != person.max().over("member_id")
    is_shared = lines.select(shared & person.is_not_null()).to_series()
    if not is_shared.any():
        return lines
    notes.remark(
        "Some member ids in the X12 input stand for more than one person. Each person is checked "
        "apart, with the birth date or first name added to the id."
    )
    apart = pl.when(is_shared).then(pl.format("{}/{}", "member_id", PERSON))
    return lines.with_columns(member_id=apart.otherwise("member_id"))


def _with_positions(lines: pl.DataFrame) -> pl.DataFrame:
    """Counts the rows of each claim, where the input does not number them all."""
    if "claim_id" not in lines.columns:
        return lines
    if "line" in lines.columns and not lines["line"].has_nulls():
        return lines
    claims = hash_columns(lines, "member_id", "claim_id")
    order = np.argsort(claims, kind="stable")
    claims, steps = claims[order], np.arange(lines.height, dtype=np.int32)
    starts = np.maximum.accumulate(np.where(claims != np.roll(claims, 1), steps, 0))
    positions = np.empty_like(steps)
    positions[order] = steps - starts + 1
    if lines["claim_id"].has_nulls():
        positions[lines["claim_id"].is_null().to_numpy()] = 1
    return lines.hstack([pl.Series(_POSITION_IN_CLAIM, positions)])


def _with_ids(lines: pl.DataFrame, sources: Sequence[Source]) -> pl.DataFrame:
    filled = {}
    if "line" not in lines.columns or lines["line"].has_nulls():
        position = pl.lit(1, pl.Int32)
        if _POSITION_IN_CLAIM in lines.columns:
            position = pl.col(_POSITION_IN_CLAIM)
            if "line" in lines.columns:  # after the claim's lines that have a number
                position += pl.col("line").max().over("member_id", "claim_id").fill_null(0)
        filled["line"] = pl.coalesce("line", position) if "line" in lines.columns else position
    if "claim_id" not in lines.columns or lines["claim_id"].has_nulls():
        names = [PurePath(source.name).name for source in sources]
        if len(set(names)) < len(names):
            names = [source.name for source in sources]
        # Padded, so that ids sort as the rows do.
        row = pl.col(ROW).cast(pl.String).str.zfill(8)
        made = pl.format("{}:{}", pl.lit(pl.Series(names)).gather(pl.col(SOURCE)), row)
        filled["claim_id"] = pl.coalesce("claim_id", made) if "claim_id" in lines.columns else made
    return lines.with_columns(**filled) if filled else lines
