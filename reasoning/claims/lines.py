"""Claim lines and member facts as the readers hand them to the engine."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

REQUIRED_COLUMNS = ("member_id", "service_date", "code")

# Null is unknown. An optional column that no input has is left out.
# The readers give `code` and `tooth` as categories, which are quicker to move and to number.
# Lists are joined by "|", and "" means none. Codes and ids of terms are trimmed.
LINE_SCHEMA: dict[str, pl.DataType] = {
    "member_id": pl.String(),
    "service_date": pl.Date(),
    "service_end": pl.Date(),  # null unless the service spans several days
    "code": pl.String(),  # upper case
    "claim_id": pl.String(),  # always present: made from the file and row where there is none
    "line": pl.Int32(),  # always present
    "units": pl.Float64(),  # never null
    "amount_cents": pl.Int64(),
    "billed_cents": pl.Int64(),
    "birth_date": pl.Date(),
    "provider_id": pl.String(),
    "rendering_provider_id": pl.String(),
    "tooth": pl.String(),  # a list; universal: 1..32, A..T, supernumerary 51..82, AS..TS
    "surface": pl.String(),  # distinct letters in alphabetical order
    "quadrant": pl.String(),  # UR, UL, LL, LR
    "arch": pl.String(),  # upper, lower
    "place": pl.String(),  # two digits
    "prior_auth": pl.Boolean(),
    "modifiers": pl.String(),  # upper case
    # With system and dot: icd9cm:250.01|icd9cm:401.9. What is no ICD code stays as written.
    "diagnoses": pl.String(),
    "programs": pl.String(),
    "risk_categories": pl.String(),
    # Only where --members gives them: the member's diagnoses known by the service date.
    "member_diagnoses": pl.String(),
    # Only where --history is given: true for lines that count but are not judged.
    "is_history": pl.Boolean(),
}


@dataclass
class ReadingNotes:
    """What the report says about the input. Complete once all batches have been read."""

    # For each file, the header that was taken for each column.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    # Every line in the files: those that are checked, left out or rejected.
    lines_read: int = 0
    # Lines left out, by cause: denied, void, reversed, replaced, repeated in another file.
    left_out: dict[str, int] = field(default_factory=dict)
    rejected_rows: int = 0
    rejects_file: Path | None = None
    # Anything else that the reader decided and a user should know, as sentences.
    remarks: list[str] = field(default_factory=list)
    # The files whose columns a standard fixes, so that there was no choice to make.
    fixed_layouts: set[str] = field(default_factory=set)

    def leave_out(self, cause: str, lines: int) -> None:
        if lines:
            self.left_out[cause] = self.left_out.get(cause, 0) + lines

    def remark(self, sentence: str) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)


@dataclass
class Claims:
    """Live lines in LINE_SCHEMA, in any order. All lines of a member are in one batch."""

    batches: Callable[[], Generator[pl.DataFrame, None, None]]
    notes: ReadingNotes
