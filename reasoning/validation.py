"""Judges some nodes in a piece of the graph: SHACL, then OWL 2 RL, then SHACL again."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import networkx
from pyoxigraph import NamedNode, Triple
from rdflib import OWL, RDF, RDFS

from ..kg.nodes import BG, DCTERMS, SKOS, family_and_id, last_part
from .consistency import logical_axioms
from .identity import misnamed
from .owl import Reasoner
from .rdf import Slice, rdflib_triples, store_triples, to_rdflib
from .reach import linking_predicates
from .shacl import Shapes
from .violations import Violation


@dataclass(frozen=True)
class Verdict:
    violations: set[Violation]
    # About the judged nodes. Empty where there are violations.
    inferred: list[Triple]


class Validator:
    def __init__(self, schema: Iterable[Triple], extension: Collection[Triple] = ()) -> None:
        whole = {*schema, *extension}
        triples = rdflib_triples(whole)
        self.links = linking_predicates(extension)
        graph = Slice(triples)
        self._shapes = Shapes(graph, {to_rdflib(triple.subject) for triple in extension})
        self._reasoner = Reasoner(rdflib_triples(logical_axioms(whole)))
        # What shapes read of the ontology: its classes, and choices such as bg:Month.
        choices = set(graph.subjects(to_rdflib(BG.field)))
        self._vocabulary = [
            (subject, predicate, value)
            for subject, predicate, value in triples
            if predicate in (RDFS.subClassOf, OWL.disjointWith)
            or (predicate == RDF.type and subject in choices)
        ]

    def judge(self, triples: Collection[Triple], nodes: Collection[NamedNode]) -> Verdict:
        facts = rdflib_triples(triples)
        data = Slice({*self._vocabulary, *facts})
        violations = self._shapes.check(self._shapes.on_asserted, data, nodes) | _cycles(triples)
        if violations := violations or set(misnamed(triples, nodes)):
            return Verdict(violations, [])
        inferred = self._reasoner.infer(facts)
        data.extend(inferred)
        if violations := self._shapes.check(self._shapes.after_reasoning, data, nodes):
            return Verdict(violations, [])
        judged = set(map(to_rdflib, nodes))
        return Verdict(set(), store_triples(fact for fact in inferred if fact[0] in judged))


def _cycles(triples: Collection[Triple]) -> set[Violation]:
    """SHACL's core cannot say that a path must not return to its start."""
    violations = set()
    for predicate, wording, name in (
        (SKOS.broader, "it would be its own ancestor", lambda node: family_and_id(node)[1]),
        (DCTERMS.isReplacedBy, "it would succeed itself", lambda node: family_and_id(node)[1]),
        (BG.overrides, "it would override itself", last_part),
    ):
        links = networkx.DiGraph((t.subject, t.object) for t in triples if t.predicate == predicate)
        for group in networkx.strongly_connected_components(links):
            start = min(group, key=str)
            if len(group) > 1 or links.has_edge(start, start):
                cycle = networkx.find_cycle(links.subgraph(group), start)
                path = " > ".join(name(node) for node in (cycle[0][0], *(e[1] for e in cycle)))
                violations.add(Violation(cycle[0][0], f"{wording}: {path}"))
    return violations
