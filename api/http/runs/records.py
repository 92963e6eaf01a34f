"""How a check is asked for, and what is told of it afterwards."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from ....reasoning.claims.lines import ReadingNotes
from ....reasoning.claims.results import CheckOptions, NotChecked, Summary

REJECTS = "rejects.csv"


class CheckSettings(BaseModel):
    """As the options of `benefitgraph check`."""

    history_complete: bool = False
    ignore_dates: bool = False
    include_proposed: bool = False
    at: int | None = Field(default=None, description="Use the rules and terms of this revision.")

    @property
    def options(self) -> CheckOptions:
        return CheckOptions(self.history_complete, self.ignore_dates, self.include_proposed)


class RunSettings(CheckSettings):
    column_map: list[str] = Field(default=[], description="Each as COLUMN=HEADER.")
    set_aside: bool = Field(
        default=False, description=f"Put unreadable rows in {REJECTS} and go on."
    )
    date_order: Literal["month-first", "day-first", "year-first"] | None = None
    decimal_mark: Literal["point", "comma"] | None = None
    tooth_numbering: Literal["universal", "fdi"] = "universal"

    @field_validator("column_map")
    @classmethod
    def _pairs(cls, pairs: list[str]) -> list[str]:
        if len(_headers(pairs)) < len(pairs):
            raise ValueError("give each as COLUMN=HEADER, and each column once")
        return pairs

    def for_reading(self) -> dict[str, Any]:
        stated = self.model_dump(include={"date_order", "decimal_mark", "tooth_numbering"})
        return {"column_map": _headers(self.column_map), **stated}


class RunRecord(BaseModel):
    id: str
    policy: str
    revision: int
    author: str
    created: datetime
    files: dict[str, list[str]]
    settings: RunSettings
    summary: Summary = Field(description="Without the findings that have been dismissed.")
    dismissed_findings: int = 0
    notes: ReadingNotes
    not_checked: list[NotChecked]


def _headers(pairs: list[str]) -> dict[str, str]:
    parts = ([part.strip() for part in pair.partition("=")] for pair in pairs)
    return {column: header for column, equals, header in parts if column and equals}
