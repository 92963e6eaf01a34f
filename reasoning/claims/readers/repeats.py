"""Makes a claim line that was given more than once count once."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
import polars as pl

from ....kg.files.sheet import FAULT, ROW
from ..lines import LINE_SCHEMA, ReadingNotes
from .rejects import Rejects
from .source import SOURCE, Source

REPEATED = "given more than once"
_POSITION, _KEY = "#position", "#key"
_VALUES = [name for name in LINE_SCHEMA if name not in ("member_id", "claim_id", "is_history")]
_CLAIM = ("member_id", "claim_id")


def merge_copies_across_files(
    lines: pl.DataFrame, sources: Sequence[Source], notes: ReadingNotes, kind: Sequence[pl.Expr]
) -> pl.DataFrame:
    """Merges copies that agree and are of one `kind`, before reversals are matched.

    Copies within a file stay, as the second may be the payment that followed a reversal.
    """
    suspects = _suspects(lines, several_sources=True)
    if suspects.is_empty():
        return lines
    suspects = suspects.with_columns(_identity(suspects, sources))
    key = [pl.col(_KEY), *kind, pl.col("service_date"), pl.col("code")]
    copies = suspects.with_columns(_rank([*key, _occurrence(suspects, key)]))
    return _merge(lines, copies.filter(_difference(copies).is_null()), notes)


def merge_repeats(
    lines: pl.DataFrame, sources: Sequence[Source], notes: ReadingNotes, rejects: Rejects
) -> pl.DataFrame:
    """Merges the copies of each live line. Copies that disagree cannot be read."""
    suspects = _suspects(lines, several_sources=sum(s.holds_claims for s in sources) > 1)
    if suspects.is_empty():
        return lines
    copies = suspects.with_columns(_identity(suspects, sources))
    copies = copies.with_columns(_difference(copies).alias(FAULT))
    disagreeing = copies.filter(pl.col(FAULT).is_not_null())
    if not disagreeing.is_empty():
        _reject(disagreeing, sources, rejects)
    return _merge(lines, copies.filter(pl.col(FAULT).is_null()), notes, disagreeing[_POSITION])


def hash_columns(lines: pl.DataFrame, *names: str) -> np.ndarray:
    return pl.DataFrame([lines[name] for name in names]).hash_rows().to_numpy()


def _suspects(lines: pl.DataFrame, *, several_sources: bool) -> pl.DataFrame:
    """The few lines that may be copies, found by hashing, which is far cheaper than grouping."""
    absent = [name for name in ("claim_id", "line") if name not in lines.columns]
    all_numbered = not (absent or lines["line"].has_nulls() or lines["claim_id"].has_nulls())
    if all_numbered and not several_sources and _ascends(lines):
        return pl.DataFrame()
    suspect = np.zeros(lines.height, dtype=bool)
    if not absent:
        hashes = hash_columns(lines, "claim_id", "line")
        if not all_numbered:
            numbered = (lines["line"].is_not_null() & lines["claim_id"].is_not_null()).to_numpy()
            suspect = _among(hashes, _repeated(hashes[numbered]))
        else:
            suspect = _among(hashes, _repeated(hashes))
    if several_sources and not all_numbered:
        names = [name for name in (*_CLAIM, "service_date", "code") if name not in absent]
        hashes = hash_columns(lines, *names)
        order = np.argsort(hashes)
        ordered, origins = hashes[order], lines[SOURCE].to_numpy()[order]
        in_two = (ordered[1:] == ordered[:-1]) & (origins[1:] != origins[:-1])
        suspect |= _among(hashes, ordered[1:][in_two])
    if not suspect.any():
        return pl.DataFrame()
    blanks = {name: pl.lit(None, LINE_SCHEMA[name]) for name in absent}
    return lines.with_row_index(_POSITION).filter(suspect).with_columns(**blanks)


def _ascends(lines: pl.DataFrame) -> bool:
    """Whether each line comes strictly after the one before, as in most extracts."""
    claim, line = pl.col("claim_id"), pl.col("line")
    rises = (claim > claim.shift()) | (claim == claim.shift()) & (line > line.shift())
    return lines.lazy().select(rises.all()).collect(engine="streaming").item()


def _repeated(hashes: np.ndarray) -> np.ndarray:
    ordered = np.sort(hashes)
    return ordered[1:][ordered[1:] == ordered[:-1]]


def _among(hashes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    if not len(wanted):
        return np.zeros(len(hashes), dtype=bool)
    return pl.Series(hashes).is_in(pl.Series(wanted).implode()).to_numpy(writable=True)


def _identity(lines: pl.DataFrame, sources: Sequence[Source]) -> pl.Expr:
    """A number that the copies of one claim line share.

    Without line numbers, the second row for a service in one file is the second in another.
    Without a claim id either, the rows must be alike in every value.
    """
    has_id = pl.col("claim_id").is_not_null()
    numbered = has_id & pl.col("line").is_not_null().all().over(_CLAIM)
    reusing = [number for number, source in enumerate(sources) if source.reuses_claim_ids]
    by_service = ~numbered | pl.col(SOURCE).is_in(reusing).any().over(_CLAIM)
    key = [
        *map(pl.col, _CLAIM),
        pl.when(numbered).then("line"),
        *(pl.when(by_service).then(name) for name in ("service_date", "code")),
        *(pl.when(~numbered).then(name) for name in ("tooth",) if name in lines.columns),
        *(pl.when(~has_id).then(name) for name in _values(lines)),
    ]
    service = lines.select(_rank(key)).to_series()
    occurrence = _occurrence(lines, [pl.lit(service)])
    return _rank([pl.lit(service), pl.when(~numbered).then(occurrence)])


def _occurrence(lines: pl.DataFrame, key: Sequence[pl.Expr]) -> pl.Expr:
    """Counts the rows of one file that share the key, in an order that is not the file's."""
    group = lines.select(_rank([*key, pl.col(SOURCE)])).to_series()
    values = [name for name in _values(lines) if name != "line"]
    counted = lines.with_columns(group).select(
        pl.int_range(pl.len()).over(_KEY, order_by=values).alias("#occurrence")
    )
    return pl.lit(counted.to_series())


