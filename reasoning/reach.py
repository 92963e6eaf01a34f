"""How far the editors' own axioms and shapes look, which sets how much the gate must read."""

from collections.abc import Collection, Container

from pyoxigraph import NamedNode, Triple

from ..kg.blank_nodes import is_part
from ..kg.extension import SHAPE_TARGETS, split_shapes
from ..kg.nodes import BG, OWL, PROV, RDF, RDFS, SH, SKOS
from ..ontology import namespaces
from .violations import Violation

_BETWEEN_PROPERTIES = {RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf}
_FAR_REACHING_TYPES = {OWL.TransitiveProperty, OWL.SymmetricProperty}
_NESTING = {
    SH.node,
    SH.qualifiedValueShape,
    SH.xone,
    *(getattr(SH, n) for n in ("not", "or", "and")),
}
_INFERRED_FROM = {
    SKOS.broaderTransitive: [SKOS.broader],
    PROV.wasDerivedFrom: [BG.passage, BG.document],
}
# These could run without end, read other machines, or judge nodes of which nothing is said.
_UNSUPPORTED = {
    SH.sparql, SH.select, SH.ask, SH.js, SH.rule, SH.validator, SH.nodeValidator,
    SH.propertyValidator, SH.expression, OWL.imports,
    *SHAPE_TARGETS - {SH.targetClass, SH.targetSubjectsOf},
}  # fmt: skip


def linking_predicates(extension: Collection[Triple]) -> set[NamedNode]:
    """Along these, a fact about one node can change what holds of another."""
    axioms, shapes = split_shapes(extension)
    links = set()
    for subject, predicate, value in axioms:
        if predicate in _BETWEEN_PROPERTIES:
            links |= {subject, value}
        elif predicate == OWL.onProperty:
            links.add(value)
        elif (predicate == RDFS.range and not _is_datatype(value)) or value in _FAR_REACHING_TYPES:
            links.add(subject)
    if _look_past_direct_values(shapes):
        # Paths also stand in lists, so every IRI that is no class of a shape may be a step.
        steps = (t.object for t in shapes if t.predicate not in (RDF.type, SH.targetClass))
        links.update(steps)
    links |= {source for link in links for source in _INFERRED_FROM.get(link, ())}
    return {n for n in links - {RDF.type} if isinstance(n, NamedNode) and not is_part(n)}


def unsupported(extension: Collection[Triple], builtin_shapes: Container[object]) -> set[Violation]:
    violations = set()
    for subject, predicate, _ in extension:
        if predicate in _UNSUPPORTED:
            advice = (
                "use SHACL Core with targetClass or targetSubjectsOf, and bring other ontologies "
                "in as files"
            )
            name = predicate.value.rpartition("#")[2]
            violations.add(Violation(subject, f"{name} is not supported: {advice}"))
        elif subject in builtin_shapes:
            advice = "add a shape with a name of your own"
            violations.add(Violation(subject, f"a built-in shape cannot be changed: {advice}"))
    return violations


def _is_datatype(node: object) -> bool:
    return isinstance(node, NamedNode) and node.value.startswith(namespaces.XSD)


def _look_past_direct_values(shapes: Collection[Triple]) -> bool:
    with_path = {triple.subject for triple in shapes if triple.predicate == SH.path}
    return any(
        (predicate == SH.path and is_part(value))
        or predicate in _NESTING
        or (predicate == SH.property and subject in with_path)
        for subject, predicate, value in shapes
    )
