"""Named graphs of a user's own, such as a mapping to another vocabulary.

Each triple is recorded as one literal in the asserted graph. So it is committed, reverted and
backed up like all else, and no shape, inference or rule is affected by what it says. The store
keeps the graph itself as an index of those records.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from ..ontology.namespaces import BASE
from .nodes import RDF, last_part, mint
from .store import ASSERTED

RECORDED_BY = RDF.value


def is_users_graph(graph: object) -> bool:
    return isinstance(graph, NamedNode) and not graph.value.startswith(BASE)


def record_of(graph: NamedNode, triple: Triple) -> Triple:
    return Triple(mint("named-graph", graph.value), RECORDED_BY, Literal(f"{triple} ."))


def recorded_quads(quads: Iterable[Quad]) -> Iterator[Quad]:
    """The quads that the records among these stand for. What only looks like one is passed over."""
    for quad in quads:
        if quad.predicate == RECORDED_BY and quad.graph_name == ASSERTED:
            with suppress(SyntaxError, ValueError):
                graph = NamedNode(last_part(quad.subject))  # type: ignore[arg-type]
                (stated,) = parse(quad.object.value, RdfFormat.N_TRIPLES)  # type: ignore[union-attr]
                if is_users_graph(graph) and record_of(graph, stated.triple) == quad.triple:
                    yield Quad(stated.subject, stated.predicate, stated.object, graph)
