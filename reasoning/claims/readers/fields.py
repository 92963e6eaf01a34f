"""For each input column: how its cells are parsed, and which columns of a line they fill."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import polars as pl

from .conventions import DATE_ORDER, DECIMAL_MARK, Question
from .options import ReadingOptions
from .source import ACTION, Source
from .values import codes, mouth
from .values.cell import Remark, label
from .values.dates import parse_date
from .values.diagnoses import ICD9, ICD10, parse_diagnoses, parse_system
from .values.numbers import parse_cents, parse_units

IDS = ("member_id", "claim_id", "provider_id", "rendering_provider_id", "original_claim_id")
MEMBER_DATES = (
    "start_date", "end_date", "program_start", "program_end", "risk_start", "risk_end",
    "diagnosis_date",
)  # fmt: skip

# Lower numbers are more likely years, or another program's count of days, than dates.
_SERIAL_OF_1990, _SERIAL_PAST_YEARS = 32874, 2101


@dataclass(frozen=True)
class Field:
    # With several targets, `parse` gives a value for each. The first is always filled; the
    # others only if some cell has a value for them, as when a code is written 99213-25.
    targets: Mapping[str, pl.DataType]
    parse: Callable[[str], object]
    blank: object = None
    question: Question | None = None
    is_money: bool = False


def make_fields(source: Source, options: ReadingOptions, remark: Remark) -> dict[str, Field]:
    text, today = pl.String(), date.today()
    known_codes = None if source.is_standard else options.known_codes
    numbering = "universal" if source.is_standard else options.tooth_numbering

    def dates(name: str, years_ahead: int, earliest_serial: int) -> Field:
        latest = today + timedelta(365 * years_ahead)
        parse = partial(parse_date, latest=latest, earliest_serial=earliest_serial)
        return Field({name: pl.Date()}, parse, question=DATE_ORDER)

    def money(name: str) -> Field:
        parse = partial(parse_cents, remark=remark)
        return Field({name: pl.Int64()}, parse, question=DECIMAL_MARK, is_money=True)

    return {
        **{name: Field({name: text}, label) for name in IDS},
        **{name: dates(name, 30, _SERIAL_PAST_YEARS) for name in MEMBER_DATES},
        # The end of a span is often a far date such as 12/31/99.
        **{name: dates(name, 73, _SERIAL_OF_1990) for name in MEMBER_DATES if "end" in name},
        "service_date": dates("service_date", 10, _SERIAL_OF_1990),
        "service_end": dates("service_end", 10, _SERIAL_OF_1990),
        "birth_date": dates("birth_date", 0, _SERIAL_PAST_YEARS),
        "code": Field(
            {"code": pl.Categorical(), "modifiers": text},
            partial(codes.parse_code, known=known_codes, remark=remark),
        ),
        "line": Field({"line": pl.Int32()}, codes.parse_line_number),
        "units": Field({"units": pl.Float64()}, parse_units, 1.0, DECIMAL_MARK),
        "amount": money("amount_cents"),
        "billed": money("billed_cents"),
        "tooth": Field(
            {"tooth": pl.Categorical(), "quadrant": text, "arch": text},
            lambda cell: (mouth.parse_teeth(cell, numbering), *mouth.parse_area_among_teeth(cell)),
        ),
        "surface": Field({"surface": text}, mouth.parse_surfaces),
        "quadrant": Field({"quadrant": text, "arch": text}, mouth.parse_area),
        "arch": Field({"arch": text}, mouth.parse_arch),
        "place": Field({"place": text}, codes.parse_place),
        "prior_auth": Field({"prior_auth": pl.Boolean()}, codes.parse_authorisation, False),
        "status": Field({"status": text, ACTION: text}, codes.parse_status),
        "frequency": Field({ACTION: text}, codes.parse_frequency),
        "modifiers": Field({"modifiers": text}, codes.parse_modifiers, ""),
        "programs": Field({"programs": text}, codes.parse_terms, ""),
        "risk_categories": Field({"risk_categories": text}, codes.parse_terms, ""),
        # Read as each system would; the line's date then picks one.
        "diagnoses": Field({ICD9: text, ICD10: text}, _parse_in_both_systems),
        "diagnosis_system": Field({"diagnosis_system": text}, parse_system),
    }


def _parse_in_both_systems(cell: str) -> tuple[str | None, str | None]:
    """The second is None where the system makes no difference."""
    early = parse_diagnoses(cell, ICD9)
    if not any(letter in cell for letter in "EVev"):
        return early, None
    return early, parse_diagnoses(cell, ICD10)
