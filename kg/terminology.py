"""The terms of a store, in memory, for extractors and the claims engine."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ..ontology.term import Term, is_billable_code


def in_range(code: str, code_range: str) -> bool:
    """Whether a range such as `D0100-D0999`, `icd9cm:250` or `icd10cm:E08-E13` holds a code.

    An ICD range holds every longer code below its ends, with or without the dot.
    """
    system, _, ends = code_range.rpartition(":")
    code_system, _, bare = code.rpartition(":")
    if system != code_system:
        return False
    first, _, last = ends.replace(".", "").upper().partition("-")
    bare, last = bare.replace(".", "").upper(), last or first
    if system:
        return "-" not in bare and bare[: len(first)] >= first and bare[: len(last)] <= last
    # 0001U sorts among the five-digit codes without being one of them.
    same_form = len(bare) == len(first) and bare[-1].isdigit() == first[-1].isdigit()
    return same_form and is_billable_code(bare) and first <= bare <= last


class Terminology:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms: dict[str, dict[str, Term]] = defaultdict(dict)
        self._children: dict[tuple[str, str], list[str]] = defaultdict(list)
        for term in terms:
            self._terms[term.kind][term.id] = term
            for parent in term.parents:
                self._children[term.kind, parent].append(term.id)

    def __iter__(self) -> Iterator[Term]:
        return (term for kind in list(self._terms) for term in self.of_kind(kind))

    def get(self, kind: str, term_id: str) -> Term | None:
        return self._terms[kind].get(term_id)

    def with_current_names(self) -> "Terminology":
        """For extraction: the names of each deprecated term belong to its last successor."""
        terms = {(term.kind, term.id): term for term in self}
        for old in (term for term in self if term.successor):
            heir = old
            while heir.successor and (old.kind, heir.successor) in terms:
                heir = terms[old.kind, heir.successor]
            names = (*heir.synonyms, old.label, *old.synonyms)
            terms[heir.kind, heir.id] = replace(heir, synonyms=names)
            terms[old.kind, old.id] = replace(old, label=old.id, synonyms=())
        return Terminology(terms.values())

    def label(self, kind: str, term_id: str) -> str:
        term = self.get(kind, term_id)
        return term.label if term else term_id

    def of_kind(self, kind: str) -> list[Term]:
        return list(self._terms[kind].values())

    def children(self, kind: str, term_id: str) -> list[str]:
        return self._children.get((kind, term_id), [])

    def parents(self, kind: str, term_id: str) -> tuple[str, ...]:
        term = self.get(kind, term_id)
        return term.parents if term else ()

    def descendants(self, kind: str, term_id: str) -> set[str]:
        """The id itself and all that are listed below it."""
        return _reach(term_id, lambda node: self.children(kind, node))

    def ancestors(self, kind: str, term_id: str) -> set[str]:
        """The id itself and all that it is listed below."""
        return _reach(term_id, lambda node: self.parents(kind, node))

    def ranges(self, kind: str, term_id: str) -> set[str]:
        """The code ranges that a term covers through itself or its descendants."""
        below = filter(None, (self.get(kind, node) for node in self.descendants(kind, term_id)))
        return {code_range for term in below for code_range in term.ranges}

    def covers(self, kind: str, term_id: str, code: str) -> bool:
        """Whether a term stands for a code, by the hierarchy or by a range."""
        if term_id in self.ancestors(kind, code):
            return True
        return any(in_range(code, code_range) for code_range in self.ranges(kind, term_id))


def _reach(start: str, step: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        new = set(step(pending.pop())) - found
        found |= new
        pending += new
    return found
