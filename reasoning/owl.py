"""OWL 2 RL inference with the ontology's axioms."""

from collections.abc import Iterable

import reasonable
from rdflib import OWL, RDF, Literal, URIRef

from ..ontology.namespaces import BASE
from .rdf import RdflibTriple

_LEFT_OUT = {
    OWL.FunctionalProperty, OWL.InverseFunctionalProperty, OWL.hasKey, OWL.sameAs,
    # Nothing follows from these, and each axiom costs time on every commit.
    OWL.disjointWith, OWL.propertyDisjointWith, OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty,
}  # fmt: skip
# Nothing follows from what a literal says, and the reasoner would hand it back respelled.
_SOME_LITERAL = URIRef(BASE + "literal")


class Reasoner:
    """Leaves the functional axioms out: OWL would equate two values where SHACL refuses them."""

    def __init__(self, ontology: Iterable[RdflibTriple]) -> None:
        self._axioms = [triple for triple in ontology if not _LEFT_OUT.intersection(triple[1:])]
        self._predicates = {RDF.type, *(node for s, _, o in self._axioms for node in (s, o))}

    def infer(self, facts: Iterable[RdflibTriple]) -> list[RdflibTriple]:
        """What follows about the nodes of the facts and is not among them."""
        known = {(s, p, _SOME_LITERAL if isinstance(o, Literal) else o) for s, p, o in facts}
        # A fact that no axiom speaks of would only cost time.
        telling = [t for t in known if t[1] in self._predicates and t[2] not in _LEFT_OUT]
        engine = reasonable.PyReasoner()  # type: ignore[attr-defined]
        engine.from_graph([*self._axioms, *telling])
        nodes = {node for s, _, o in known for node in (s, o) if isinstance(node, URIRef)}
        trivial = {OWL.Thing, _SOME_LITERAL}
        return [
            (s, p, o)
            for s, p, o in set(engine.reason()).difference(known, self._axioms)
            if s in nodes and isinstance(o, URIRef) and o not in trivial and s not in trivial
        ]
