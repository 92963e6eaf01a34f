"""Decides how a column writes its dates or numbers, from the cells that leave no doubt."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ....kg.errors import InputError
from .source import Source
from .values.cell import Readings, Unreadable


@dataclass(frozen=True)
class Question:
    subject: str
    option: str
    answers: Mapping[str, str]  # each convention, and how a message describes it


DATE_ORDER = Question(
    "order",
    "--date-order",
    {"month-first": "month-first", "day-first": "day-first", "year-first": "year-first"},
)
DECIMAL_MARK = Question(
    "decimal mark",
    "--decimal-mark",
    {"point": "written with a decimal point", "comma": "written with a decimal comma"},
)


@dataclass(frozen=True)
class Witness:
    text: str
    readings: Readings
    find_row: Callable[[str], int]

    @cached_property
    def row(self) -> int:
        return self.find_row(self.text)


class Convention:
    def __init__(self, question: Question, stated: str | None, source: Source, header: str) -> None:
        self.question = question
        self.possible = {stated} if stated else set(question.answers)
        self._stated, self._source, self._header = stated, source, header
        self._evidence: tuple[int, str] | None = None

    def learn(self, cell: Witness) -> None:
        if self._stated or self.possible <= cell.readings.keys():
            return
        if not self.possible.isdisjoint(cell.readings):
            self.possible &= cell.readings.keys()
            self._evidence = cell.row, cell.text
        elif self._evidence:
            row, text = self._evidence
            raise InputError(
                f"{self._cite(cell)} is {self._describe(set(cell.readings))}, but "
                f'{self._source.unit} {row} ("{text}") is {self._describe(self.possible)}.\n'
                f"Nothing was checked. Use one {self.question.subject} for the whole column."
            )

    def decides(self, readings: Readings) -> bool:
        return len({value for name, value in readings.items() if name in self.possible}) < 2

    def value(self, cell: Witness) -> object:
        fitting = [name for name in cell.readings if name in self.possible]
        if not fitting:
            raise Unreadable(f"is not {self._describe(self.possible)}, as it should be")
        if not self.decides(cell.readings):
            choices = " or ".join(f"{self.question.option} {name}" for name in fitting)
            raise InputError(
                f"{self._cite(cell)} could be {self._describe(set(fitting))}, and no other value "
                f"in the column tells which.\nNothing was checked. Give {choices}."
            )
        return cell.readings[fitting[0]]

    def _cite(self, cell: Witness) -> str:
        return f'{self._source.place(cell.row)}: {self._header} "{cell.text}"'

    def _describe(self, names: set[str]) -> str:
        return " or ".join(text for name, text in self.question.answers.items() if name in names)
