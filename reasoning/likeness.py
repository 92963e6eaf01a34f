"""Finds nodes that no shape or axiom can tell apart, so that one is judged for all.

The rules of a large table differ in little but their ids, texts, dates and services. Of those, the
shapes ask only how many there are, how long, in what order, and of which class.
"""

from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from ..kg.blank_nodes import is_part
from ..kg.change import by_subject
from ..kg.extension import is_shacl, with_parts
from ..kg.nodes import RDF, RDFS, SH, XSD, Description, literal, python_value, short
from .neighbourhood import CHAINS, Neighbourhood

# A shape that says only such things never asks which value a property has.
_BLIND = {
    RDF.type, SH.targetClass, SH.targetSubjectsOf, SH.path, SH.message, SH.minCount, SH.maxCount,
    SH.datatype, SH.minLength, SH.maxLength, SH.lessThanOrEquals, getattr(SH, "class"),
}  # fmt: skip
_READING_AN_IRI = (SH.pattern, SH.minLength, SH.maxLength, SH.nodeKind)


class Likeness:
    """What matters of a node is worked out from the shapes. All that editors name matters."""

    def __init__(self, schema: Collection[Triple], extension: Collection[Triple]) -> None:
        own = {node for triple in extension for node in triple}
        self._named = own | {triple.subject for triple in schema}
        self._exact = {RDF.type, *CHAINS, *own, *_compared(schema)}
        below = [(t.subject, t.object) for t in schema if t.predicate == RDFS.subPropertyOf]
        self._exact |= {narrow for narrow, wide in below if wide in own}
        # The values of these are inferred from values in which like nodes differ.
        self._derived = {wide for narrow, wide in below if narrow not in self._exact}
        self._sources: list[Any] = [pair for pair in below if pair[1] in self._derived]
        limits = Description(schema)
        self._lengths = sorted(
            {*limits.all(SH.minLength), *(most + 1 for most in limits.all(SH.maxLength))}
        )
        self._are_iris_read = any(map(_reads_the_iri, by_subject(extension).values()))

    def of(self, node: NamedNode, about: Description, neighbourhood: Neighbourhood) -> Hashable:
        """Equal for nodes that get the same verdict."""
        if self._are_iris_read or node in self._named or neighbourhood.linked_to(node):
            return node
        features: list[Hashable] = []
        days = []
        for predicate, values in about.objects.items():
            if day := _day(values[0]) if len(values) == 1 else None:
                days.append((day, predicate.value))
            if predicate in self._exact:
                if node in values:
                    return node
                features.append((predicate, frozenset(values)))
            elif not day:
                looks = [self._look(value, neighbourhood) for value in values]
                features.append((predicate, len(values), frozenset(looks)))
        order = sorted(day for day, _ in days)
        return frozenset(features + [(name, order.index(day)) for day, name in days])

    def shared(self, inferred: Iterable[Triple]) -> list[tuple[NamedNode, Any]]:
        """Those of a node's inferences that hold of every node like it."""
        return [(t.predicate, t.object) for t in inferred if t.predicate not in self._derived]

    def particular(self, about: Description) -> list[tuple[NamedNode, Any]]:
        """The rest, which follow from its own values."""
        stated = about.objects
        return [
            (wide, value)
            for narrow, wide in self._sources
            for value in stated.get(narrow, ())
            if value not in stated.get(wide, ())
        ]

    def _look(self, value: Any, neighbourhood: Neighbourhood) -> Hashable:
        if isinstance(value, NamedNode):
            return value if value in self._named else neighbourhood.classes_of(value)
        is_text = value.datatype == XSD.string
        return bisect_right(self._lengths, len(value.value)) if is_text else value


@lru_cache(maxsize=4096)
def _day(value: Any) -> date | None:
    day = python_value(value) if isinstance(value, Literal) else None
    return day if type(day) is date and literal(day) == value else None


def _compared(schema: Collection[Triple]) -> Iterator[Any]:
    """The properties whose very values a built-in shape reads, among other names."""
    properties = {t.subject for t in schema if t.predicate == RDFS.range}
    parts = [triple for triple in schema if is_part(triple.subject)]
    for node, shape in by_subject(filter(is_shacl, schema)).items():
        if is_part(node) or all(t.predicate in _BLIND and not is_part(t.object) for t in shape):
            continue
        for _, predicate, value in with_parts(shape, parts):
            if predicate == SH.select:
                yield from (name for name in properties if short(name) in value.value)
            elif predicate != SH.targetSubjectsOf:
                yield value


def _reads_the_iri(shape: Collection[Triple]) -> bool:
    """A shape reads the focus node itself where it has no path, or one that may be empty."""
    about = Description(shape)
    path = about.one(SH.path)
    return any(name in about.objects for name in _READING_AN_IRI) and (not path or is_part(path))
