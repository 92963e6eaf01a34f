"""The classes, properties and shapes that editors add to the built-in ontology."""

from collections.abc import Iterable
from typing import Any

from pyoxigraph import NamedNode, Triple

from ..ontology import namespaces
from .blank_nodes import is_part
from .change import Descriptions, by_subject
from .history import Past
from .nodes import OWL, RDF, RDFS, SH, Vocabulary
from .store import Store


def _names(vocabulary: Vocabulary, names: str) -> set[NamedNode]:
    return {getattr(vocabulary, name) for name in names.split()}


SHAPE_TARGETS = _names(SH, "targetClass targetSubjectsOf targetObjectsOf targetNode target")
# A subject with one of these predicates or types is ontology or shape, not data.
_PREDICATES = {
    *_names(RDFS, "subClassOf subPropertyOf domain range"),
    *_names(OWL, "equivalentClass equivalentProperty inverseOf disjointWith disjointUnionOf"),
    *_names(OWL, "propertyDisjointWith propertyChainAxiom hasKey onProperty members"),
    *_names(OWL, "unionOf intersectionOf complementOf oneOf"),
    *_names(SH, "path property"),
    *SHAPE_TARGETS,
}
_TYPES = {
    RDF.Property,
    RDFS.Class,
    *_names(OWL, "Class ObjectProperty DatatypeProperty AnnotationProperty TransitiveProperty"),
    *_names(OWL, "SymmetricProperty FunctionalProperty InverseFunctionalProperty"),
    *_names(OWL, "AsymmetricProperty IrreflexiveProperty ReflexiveProperty"),
    *_names(SH, "NodeShape PropertyShape ConstraintComponent"),
}


def read_extension(store: Store | Past, proposed: Descriptions | None = None) -> frozenset[Triple]:
    """With `proposed`, as it would be after that change."""
    proposed = proposed or {}
    pending: set[Any] = {
        node for predicate in _PREDICATES for node in store.subjects(predicate, None)
    }
    pending.update(node for kind in _TYPES for node in store.subjects(RDF.type, kind))
    pending -= proposed.keys()
    pending.update(node for node, about in proposed.items() if any(map(defines, about)))
    triples: set[Triple] = set()
    seen: set[Any] = set()
    while pending:
        seen |= pending
        found = [t for n in pending for t in (proposed[n] if n in proposed else store.about(n))]
        triples.update(found)
        pending = {t.object for t in found if _is_inner(t)} - seen
    return frozenset(triples)


def defines(triple: Triple) -> bool:
    predicate = triple.predicate
    return triple.object in _TYPES if predicate == RDF.type else predicate in _PREDICATES


def is_shacl(triple: Triple) -> bool:
    word = triple.object if triple.predicate == RDF.type else triple.predicate
    return isinstance(word, NamedNode) and word.value.startswith(namespaces.SH)


def split_shapes(extension: Iterable[Triple]) -> tuple[set[Triple], set[Triple]]:
    """The ontology, and the shapes."""
    triples = set(extension)
    shapes = with_parts(filter(is_shacl, triples), triples)
    owners = {triple.subject for triple in shapes} - {
        t.subject for t in triples - shapes if defines(t)
    }
    shapes |= {triple for triple in triples if triple.subject in owners}
    return triples - shapes, shapes


def with_parts(statements: Iterable[Triple], among: Iterable[Triple]) -> set[Triple]:
    """Some statements with the lists and expressions that hang on them."""
    parts: dict[Any, set[Triple]] = {**by_subject(t for t in among if is_part(t.subject))}
    found = list(statements)
    for triple in found:
        found += parts.pop(triple.object, ())
    return set(found)


def _is_inner(triple: Triple) -> bool:
    """Whether the object is a piece of the same definition."""
    nested = (SH.node, SH.property, getattr(SH, "not"), SH.qualifiedValueShape)
    is_named_shape = triple.predicate in nested and isinstance(triple.object, NamedNode)
    return is_named_shape or is_part(triple.object)
