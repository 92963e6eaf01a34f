"""OWL 2 RL inference with the ontology's axioms."""

from collections.abc import Iterable

import reasonable
from rdflib import OWL, RDF, RDFS, Literal, URIRef

from ..ontology.namespaces import BASE
from .rdf import RdflibTriple

_AXIOMS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range}
# Nothing follows from what a literal says, and the reasoner would hand it back respelled.
_SOME_LITERAL = URIRef(BASE + "literal")


class Reasoner:
    """Leaves the functional axioms out: OWL would equate two values where SHACL refuses them."""

    def __init__(self, ontology: Iterable[RdflibTriple]) -> None:
        self._axioms = [
            (subject, predicate, value)
            for subject, predicate, value in ontology
            if predicate in _AXIOMS or (predicate, value) == (RDF.type, OWL.TransitiveProperty)
        ]

    def infer(self, facts: Iterable[RdflibTriple]) -> list[RdflibTriple]:
        """What follows about the subjects of the facts and is not among them."""
        known = {(s, p, _SOME_LITERAL if isinstance(o, Literal) else o) for s, p, o in facts}
        engine = reasonable.PyReasoner()  # type: ignore[attr-defined]
        engine.from_graph([*self._axioms, *known])
        subjects = {subject for subject, _, _ in known}
        trivial = {OWL.Thing, _SOME_LITERAL}
        new = set(engine.reason()) - known
        return [(s, p, o) for s, p, o in new if s in subjects and o not in trivial]
