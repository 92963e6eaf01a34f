"""What each value on a claim answers to each list of terms that the rules ask about."""

from collections import defaultdict

import numpy as np

from ....kg.mappings import Matches
from ..kernel.layout import FAILS, MAY_PASS, PASSES
from .diagnoses import DiagnosisTests, system_of
from .sites import Site
from .terms import CodeIndex, CodeSet, Resolver, bare, name_key

# A kind of term with one value of it. A body part's value is the teeth that it may be.
Token = tuple[str, str | Site]


class Answers:
    """A test is a kind of term with a set of its codes. Rules that ask the same share one."""

    def __init__(self, resolver: Resolver, edited_matches: Matches) -> None:
        self._resolver = resolver
        self._tests: dict[tuple[str, CodeSet, bool], int] = {}
        self._indexes: dict[str, CodeIndex[int]] = defaultdict(CodeIndex)
        self._sites: dict[int, Site] = {}
        self._diagnoses = DiagnosisTests(edited_matches)
        self._rows: dict[Token, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self._tests)

    def asks_about(self, kind: str) -> bool:
        return kind in self._indexes

    def test(self, kind: str, codes: CodeSet, *, lenient: bool = False) -> int:
        """`lenient` is for a diagnosis whose absence can only clear a line."""
        if (kind, codes, lenient) not in self._tests:
            test = self._tests[kind, codes, lenient] = len(self._tests)
            self._indexes[kind].add(codes, test)
            if kind == "body_part":
                self._sites[test] = codes.codes
            elif kind == "diagnosis":
                self._diagnoses.add(test, codes, lenient=lenient)
        return self._tests[kind, codes, lenient]

    def of(self, token: Token) -> np.ndarray:
        """An answer for each test."""
        if token not in self._rows:
            self._rows[token] = self._answer(*token)
        return self._rows[token]

    def _answer(self, kind: str, value: str | Site) -> np.ndarray:
        row = np.full(len(self), FAILS, np.int8)
        if not isinstance(value, str):
            for test, teeth in self._sites.items():
                row[test] = PASSES if value <= teeth else MAY_PASS if value & teeth else FAILS
            return row
        if kind == "diagnosis" and ":" not in value:
            return self._answer_named_diagnosis(value, row)
        if kind == "diagnosis":
            passes, may_pass = self._diagnoses.passed_by(value)
            row[list(passes)], row[list(may_pass)] = PASSES, MAY_PASS
            return row
        if kind in ("program", "risk_category"):
            value = name_key(value)
        if kind in self._indexes:
            row[list(self._indexes[kind].find(value))] = PASSES
        return row

    def _answer_named_diagnosis(self, name: str, row: np.ndarray) -> np.ndarray:
        """A term such as "diabetes" may be any of its codes, and an unknown word anything."""
        ranges = self._resolver.diagnosis_named(name).ranges
        for (kind, codes, _), test in self._tests.items():
            if kind == "diagnosis":
                ours = [each for each in ranges if system_of(each) in self._diagnoses.systems[test]]
                if ours and all(any(_holds(a, b) for a in codes.ranges) for b in ours):
                    row[test] = PASSES
                elif not ours or any(_overlap(a, b) for a in codes.ranges for b in ours):
                    row[test] = MAY_PASS
        return row


def _bounds(code_range: str) -> tuple[str, str]:
    """Text that sorts at or before, and after, every code of an ICD range."""
    first, _, last = bare(code_range).partition("-")
    return f"{system_of(code_range)}:{first}", f"{system_of(code_range)}:{last or first}~"


def _holds(outer: str, inner: str) -> bool:
    (low, high), (inner_low, inner_high) = _bounds(outer), _bounds(inner)
    return low <= inner_low and inner_high <= high


def _overlap(first: str, second: str) -> bool:
    (low, high), (other_low, other_high) = _bounds(first), _bounds(second)
    return low <= other_high and other_low <= high
