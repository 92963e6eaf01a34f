"""What the claims reader makes of an upload's headers, for the user to confirm."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ....kg.errors import InputError
from ....kg.files.tables import open_sheets, signature
from ....reasoning.claims.lines import REQUIRED_COLUMNS
from ....reasoning.claims.readers.headers import CLAIM_HEADERS, ColumnMap
from ....reasoning.claims.readers.reading import read_claims
from ...http.uploads import Upload


@dataclass(frozen=True, slots=True)
class Columns:
    # The header that was taken for each of our columns.
    found: dict[str, str]
    # The headers to choose from, each with a first cell. None where a standard fixes the columns.
    headers: dict[str, str]
    problem: str | None = None

    @property
    def ours(self) -> list[str]:
        choices = CLAIM_HEADERS if self.headers else ()
        return list(dict.fromkeys([*REQUIRED_COLUMNS, *self.found, *choices]))


def columns_of(files: Upload) -> Columns:
    paths = files.paths("claims")
    try:
        notes = read_claims(paths).notes
    except InputError as error:
        headers = _first_cells(paths)
        names = list(headers)
        located = ColumnMap({}).locate(names, CLAIM_HEADERS)
        found = {name: names[positions[0]] for name, positions in located.items()}
        # The page marks the columns that are still to be chosen.
        must_choose = found and not found.keys() >= {*REQUIRED_COLUMNS}
        return Columns(found, headers, None if must_choose else files.plain(str(error)))
    found = {name: header for taken in notes.columns.values() for name, header in taken.items()}
    return Columns(found, _first_cells([p for p in paths if str(p) not in notes.fixed_layouts]))


def _first_cells(paths: Sequence[Path]) -> dict[str, str]:
    return {header: cell for path in paths for header, cell in _first_row(path).items()}


def _first_row(path: Path) -> dict[str, str]:
    def lacking(cells: Sequence[str]) -> list[str]:
        return [] if sum(map(bool, cells)) >= len(REQUIRED_COLUMNS) else ["headers"]

    with suppress(InputError, pl.exceptions.PolarsError):
        if signature(path).startswith(b"PAR1"):
            first = pl.read_parquet(path, n_rows=1, glob=False)
            return {column.name: str(next(iter(column), "")) for column in first}
        sheet = open_sheets(path, lacking, advice="")[0]
        named = {at: header for at, header in enumerate(sheet.headers) if header}
        for batch in (batch for batch in sheet.batches(list(named)) if batch.height):
            return {header: batch[str(at)][0] for at, header in named.items()}
    return {}
