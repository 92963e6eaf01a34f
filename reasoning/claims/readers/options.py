"""What a user can state where the files do not say."""

from collections.abc import Container
from dataclasses import dataclass

from ....kg.errors import InputError

DATE_ORDERS = ("month-first", "day-first", "year-first")
DECIMAL_MARKS = ("point", "comma")
TOOTH_NUMBERINGS = ("universal", "fdi")


@dataclass(frozen=True)
class ReadingOptions:
    date_order: str | None = None
    decimal_mark: str | None = None
    tooth_numbering: str = "universal"
    # Codes that are kept as written even if they look like CPT codes that lost their zeros.
    known_codes: Container[str] = frozenset()

    def __post_init__(self) -> None:
        for name, value, choices in (
            ("date order", self.date_order, DATE_ORDERS),
            ("decimal mark", self.decimal_mark, DECIMAL_MARKS),
            ("tooth numbering", self.tooth_numbering, TOOTH_NUMBERINGS),
        ):
            if value is not None and value not in choices:
                raise InputError(f'The {name} "{value}" is not one of: {", ".join(choices)}.')


DEFAULT_OPTIONS = ReadingOptions()
