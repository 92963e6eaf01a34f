"""A table below its header row, whatever kind of file holds it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

# Two columns that every batch has beside the cells.
ROW = "#row"  # the number that a spreadsheet shows
FAULT = "#fault"  # why the row cannot be read, or null

CUT_SHORT = "the file ends in the middle of this row. Copy or export it again"

MAX_ROWS_ABOVE_HEADER = 200
_PADDING = " \t\n\xa0\ufeff"

# Given a row's cells, names the required columns that it lacks. The header row lacks none.
Lacking = Callable[[Sequence[str]], Sequence[str]]
# Given the positions of some columns, reads those columns.
Batches = Callable[[Sequence[int]], Iterator[pl.DataFrame]]


@dataclass(frozen=True)
class Sheet:
    name: str  # for messages: `claims.csv`, or `claims.xlsx, sheet "March"`
    headers: tuple[str, ...]
    read: Batches
    separator: str | None = None  # None in a workbook
    passed_over: Sequence[str] = ()  # the workbook's other sheets that hold cells but no header

    def batches(self, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        """The columns at these positions, each named by its position, with ROW and FAULT.

        Cells are text as written, not trimmed, and "" when blank. Empty rows are left out, and
        so are repeats of the header, as in files that were joined end to end.
        """
        texts = [pl.col(str(position)).str.strip_chars(_PADDING) for position in positions]
        headers = [self.headers[position] for position in positions]
        empty = pl.all_horizontal(text == "" for text in texts) & pl.col(FAULT).is_null()
        repeat = pl.all_horizontal(t == h for t, h in zip(texts, headers, strict=True))
        for batch in self.read(positions):
            if batch.select(texts[0].is_in(["", headers[0]]).any()).item():
                batch = batch.filter(~(empty | repeat))
            yield batch


def tidy(cells: Sequence[str | None]) -> tuple[str, ...]:
    return tuple(" ".join((cell or "").split()) for cell in cells)


class HeaderSearch:
    """Tests rows for being the header, and remembers the nearest miss for the error message."""

    def __init__(self, lacking: Lacking) -> None:
        self._lacking = lacking
        self._nearest: tuple[tuple[int, int], Sequence[str], list[str]] | None = None

    def accepts(self, cells: Sequence[str]) -> bool:
        filled = [cell for cell in cells if cell]
        if not filled:
            return False
        lacking = self._lacking(cells)
        distance = (len(lacking), -len(filled))
        if self._nearest is None or distance < self._nearest[0]:
            self._nearest = (distance, lacking, filled)
        return not lacking

    def explain(self, advice: str) -> str:
        if self._nearest is None:
            return "the file is empty. Export it again."
        _, lacking, filled = self._nearest
        shown = ", ".join(f'"{cell[:40]}"' for cell in filled[:40])
        shown = "".join(filter(str.isprintable, shown))
        return (
            f"no column was found for {', '.join(lacking)}. "
            f"The likeliest header is: {shown}. {advice}"
        )
