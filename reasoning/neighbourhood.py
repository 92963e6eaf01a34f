"""The part of the graph that a change can affect, as it would be after the change."""

from collections.abc import Iterable

from pyoxigraph import NamedNode, Triple

from ..kg.change import Descriptions
from ..kg.nodes import BG, RDF, SKOS
from ..kg.store import ASSERTED, INFERRED, Store

# All that a shape or an axiom reads of a node's neighbours.
_SEEN_FROM_OUTSIDE = {RDF.type, SKOS.broader, BG.policy}


class Neighbourhood:
    def __init__(self, store: Store, proposed: Descriptions) -> None:
        self._store = store
        self._after = dict(proposed)
        self._outside: dict[NamedNode, list[Triple]] = {}
        self.added, self.removed = delta(store, proposed)
        self.new = {node for node, added in self.added.items() if self._is_new(node, added)}

    def affected(self) -> list[NamedNode]:
        """The changed nodes, and those whose validity or inferences rest on them."""
        changed = self.added | self.removed
        affected = dict.fromkeys(changed)
        for node in changed.keys() - self.new:
            triples = self.added.get(node, set()) | self.removed.get(node, set())
            if any(triple.predicate in _SEEN_FROM_OUTSIDE for triple in triples):
                affected |= dict.fromkeys(self._store.subjects(None, node))
                affected |= dict.fromkeys(self._store.subjects(None, node, INFERRED))
        return list(affected)

    def around(self, nodes: Iterable[NamedNode]) -> set[Triple]:
        """All about the nodes, and what shapes see of their neighbours and their ancestors."""
        triples = {triple for node in nodes for triple in self._about(node)}
        seen: set[NamedNode] = set()
        pending = _resources(triples)
        while pending:
            seen |= pending
            reached = [triple for node in pending for triple in self._from_outside(node)]
            triples.update(reached)
            pending = _resources(t for t in reached if t.predicate == SKOS.broader) - seen
        return triples

    def _is_new(self, node: NamedNode, added: set[Triple]) -> bool:
        return node not in self.removed and len(added) == len(self._after[node])

    def _about(self, node: NamedNode) -> set[Triple]:
        if node not in self._after:
            self._after[node] = set(self._store.about(node))
        return self._after[node]

    def _from_outside(self, node: NamedNode) -> list[Triple]:
        if node not in self._outside:
            self._outside[node] = [
                t for t in self._about(node) if t.predicate in _SEEN_FROM_OUTSIDE
            ]
        return self._outside[node]


def delta(
    store: Store, proposed: Descriptions, graph: NamedNode = ASSERTED
) -> tuple[Descriptions, Descriptions]:
    """What must be added and removed so that a graph says just this of these subjects."""
    added: Descriptions = {}
    removed: Descriptions = {}
    for subject, after in proposed.items():
        before = set(store.about(subject, graph))
        if new := after - before:
            added[subject] = new
        if gone := before - after:
            removed[subject] = gone
    return added, removed


def _resources(triples: Iterable[Triple]) -> set[NamedNode]:
    values = {triple.object for triple in triples}
    return {node for node in values if isinstance(node, NamedNode)}
