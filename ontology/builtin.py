"""The built-in terms of the CSV files in `terms/`. ICD-9-CM is in `icd9.py`."""

import csv
from functools import cache
from pathlib import Path

from .term import Term


def builtin_terms() -> list[Term]:
    """Services, body parts, places, modifiers, conditions, risk categories and programs."""
    return list(_read_all())


@cache
def _read_all() -> tuple[Term, ...]:
    tables = sorted(Path(__file__).with_name("terms").glob("*.csv"))
    return tuple(
        _term(row)
        for table in tables
        for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines())
    )


def _term(row: dict[str, str]) -> Term:
    def listed(column: str) -> tuple[str, ...]:
        return tuple(row[column].split("|")) if row[column] else ()

    return Term(
        kind=row["kind"],
        id=row["id"],
        label=row["label"],
        synonyms=listed("synonyms"),
        parents=listed("parents"),
        ranges=listed("ranges"),
        body_part=row["body_part"] or None,
    )
