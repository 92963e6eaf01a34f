"""What every format hands on: one file or sheet, as raw cells under our column names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from ....kg.files.sheet import ROW

# Columns that lines carry beside LINE_SCHEMA until they are reconciled.
SOURCE = "#source"  # the position of the line's source among all sources
SUBMISSION = "#submission"  # X12 and FHIR: tells apart claims of one file that share an id
SENT = "#sent"  # X12 and FHIR: when the claim was made, as text that sorts
ALIAS = "#alias"  # FHIR: the reference by which other resources name the claim
PERSON = "#person"  # X12: the first name, to tell apart people sent under one member id
ACTION = "#action"  # what the claim or line does to an earlier one; see Action
CARRIED = (ROW, SUBMISSION, SENT, ALIAS, PERSON)


class Action:
    REPLACE = "replace"  # the claim that this one names or, failing that, matches
    SUPERSEDE = "supersede"  # only the claims that this one names
    CANCEL = "cancel"  # as REPLACE, and this claim is void too
    CORRECT = "correct"  # one line, not its whole claim


@dataclass
class Source:
    name: str
    # For each of our columns, the header or field that it is read from.
    columns: dict[str, str]
    # Frames with ROW and FAULT. Can be called again, to look ahead.
    frames: Callable[[], Iterator[pl.DataFrame]]
    unit: str = "row"
    holds_claims: bool = True
    is_history: bool = False
    # X12 and FHIR fix how values are written, and never pass through a spreadsheet.
    is_standard: bool = False
    # Workbooks and Parquet hold numbers as numbers, which come to us with a decimal point.
    stores_numbers: bool = False
    # Whether ids are worth searching for what spreadsheets do to them.
    may_be_damaged: bool = False
    # The id of an 837 claim is the provider's account number, which may serve many visits.
    reuses_claim_ids: bool = False
    # FHIR: member ids and birth dates of the Patient resources that `frames` has passed.
    births: list[tuple[str, date]] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {row}"
