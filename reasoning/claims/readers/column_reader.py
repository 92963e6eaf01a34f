"""Turns one raw column into typed ones, parsing each distinct value once."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import partial

import polars as pl

from ....kg.files.sheet import ROW
from .conventions import DATE_ORDER, Convention, Witness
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
_LONGEST_BLANK = max(map(len, BLANKS))
_ISO_DATE = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}$"
_DAMAGED_ID = r"[^ -~]|^['=#]|[eE]\+|[.,]0+$"

# The typed columns and, if any cell is unreadable, the cause for each row.
_Read = tuple[list[pl.Series], pl.Series | None]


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

    def read(self, frame: pl.DataFrame) -> _Read:
        raw = frame[self.name]
        if (typed := _already_typed(raw, self.field)) is not None:
            return [typed], None
        cells = _as_cells(raw, self.field)
        if len(self._values) > _MOST_REMEMBERED:
            self._values.clear()
        if len(cells) <= _FEW_ROWS:
            return self._read_few(frame, cells.to_list())
        if self.name in IDS:
            return self._read_ids(frame, cells)
        distinct = cells.unique(maintain_order=self.convention is not None).drop_nulls()
        distinct, columns, causes = self._read_distinct(frame, as_text(distinct))
        is_clean = columns[0].equals(_after_null(distinct).cast(cells.dtype), check_dtypes=True)
        if is_clean and len(columns) == 1 and causes is None:
            return [cells.alias(columns[0].name)], None
        positions = (cells.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32) + 1).fill_null(0)
        columns = [column.gather(positions) for column in columns]
        return columns, None if causes is None else causes.gather(positions)

    def survey(self, frame: pl.DataFrame) -> None:
        """Learns the column's convention from a frame, without reading its rows."""
        texts = as_text(frame[self.name]).unique(maintain_order=True).to_list()
        self._witnesses(frame, (text for text in texts if text not in self._values))

    def _read_distinct(
        self, frame: pl.DataFrame, distinct: pl.Series
    ) -> tuple[pl.Series, list[pl.Series], pl.Series | None]:
        """The values, perhaps reordered, with the columns and causes for null and then for each."""
        if len(distinct) > _FEW_ROWS and self.name == "diagnoses":
            return distinct, *self._read_items(frame, _after_null(distinct))
        if self.field.question is DATE_ORDER and distinct.str.contains(_ISO_DATE).all():
            dates = _after_null(distinct).str.to_date("%Y-%m-%d", strict=False)
            if dates.null_count() == 1:
                return distinct, [dates.alias(self.name)], None
        if len(distinct) > _FEW_ROWS and self.field.is_money:
            # Amounts have many distinct values, so those like 12.50 are converted all at once.
            is_plain = distinct.str.contains(r"^-?[0-9]{1,9}\.[0-9]{1,2}$")
            plain, others = distinct.filter(is_plain), distinct.filter(~is_plain)
            if len(plain) and self._read_few(frame, [plain[0]])[1] is None:
                (cents,), causes = self._read_few(frame, [None, *others])
                cents.append(plain.cast(pl.Decimal(12, 2)).to_physical().cast(pl.Int64))
                causes = None if causes is None else causes.extend_constant(None, len(plain))
                return others.append(plain), [cents], causes
        return distinct, *self._read_few(frame, [None, *distinct])

    def _read_items(self, frame: pl.DataFrame, cells: pl.Series) -> _Read:
        """Lists of diagnoses are nearly all different, but their items are few."""
        lists = cells.str.replace_all(r"[;,] |;|,([A-Za-z]|\d{3})", "|${1}").str.split("|")
        texts = lists.explode().unique().drop_nulls()
        columns, causes = self._read_few(frame, texts.to_list())

        def each(values: pl.Series) -> pl.Series:
            items = pl.element().replace_strict(texts, values)
            return lists.list.eval(items).list.drop_nulls().alias(values.name)

        joined = [each(column.fill_null(columns[0])).list.join("|") for column in columns]
        first_causes = None if causes is None else each(causes).list.first()
        return [column.replace("", None) for column in joined], first_causes

    def _read_few(self, frame: pl.DataFrame, texts: list[str | None]) -> _Read:
        self._parse(frame, dict.fromkeys(texts))
        return self._columns(texts), self._faults(texts)

    def _read_ids(self, frame: pl.DataFrame, cells: pl.Series) -> _Read:
        """Ids are too many to parse one by one, so only those that look odd are."""
        if (cells.str.ends_with(" ") | cells.str.starts_with(" ")).any():
            cells = cells.str.strip_chars()
        odd = cells.str.len_bytes() <= _LONGEST_BLANK
        if odd.any():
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
            try:
                cell = bare(text or "")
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


def _as_cells(raw: pl.Series, field: Field) -> pl.Series:
    """Text, as categories if the field will hold them."""
    if next(iter(field.targets.values())) != pl.Categorical:
        return as_text(raw)
    return (raw if raw.dtype == pl.Categorical else as_text(raw)).cast(pl.Categorical())


def _already_typed(raw: pl.Series, field: Field) -> pl.Series | None:
    """Parquet's dates and numbers, if they need no parsing and none is at fault."""
    if raw.dtype == pl.String:
        return None
    target, dtype = next(iter(field.targets.items()))
    if dtype == pl.Date and raw.dtype in (pl.Date, pl.Datetime):
        return raw.dt.date().alias(target)
    if not (dtype.is_numeric() and raw.dtype.is_numeric()):
        return None
    raw = raw.fill_nan(None) if raw.dtype.is_float() else raw
    if not _within_limit(raw):
        return None
    if dtype == pl.Float64:
        return raw.cast(dtype).fill_null(1.0)
    if not field.is_money:
        return raw.cast(dtype) if raw.dtype.is_integer() else None
    if isinstance(raw.dtype, pl.Decimal) and raw.dtype.scale == 2:
        return raw.to_physical().cast(dtype).alias(target)
    # Within the limit, a float is far finer than a cent.
    cents = raw.cast(pl.Float64) * 100
    is_whole = ((cents - cents.round()).abs() < 0.001).all()
    return cents.round().cast(dtype).alias(target) if is_whole else None


def _after_null(texts: pl.Series) -> pl.Series:
    return pl.Series([None], dtype=pl.String).append(texts)


def _within_limit(numbers: pl.Series) -> bool:
    ends = (end for end in (numbers.min(), numbers.max()) if isinstance(end, int | float | Decimal))
    return all(abs(end) < MAX_NUMBER for end in ends)


def _first_row(frame: pl.DataFrame, name: str, text: str) -> int:
    return frame[ROW][as_text(frame[name]).index_of(text) or 0]
