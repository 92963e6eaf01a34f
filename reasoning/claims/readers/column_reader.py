"""Turns one raw column into typed ones, parsing each distinct value once."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import partial

import polars as pl

from ....kg.files.sheet import ROW
from .conventions import Convention, Witness
from .fields import IDS, Field
from .source import Source
from .values.cell import BLANKS, Readings, Unreadable, bare
from .values.numbers import MAX_NUMBER

# Up to this many rows, a Python loop beats the fixed cost of calls into Polars.
_FEW_ROWS = 300
_MOST_REMEMBERED = 500_000
_BLANK_SPELLINGS = sorted(
    {case(word) for word in BLANKS for case in (str, str.upper, str.title)} | {"NaN"}
)
_DAMAGED_ID = r"^[\s'=]|\s$|[eE]\+|[.,]0+$"


class ColumnReader:
    def __init__(
        self,
        name: str,
        field: Field,
        convention: Convention | None,
        source: Source,
        look_further: Callable[["ColumnReader"], None],
    ) -> None:
        self.name, self.field, self.convention = name, field, convention
        self._source, self._look_further = source, look_further
        self._values: dict[str | None, object] = {}
        self._causes: dict[str | None, str] = {}

    def read(self, frame: pl.DataFrame) -> tuple[list[pl.Series], pl.Series | None]:
        """The typed columns and, if any cell is unreadable, the cause for each row."""
        raw = frame[self.name]
        if (typed := self._already_typed(raw)) is not None:
            return [typed], None
        cells = as_text(raw)
        if len(self._values) > _MOST_REMEMBERED:
            self._values.clear()
        if len(cells) <= _FEW_ROWS:
            return self._read_few(frame, cells.to_list())
        if self.name in IDS:
            return self._read_ids(frame, cells)
        distinct = cells.unique(maintain_order=self.convention is not None).drop_nulls()
        texts = [*distinct.to_list(), None]
        self._parse(frame, texts)
        columns, causes = self._columns(texts), self._faults(texts)
        if len(columns) == 1 and causes is None and columns[0].to_list() == texts:
            return [cells.alias(columns[0].name)], None
        positions = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
        positions = positions.fill_null(len(distinct))
        return [c.gather(positions) for c in columns], None if causes is None else causes.gather(
            positions
        )

    def survey(self, frame: pl.DataFrame) -> None:
        """Learns the column's convention from a frame, without reading its rows."""
        texts = as_text(frame[self.name]).unique(maintain_order=True).to_list()
        self._witnesses(frame, (text for text in texts if text not in self._values))

    def _already_typed(self, raw: pl.Series) -> pl.Series | None:
        if raw.dtype == pl.String:
            return None
        target, dtype = next(iter(self.field.targets.items()))
        if dtype == pl.Date and raw.dtype in (pl.Date, pl.Datetime):
            return raw.dt.date().alias(target)
        scale = raw.dtype.scale if isinstance(raw.dtype, pl.Decimal) else None
        is_exact = raw.dtype.is_integer() or (scale is not None and scale <= 2)
        if not (dtype.is_numeric() and is_exact and _within_limit(raw)):
            return None
        if dtype == pl.Int64:
            return (raw.to_physical().cast(pl.Int64) * 10 ** (2 - (scale or 0))).alias(target)
        if dtype == pl.Float64:
            return raw.cast(dtype).fill_null(1.0)
        return None if scale else raw.cast(dtype)

    def _read_few(
        self, frame: pl.DataFrame, texts: list[str | None]
    ) -> tuple[list[pl.Series], pl.Series | None]:
        self._parse(frame, dict.fromkeys(texts))
        return self._columns(texts), self._faults(texts)

    def _read_ids(
        self, frame: pl.DataFrame, cells: pl.Series
    ) -> tuple[list[pl.Series], pl.Series | None]:
        """Ids are too many to parse one by one, so only those that look odd are."""
        if (cells.str.ends_with(" ") | cells.str.starts_with(" ")).any():
            cells = cells.str.strip_chars()
        odd = cells.is_in(_BLANK_SPELLINGS)
        if self._source.may_be_damaged:
            odd |= cells.str.contains(_DAMAGED_ID)
        if not odd.any():
            return [cells], None
        texts = cells.filter(odd).unique().to_list()
        self._parse(frame, texts)
        causes = self._faults(texts)
        if causes is not None:
            causes = cells.replace_strict(texts, causes, default=None)
        return [cells.replace(texts, self._columns(texts)[0])], causes

    def _parse(self, frame: pl.DataFrame, texts: Iterable[str | None]) -> None:
        witnesses = self._witnesses(frame, (text for text in texts if text not in self._values))
        if self.convention is None:
            return
        if not all(self.convention.decides(witness.readings) for witness in witnesses):
            self._look_further(self)
        for witness in witnesses:
            try:
                self._values[witness.text] = self.convention.value(witness)
            except Unreadable as error:
                self._refuse(witness.text, error)

    def _witnesses(self, frame: pl.DataFrame, texts: Iterable[str | None]) -> list[Witness]:
        """Remembers the values that stand alone, and returns those that rest on a convention."""
        find_row = partial(_first_row, frame, self.name)
        witnesses = []
        for text in texts:
            cell = bare(text or "")
            try:
                value = self.field.parse(cell) if cell else self.field.blank
            except Unreadable as error:
                self._refuse(text, error)
                continue
            if text and self.convention and isinstance(value, Readings):
                witnesses.append(Witness(text, value, find_row))
                self.convention.learn(witnesses[-1])
            else:
                self._values[text] = value
        return witnesses

    def _refuse(self, text: str | None, error: Unreadable) -> None:
        shown = " ".join((text or "").split())[:80]
        self._values[text] = None
        self._causes[text] = f'{self._source.columns[self.name]} "{shown}" {error}'

    def _columns(self, texts: Sequence[str | None]) -> list[pl.Series]:
        values: list = [self._values[text] for text in texts]
        targets = self.field.targets
        if len(targets) == 1:
            return [pl.Series(name, values, dtype) for name, dtype in targets.items()]
        columns = []
        for position, (name, dtype) in enumerate(targets.items()):
            part = [value and value[position] for value in values]
            if position == 0 or any(part):
                columns.append(pl.Series(name, part, dtype))
        return columns

    def _faults(self, texts: Sequence[str | None]) -> pl.Series | None:
        if not self._causes or self._causes.keys().isdisjoint(texts):
            return None
        return pl.Series([self._causes.get(text) for text in texts], dtype=pl.String)


def as_text(raw: pl.Series) -> pl.Series:
    if raw.dtype == pl.String:
        return raw
    if isinstance(raw.dtype, pl.List):
        return raw.cast(pl.List(pl.String)).list.join("|")
    if isinstance(raw.dtype, pl.Decimal) or raw.dtype.is_float():
        return raw.cast(pl.String).str.replace(r"\.0+$", "")
    return raw.cast(pl.String)


def _within_limit(numbers: pl.Series) -> bool:
    ends = (end for end in (numbers.min(), numbers.max()) if isinstance(end, int | Decimal))
    return all(abs(end) < MAX_NUMBER for end in ends)


def _first_row(frame: pl.DataFrame, name: str, text: str) -> int:
    return frame[ROW][as_text(frame[name]).index_of(text) or 0]