def _rank(key: Sequence[pl.Expr]) -> pl.Expr:
    return pl.struct(part.alias(str(n)) for n, part in enumerate(key)).rank("dense").alias(_KEY)


def _values(lines: pl.DataFrame) -> list[str]:
    return [name for name in _VALUES if name in lines.columns]


def _difference(copies: pl.DataFrame) -> pl.Expr:
    """The first column in which copies disagree. An unknown value agrees with any other."""
    return pl.coalesce(
        pl.when(pl.col(name).min().over(_KEY) != pl.col(name).max().over(_KEY)).then(pl.lit(name))
        for name in _values(copies)
    )


def _merge(
    lines: pl.DataFrame,
    copies: pl.DataFrame,
    notes: ReadingNotes,
    rejected: pl.Series | None = None,
) -> pl.DataFrame:
    copies = copies.filter(pl.len().over(_KEY) > 1)
    known = [
        pl.col(name).first(ignore_nulls=True) for name in lines.columns if name != "is_history"
    ]
    if "is_history" in lines.columns:
        known.append(pl.col("is_history").all())
    merged = copies.sort(SOURCE, ROW).group_by(_KEY, maintain_order=True).agg(known)
    notes.leave_out(REPEATED, copies.height - merged.height)
    keep = np.ones(lines.height, dtype=bool)
    keep[copies[_POSITION].to_numpy()] = False
    if rejected is not None:
        keep[rejected.to_numpy()] = False
    return lines if keep.all() else pl.concat([lines.filter(keep), merged.select(lines.columns)])


def _reject(copies: pl.DataFrame, sources: Sequence[Source], rejects: Rejects) -> None:
    causes = []
    copies = copies.sort(_KEY, SOURCE, ROW)
    for _, group in groupby(copies.iter_rows(named=True), itemgetter(_KEY)):
        rows = list(group)
        name = rows[0][FAULT]
        examples = list({row[name]: row for row in rows if row[name] is not None}.values())
        for row in rows:
            other = next(example for example in examples if example[name] != row[name])
            causes.append(
                f'this line of claim "{row["claim_id"]}" is also in '
                f"{sources[other[SOURCE]].place(other[ROW])}, where {name.removesuffix('_cents')} "
                f"is {_show(other, name)}, not {_show(row, name)}. Keep the right one"
            )
    money = {
        name.removesuffix("_cents"): pl.col(name).cast(pl.Decimal(38, 2)) / 100
        for name in copies.columns
        if name.endswith("_cents")
    }
    rows = copies.with_columns(pl.Series(FAULT, causes), **money).sort(SOURCE, ROW)
    for (number,), part in rows.group_by(SOURCE, maintain_order=True):
        rejects.add(sources[number], part)


def _show(row: dict, name: str) -> str:
    if row[name] is not None and name.endswith("_cents"):
        return f"{row[name] / 100:.2f}"
    return "blank" if row[name] in (None, "") else f'"{row[name]}"'
