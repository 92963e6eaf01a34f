"""Shipped terms, whose inferences are written down instead of reasoned.

The gate would need minutes for ICD, which is the same in every store. So tests put these triples
through it, and show that it infers just what is written here.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

from pyoxigraph import NamedNode, Quad, Triple

from ..kg.change import Change, Descriptions
from ..kg.classifications import edition_triple, shipped_terms, terms_changed, with_edits
from ..kg.history import head_revision
from ..kg.mappings import match_triples, shipped_matches, stored_matches
from ..kg.nodes import BG, OWL, RDF, RDFS, SH, SKOS, Description, mint, term_node
from ..kg.store import ASSERTED, INFERRED, Store, in_graph
from ..kg.terms import put_term, read_term, term_quads
from ..ontology.term import Term

_SAID_OF_TERMS = {
    OWL.Thing, SKOS.Concept, BG.Term, BG.Diagnosis, BG.Procedure, RDF.type, BG.level, BG.codeRange,
    SKOS.inScheme, SKOS.notation, SKOS.prefLabel, SKOS.altLabel, SKOS.broader,
    SKOS.broaderTransitive, SKOS.exactMatch, SKOS.closeMatch,
}  # fmt: skip
# An axiom or shape that names a class in one of these ways asks nothing of its other members.
_ONLY_NAMING = {RDFS.domain, RDFS.range, RDFS.subClassOf, getattr(SH, "class")}


def closure_quads(
    terms: Iterable[Term], known: Mapping[NamedNode, Collection[NamedNode]] | None = None
) -> Iterator[Quad]:
    """What follows of each term. `known` has the ancestors of parents that are not among them."""
    parents = {term_node(t.kind, t.id): [term_node(t.kind, p) for p in t.parents] for t in terms}

    @cache
    def ancestors(node: NamedNode) -> Collection[NamedNode]:
        if node not in parents:
            return (known or {})[node]
        return tuple({above for p in parents[node] for above in (p, *ancestors(p))})

    for node in parents:
        yield Quad(node, RDF.type, BG.Term, INFERRED)
        yield Quad(node, RDF.type, SKOS.Concept, INFERRED)
        for above in ancestors(node):
            yield Quad(node, SKOS.broaderTransitive, above, INFERRED)


class Installation:
    """Parts a classification into the terms that the gate must judge, and the rest."""

    def __init__(self, store: Store, system: str, extension: Collection[Triple]) -> None:
        self._store, self._system = store, system
        self._terms = {term_node(term.kind, term.id): term for term in shipped_terms(system)}
        self._matches = shipped_matches() if system == "icd10cm" else {}
        edited = terms_changed(store, system, range(1, head_revision(store) + 1))
        # These have a past, so the commit's delta must tell what becomes of them.
        self.recorded = {*edited, mint("scheme", system)}
        met = self._terms.keys() & {*edited, *store.subjects(RDF.type, None, INFERRED)}
        self._judged = set(self._terms) if _bears_on_terms(extension) else self._with_ancestors(met)

    def to_judge(self) -> Descriptions:
        store, change = self._store, Change()
        for node in self._judged:
            term = self._terms[node]
            put_term(store, change, with_edits(term, read_term(store, term.kind, term.id)))
            if not stored_matches(store, node):
                change.asserted[node].update(match_triples(node, self._matches.get(term.id, {})))
        change.put([*store.about(mint("scheme", self._system)), edition_triple(self._system)])
        return change.asserted

    def rest(self, inferred: Descriptions) -> Iterator[Quad]:
        """`inferred` is what the gate found of the judged terms."""
        rest = {node: term for node, term in self._terms.items() if node not in self._judged}
        for node, term in rest.items():
            matches = match_triples(node, self._matches.get(term.id, {}))
            yield from term_quads(term) + in_graph(ASSERTED, matches)
        known = {
            node: Description(inferred.get(node) or self._store.about(node, INFERRED)).all(
                SKOS.broaderTransitive
            )
            for node in self._judged
        }
        yield from closure_quads(rest.values(), known)

    def _with_ancestors(self, nodes: set[NamedNode]) -> set[NamedNode]:
        terms = [self._terms[node] for node in nodes]
        parents = {term_node(term.kind, parent) for term in terms for parent in term.parents}
        return nodes | self._with_ancestors(parents) if nodes else nodes


def _bears_on_terms(extension: Collection[Triple]) -> bool:
    """Whether the editors' own axioms or shapes may say something of any term."""
    return any(
        subject in _SAID_OF_TERMS or (value in _SAID_OF_TERMS and predicate not in _ONLY_NAMING)
        for subject, predicate, value in extension
    )
