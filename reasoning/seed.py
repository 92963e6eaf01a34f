"""What a new store holds."""

from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.resources import files

from pyoxigraph import Quad, RdfFormat, Triple, parse

from .. import ontology, shapes
from ..kg.blank_nodes import without_blank_nodes
from ..kg.classifications import edition_triple, shipped_terms
from ..kg.history import Commit, first_commit_quads
from ..kg.store import ASSERTED, SCHEMA, in_graph
from ..kg.terms import scheme_triples, term_quads
from ..ontology.builtin import builtin_terms
from .shipped import closure_quads


def schema_triples() -> set[Triple]:
    """The ontology and the shapes."""
    paths = [path for package in (ontology, shapes) for path in files(package).iterdir()]
    turtle = [path.read_bytes() for path in paths if path.name.endswith(".ttl")]
    return without_blank_nodes(q.triple for text in turtle for q in parse(text, RdfFormat.TURTLE))


def seed_quads(*, bare: bool, author: str) -> Iterator[Quad]:
    """The first commit."""
    terms = [] if bare else [*builtin_terms(), *shipped_terms("icd9cm")]
    yield from in_graph(SCHEMA, schema_triples())
    yield from in_graph(ASSERTED, scheme_triples() + ([] if bare else [edition_triple("icd9cm")]))
    for term in terms:
        yield from term_quads(term)
    yield from closure_quads(terms)
    reason = "Create the store" + ("" if bare else " with the built-in terms")
    yield from first_commit_quads(Commit(1, author, reason, datetime.now(UTC)))
