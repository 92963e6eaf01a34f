"""The values of a condition, as the codes that they stand for on a claim."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ....kg.terminology import Terminology, in_range
from ....ontology.term import is_billable_code
from .sites import NAMED_SITES

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, slots=True)
class CodeSet:
    """For body parts, the codes are teeth."""

    codes: frozenset[str] = frozenset()
    ranges: frozenset[str] = frozenset()
    # The ranges of those diagnoses that have codes of only one ICD system.
    of_one_system: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.codes or self.ranges)

    def __contains__(self, code: str) -> bool:
        return code in self.codes or any(in_range(code, each) for each in self.ranges)


NO_CODES = CodeSet()


@dataclass(frozen=True, slots=True)
class Services:
    """A list of services with some taken out again."""

    named: CodeSet
    excluded: "tuple[CodeSet | Services, ...]" = ()

    def __contains__(self, code: str) -> bool:
        return code in self.named and not any(code in each for each in self.excluded)


class Resolver:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._resolved: dict[tuple[str, tuple[str, ...]], tuple[CodeSet, tuple[str, ...]]] = {}

    def resolve(self, kind: str, term_ids: tuple[str, ...]) -> tuple[CodeSet, tuple[str, ...]]:
        """The codes of all the terms, and the terms that have none."""
        if (kind, term_ids) not in self._resolved:
            sets = {term_id: self._codes_of(kind, term_id) for term_id in term_ids}
            union = CodeSet(
                frozenset().union(*(each.codes for each in sets.values())),
                frozenset().union(*(each.ranges for each in sets.values())),
                frozenset().union(*(each.of_one_system for each in sets.values())),
            )
            self._resolved[kind, term_ids] = union, tuple(t for t in term_ids if not sets[t])
        return self._resolved[kind, term_ids]

    def diagnosis_named(self, name: str) -> CodeSet:
        key = name_key(name)
        for term in self._terminology.of_kind("diagnosis"):
            if key in map(name_key, self._names("diagnosis", term.id)):
                return self.resolve("diagnosis", (term.id,))[0]
        return NO_CODES

    def _codes_of(self, kind: str, term_id: str) -> CodeSet:
        below = self._terminology.descendants(kind, term_id)
        ranges = frozenset(self._terminology.ranges(kind, term_id))
        if kind == "diagnosis":
            ranges |= {each for each in below if ":" in each}
            is_of_one = len({each.partition(":")[0] for each in ranges}) == 1
            return CodeSet(ranges=ranges, of_one_system=ranges if is_of_one else frozenset())
        if kind == "body_part":
            codes = (tooth for each in below for tooth in NAMED_SITES.get(each, ()))
        elif kind == "service":
            codes = (each.upper() for each in below if is_billable_code(each))
        elif kind in ("place", "modifier"):
            codes = (each.upper() for each in below if len(each) == 2)
        else:
            codes = (name_key(name) for each in below for name in self._names(kind, each))
        return CodeSet(frozenset(codes), ranges)

    def _names(self, kind: str, term_id: str) -> tuple[str, ...]:
        term = self._terminology.get(kind, term_id)
        return (term_id, term.label, *term.synonyms) if term else (term_id,)


def name_key(name: str) -> str:
    """Programs and risk categories have no standard codes, so files spell them freely."""
    return " ".join(name.upper().replace("-", " ").replace("_", " ").split())


class CodeIndex(Generic[Key]):
    """Finds the sets that hold a code without trying each of them."""

    def __init__(self) -> None:
        self._by_code: dict[str, list[Key]] = defaultdict(list)
        # Ranges, under what their two ends begin with.
        self._by_stem: dict[str, dict[str, list[Key]]] = defaultdict(dict)

    def add(self, codes: CodeSet, key: Key) -> None:
        for code in codes.codes:
            self._by_code[code].append(key)
        for code_range in codes.ranges:
            self._by_stem[_stem(code_range)].setdefault(code_range, []).append(key)

    def find(self, code: str) -> set[Key]:
        found = set(self._by_code.get(code, ()))
        for stem in _beginnings(bare(code)) if self._by_stem else ():
            for code_range, keys in self._by_stem.get(stem, {}).items():
                if in_range(code, code_range):
                    found.update(keys)
        return found


def bare(code: str) -> str:
    """Without its system and dot."""
    return code.rpartition(":")[2].replace(".", "").upper()


def _beginnings(text: str) -> Iterable[str]:
    return (text[:length] for length in range(min(len(text), 8) + 1))


def _stem(code_range: str) -> str:
    first, _, last = bare(code_range).partition("-")
    return max((b for b in _beginnings(first) if (last or first).startswith(b)), key=len)
