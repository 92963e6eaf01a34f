"""Judges some nodes in their neighbourhood: SHACL, then OWL 2 RL, then SHACL again."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field

from pyoxigraph import NamedNode, Triple
from rdflib import OWL, RDF, RDFS

from ..kg.change import Descriptions, by_subject
from ..kg.nodes import BG, Description
from .chains import chain_faults
from .consistency import logical_axioms
from .identity import naming_fault
from .likeness import Likeness
from .neighbourhood import Neighbourhood
from .owl import Reasoner
from .rdf import Slice, rdflib_triples, store_triples, to_rdflib
from .reach import linking_predicates
from .shacl import Shapes
from .violations import Violation

NODES_PER_CHUNK = 2000


@dataclass(frozen=True)
class Verdict:
    violations: set[Violation] = field(default_factory=set)
    # All that is inferred of each judged node. It means nothing where there are violations.
    inferred: Descriptions = field(default_factory=dict)


class Validator:
    def __init__(self, schema: Collection[Triple], extension: Collection[Triple] = ()) -> None:
        whole = {*schema, *extension}
        triples = rdflib_triples(whole)
        self.links = linking_predicates(extension)
        graph = Slice(triples)
        self._shapes = Shapes(graph, {to_rdflib(triple.subject) for triple in extension})
        self._reasoner = Reasoner(rdflib_triples(logical_axioms(whole)))
        self._likeness = Likeness(schema, extension)
        # What shapes read of the ontology: its classes, and choices such as bg:Month.
        choices = set(graph.subjects(to_rdflib(BG.field)))
        self._vocabulary = [
            (subject, predicate, value)
            for subject, predicate, value in triples
            if predicate in (RDFS.subClassOf, OWL.disjointWith)
            or (predicate == RDF.type and subject in choices)
        ]

    def judge(self, neighbourhood: Neighbourhood, nodes: list[NamedNode]) -> Verdict:
        """One node is tried for all that are like it, and the others only if it fails."""
        described = {node: Description(neighbourhood.about(node)) for node in nodes}
        alike: dict[Hashable, list[NamedNode]] = defaultdict(list)
        for node, about in described.items():
            alike[self._likeness.of(node, about, neighbourhood)].append(node)
        others = {first: rest for first, *rest in alike.values()}
        verdict = self.judge_each(neighbourhood, list(others))
        if at_fault := {violation.node for violation in verdict.violations}:
            suspects = [node for first in at_fault for node in others.get(first, ())]
            return Verdict(verdict.violations | self.judge_each(neighbourhood, suspects).violations)
        for first, rest in others.items():
            shared = self._likeness.shared(verdict.inferred[first]) if rest else []
            for node in rest:
                facts = shared + self._likeness.particular(described[node])
                verdict.inferred[node] = {Triple(node, name, value) for name, value in facts}
        for node, about in described.items():
            if fault := naming_fault(node, about):
                verdict.violations.add(Violation(node, fault))
        return verdict

    def judge_each(self, neighbourhood: Neighbourhood, nodes: list[NamedNode]) -> Verdict:
        verdict = Verdict(inferred={node: set() for node in nodes})
        for start in range(0, len(nodes), NODES_PER_CHUNK):
            chunk = nodes[start : start + NODES_PER_CHUNK]
            found = self._judge_chunk(neighbourhood.around(chunk), chunk)
            verdict.violations.update(found.violations)
            verdict.inferred.update(found.inferred)
        return verdict

    def _judge_chunk(self, triples: Collection[Triple], nodes: list[NamedNode]) -> Verdict:
        facts = rdflib_triples(triples)
        data = Slice({*self._vocabulary, *facts})
        violations = self._shapes.check(self._shapes.on_asserted, data, nodes) | chain_faults(
            triples
        )
        if violations:
            return Verdict(violations)
        inferred = self._reasoner.infer(facts)
        data.extend(inferred)
        judged = set(map(to_rdflib, nodes))
        return Verdict(
            self._shapes.check(self._shapes.after_reasoning, data, nodes),
            by_subject(store_triples(fact for fact in inferred if fact[0] in judged)),
        )
