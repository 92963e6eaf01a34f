"""Between the store's triples and rdflib's, which pySHACL and the reasoner work on."""

from collections.abc import Container, Hashable, Iterable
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


@lru_cache(maxsize=32)
def _prepared(query: str) -> Any:
    from rdflib.plugins.sparql import prepareQuery

    return prepareQuery(query)


class Slice(rdflib.Graph):
    """A piece of the graph that answers pySHACL's most frequent question with two look-ups."""

    def __init__(self, triples: Iterable[RdflibTriple] = ()) -> None:
        super().__init__(store="SimpleMemory", bind_namespaces="none")
        self._values: dict[Node, dict[Node, list[Node]]] = {}
        self.extend(triples)

    def extend(self, triples: Iterable[RdflibTriple]) -> None:
        for triple in triples:
            self.store.add(triple, self)
            self._values.setdefault(triple[0], {}).setdefault(triple[1], []).append(triple[2])

    def objects(self, subject: Any = None, predicate: Any = None, unique: bool = False) -> Any:
        if isinstance(subject, Node) and isinstance(predicate, rdflib.URIRef):
            return iter(self._values.get(subject, {}).get(predicate, ()))
        return super().objects(subject, predicate, unique)

    def query(self, query_object: Any, *arguments: Any, **options: Any) -> Any:
        # pySHACL sends the same text for every node, and parsing it costs more than running it.
        return super().query(_prepared(query_object), *arguments, **options)

    def appearance(self, node: Node, predicates: Container[Node]) -> Hashable:
        """Equal for nodes with the same values of these predicates."""
        values = self._values.get(node, {})
        return frozenset((name, frozenset(values[name])) for name in values if name in predicates)
