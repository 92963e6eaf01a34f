"""What a diagnosis code answers to the rules' lists, in its own ICD system or the other."""

from collections import defaultdict
from functools import cached_property

from ....kg.mappings import Matches, shipped_matches
from .terms import CodeIndex, CodeSet, bare

# The tests that a code passes, and the others that it may pass.
Passed = tuple[set[int], set[int]]


class DiagnosisTests:
    """A term with codes of both systems speaks for itself. Any other is asked through the GEMs."""

    def __init__(self, edited_matches: Matches) -> None:
        self.systems: dict[int, set[str]] = {}
        self._stated, self._mappable = _Ranges(), _Ranges()
        self._mappable_systems: set[str] = set()
        self._lenient: set[int] = set()
        self._edited = edited_matches

    def add(self, test: int, codes: CodeSet, *, lenient: bool) -> None:
        """`lenient` says that failing the test can only clear a line."""
        self.systems[test] = set(map(system_of, codes.ranges))
        self._stated.add(test, codes.ranges)
        self._mappable.add(test, codes.of_one_system)
        self._mappable_systems.update(map(system_of, codes.of_one_system))
        if lenient:
            self._lenient.add(test)

    def passed_by(self, code: str) -> Passed:
        passes, may_pass = self._stated.passed_by(code)
        system = system_of(code)
        foreign = {test for test, systems in self.systems.items() if system not in systems}
        matches = self._matches(code) if self._mappable_systems - {system} else {}
        exact = [other for other, is_exact in matches.items() if is_exact]
        answers = [self._mappable.passed_by(other) for other in exact or matches]
        may_pass = may_pass.union(*(sure | unsure for sure, unsure in answers))
        if exact:
            passes |= set.intersection(*(sure for sure, _ in answers))
        else:
            # An approximate match never accuses: neither by what it names nor by what it omits.
            may_pass |= foreign - self._lenient if matches else foreign
        return passes, may_pass - passes

    def _matches(self, code: str) -> dict[str, bool]:
        """A code that is newer than the GEMs has, approximately, those of the code above it."""
        for end in range(len(code), len("icd9cm:000") - 1, -1):
            if found := self._both_ways.get(code[:end]):
                return found if end == len(code) else dict.fromkeys(found, False)
        return {}

    @cached_property
    def _both_ways(self) -> Matches:
        """Read only when a claim has a code of the other system."""
        matches = shipped_matches() | self._edited
        backwards: Matches = defaultdict(dict)
        for ten, nines in matches.items():
            for nine, is_exact in nines.items():
                backwards[nine][ten] = is_exact
        return matches | backwards


class _Ranges:
    def __init__(self) -> None:
        self._index: CodeIndex[int] = CodeIndex()
        self._finer: dict[tuple[str, str], set[int]] = defaultdict(set)

    def add(self, test: int, ranges: frozenset[str]) -> None:
        self._index.add(CodeSet(ranges=ranges), test)
        for code_range in ranges:
            for end in bare(code_range).split("-"):
                for length in range(3, len(end)):
                    self._finer[system_of(code_range), end[:length]].add(test)

    def passed_by(self, code: str) -> Passed:
        """A coarser code may be the diagnosis asked for."""
        return self._index.find(code), self._finer.get((system_of(code), bare(code)), set())


def system_of(code: str) -> str:
    return code.rpartition(":")[0]
