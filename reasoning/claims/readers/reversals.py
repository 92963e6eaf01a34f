"""Matches negative, void and corrected lines with the lines that they undo."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import polars as pl

from .source import ACTION, Action

UNMATCHED = "reversal with no original in the input"
_POSITION = "#position"


@dataclass(eq=False, slots=True)
class _Line:
    position: int
    member: str
    claim: str | None
    number: int | None
    day: date
    code: str
    tooth: str | None
    provider: str | None
    units: float
    cents: int | None
    status: str | None
    names: str | None
    is_negative: bool
    is_undoing: bool
    is_spent: bool = False
    is_undone: bool = False


def _size(line: _Line) -> tuple:
    return abs(line.units), abs(line.cents or 0)


def _service(line: _Line) -> tuple:
    return line.day, line.code, line.tooth


@dataclass(frozen=True)
class _Match:
    key: Callable[[_Line], object]  # None matches nothing
    serves: Callable[[_Line], bool] = lambda line: line.is_negative
    within_claim: bool = True


# From the surest match to the loosest. A void line does not reach outside its own claim, as it is
# usually a duplicate that was caught.
_MATCHES = (
    _Match(lambda line: (line.number, *_service(line), *_size(line)), lambda line: True),
    _Match(lambda line: (*_service(line), *_size(line))),
    _Match(lambda line: line.number, lambda line: not line.is_negative),
    _Match(_service, lambda line: line.is_negative or line.number is None),
    _Match(lambda line: (line.day, line.code), lambda line: line.is_negative and not line.tooth),
    _Match(lambda line: (*_service(line), line.provider, *_size(line)), within_claim=False),
    _Match(
        lambda line: (*_service(line), line.provider),
        lambda line: line.is_negative or (line.status is None and not line.names),
        within_claim=False,
    ),
    _Match(
        lambda line: (line.day, line.code),
        lambda line: line.is_negative and not (line.tooth or line.provider),
        within_claim=False,
    ),
)


def apply_reversals(lines: pl.DataFrame, is_negative: pl.Expr) -> pl.DataFrame:
    """Sets `status` on what is undone, and reduces lines that are undone in part."""
    status = pl.col("status")
    is_void = status.eq_missing("void") & pl.col(ACTION).ne_missing(Action.CANCEL)
    corrects = status.is_null() & pl.col(ACTION).eq_missing(Action.CORRECT)
    reverses = is_negative & (status.is_null() | is_void)
    rows = lines.with_row_index(_POSITION).with_columns(undoes=reverses | is_void | corrects)
    near = _near(rows, reverses | corrects)
    if near.is_empty():
        return lines
    parsed = [
        _Line(*row)
        for row in near.filter(pl.col("undoes") | ~is_negative)
        .sort("claim_id", "line", "service_date", "code", "units", "amount_cents")
        .select(
            _POSITION, "member_id", "claim_id", "line", "service_date", "code", "tooth",
            "provider_id", pl.col("units").fill_null(1.0), "amount_cents", "status",
            "original_claim_id", is_negative.alias("#negative"), "undoes",
        )
        .iter_rows()
    ]  # fmt: skip
    _match(parsed)
    parsed.sort(key=lambda line: line.position)
    positions = [line.position for line in parsed]
    changed = {"status": "status", "units": "units", "amount_cents": "cents"}
    return lines.with_columns(
        lines[name]
        .clone()
        .scatter(
            positions, pl.Series([getattr(line, field) for line in parsed], dtype=lines[name].dtype)
        )
        for name, field in changed.items()
    )


def _near(rows: pl.DataFrame, reaches_out: pl.Expr) -> pl.DataFrame:
    """The few lines that could undo or be undone, which are then matched one by one."""
    if not rows["undoes"].any():
        return rows.clear()
    undoes = pl.col("undoes")
    service = pl.struct("member_id", "service_date", "code").hash()
    named = pl.when(undoes).then("original_claim_id").fill_null(pl.col("claim_id"))
    claim = pl.struct("member_id", named.alias("claim")).hash()
    rows = rows.with_columns(service=service, claim=claim)
    service, claim = pl.col("service"), pl.col("claim")
    rows = rows.with_columns(same_service=service.is_in(service.filter(reaches_out).implode()))
    rows = rows.filter(pl.col("same_service") | claim.is_in(claim.filter(undoes).implode()))
    # Most void claims have no live line left to undo.
    return rows.filter(pl.col("same_service") | pl.col("status").is_null().any().over("claim"))


def _match(lines: list[_Line]) -> None:
    # Lines are taken from the end: the earliest goes first, and before it one already marked void.
    originals = sorted(
        (line for line in reversed(lines) if not line.is_negative),
        key=lambda line: {"denied": 0, None: 1}.get(line.status, 2),
    )
    waiting = [line for line in lines if line.is_undoing]
    for match in _MATCHES:
        served = [line for line in waiting if not line.is_spent and match.serves(line)]
        members = {line.member for line in served}
        # What a negative line may undo, and what any other may.
        targets: dict[tuple, list[_Line]] = defaultdict(list)
        for line in originals:
            if line.member in members and (key := match.key(line)) is not None:
                claim = line.claim if match.within_claim else ""
                targets[line.member, claim, key, True].append(line)
                if line.status is None and not line.is_undoing:
                    targets[line.member, claim, key, False].append(line)
        for line in served:
            claim = (line.names or line.claim) if match.within_claim else ""
            found = targets.get((line.member, claim, match.key(line), line.is_negative), [])
            while found and claim is not None and not line.is_spent:
                if found[-1].is_undone:
                    found.pop()
                else:
                    _undo(found[-1], line)
    for line in waiting:
        if line.is_negative and line.status != "reversal":
            line.status = UNMATCHED


def _undo(original: _Line, by: _Line) -> None:
    """Fewer units or less money than the original leaves the rest of it standing."""
    by.is_spent = True
    fate = by.status or "replaced"
    if by.is_negative:
        by.status, fate = "reversal", "reversed"
        units = original.units + by.units if by.units < 0 else original.units
        cents = original.cents + by.cents if original.cents is not None and by.cents else None
        if units > 0 and (by.units < 0 or (cents or 0) > 0):
            original.units, original.cents = units, None if cents is None else max(cents, 0)
            return
        if units < 0:  # one reversal may stand for several lines
            by.units, by.cents, by.is_spent = units, cents and min(cents, 0), False
    original.status, original.is_undone = original.status or fate, True
