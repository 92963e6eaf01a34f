"""Between the store's triples and rdflib's, which pySHACL and the reasoner work on."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import pyoxigraph
import rdflib
from rdflib.term import Node

from ..kg.blank_nodes import is_part, part_label
from ..kg.nodes import XSD

RdflibTriple = tuple[Node, Node, Node]


@lru_cache(maxsize=50_000)
def to_rdflib(node: Any) -> Node:
    if isinstance(node, pyoxigraph.NamedNode):
        # SHACL tells a complex path from a predicate by its being a blank node.
        return rdflib.BNode(part_label(node)) if is_part(node) else rdflib.URIRef(node.value)
    if node.language or node.datatype == XSD.string:
        return rdflib.Literal(node.value, lang=node.language)
    return rdflib.Literal(node.value, datatype=node.datatype.value)


def store_triples(triples: Iterable[RdflibTriple]) -> list[pyoxigraph.Triple]:
    """For triples of IRIs alone."""
    return [
        pyoxigraph.Triple(*(pyoxigraph.NamedNode(str(n)) for n in triple)) for triple in triples
    ]


def rdflib_triples(triples: Iterable[pyoxigraph.Triple]) -> list[RdflibTriple]:
    return [(to_rdflib(t.subject), to_rdflib(t.predicate), to_rdflib(t.object)) for t in triples]


def rdflib_graph(triples: Iterable[RdflibTriple]) -> rdflib.Graph:
    graph = rdflib.Graph(store="SimpleMemory", bind_namespaces="none")
    extend(graph, triples)
    return graph


def extend(graph: rdflib.Graph, triples: Iterable[RdflibTriple]) -> None:
    for triple in triples:
        graph.store.add(triple, graph)
