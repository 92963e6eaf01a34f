"""What a new store holds."""

from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.resources import files

import networkx
from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, parse

from .. import ontology, shapes
from ..kg.blank_nodes import without_blank_nodes
from ..kg.history import Commit, first_commit_quads
from ..kg.nodes import BG, RDF, SKOS, term_node
from ..kg.store import ASSERTED, INFERRED, SCHEMA, in_graph
from ..kg.terms import scheme_triples, term_triples
from ..ontology.builtin import builtin_terms
from ..ontology.icd9 import icd9_terms
from ..ontology.term import Term


def schema_triples() -> set[Triple]:
    """The ontology and the shapes."""
    paths = [path for package in (ontology, shapes) for path in files(package).iterdir()]
    turtle = [path.read_bytes() for path in paths if path.name.endswith(".ttl")]
    return without_blank_nodes(q.triple for text in turtle for q in parse(text, RdfFormat.TURTLE))


def seed_quads(*, bare: bool, author: str) -> Iterator[Quad]:
    """The first commit.

    The gate would need most of a minute for ICD-9, which is the same in every store. So a test
    puts these triples through it, and shows that it infers just what is written here.
    """
    terms = [] if bare else [*builtin_terms(), *icd9_terms()]
    yield from in_graph(SCHEMA, schema_triples())
    yield from in_graph(ASSERTED, scheme_triples())
    for term in terms:
        yield from in_graph(ASSERTED, term_triples(term))
    yield from _closure(terms)
    reason = "Create the store" + ("" if bare else " with the built-in terms")
    yield from first_commit_quads(Commit(1, author, reason, datetime.now(UTC)))


def _closure(terms: list[Term]) -> Iterator[Quad]:
    hierarchy = networkx.DiGraph()
    for term in terms:
        node = term_node(term.kind, term.id)
        hierarchy.add_node(node)
        hierarchy.add_edges_from((term_node(term.kind, parent), node) for parent in term.parents)
    ancestors: dict[NamedNode, set[NamedNode]] = {}
    for node in networkx.topological_sort(hierarchy):
        parents = set(hierarchy.predecessors(node))
        ancestors[node] = parents.union(*(ancestors[parent] for parent in parents))
        yield Quad(node, RDF.type, BG.Term, INFERRED)
        yield Quad(node, RDF.type, SKOS.Concept, INFERRED)
        yield from (
            Quad(node, SKOS.broaderTransitive, above, INFERRED) for above in ancestors[node]
        )
