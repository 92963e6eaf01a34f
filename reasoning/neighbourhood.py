"""The part of the graph that a change can affect, as it would be after the change."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from pyoxigraph import NamedNode, Triple

from ..kg.change import Descriptions, by_subject
from ..kg.nodes import BG, DCTERMS, RDF, SKOS
from ..kg.store import ASSERTED, INFERRED, Store

# All that a built-in shape or axiom reads of a node's neighbours.
_SEEN_FROM_OUTSIDE = {RDF.type, SKOS.broader, BG.policy}
# Chains of these are followed to their end, to infer ancestors and to find circles.
_CHAINS = {SKOS.broader, BG.overrides, DCTERMS.isReplacedBy}


class Neighbourhood:
    """`links` are the predicates along which the editors' own axioms and shapes look further."""

    def __init__(
        self, store: Store, proposed: Descriptions, links: Collection[NamedNode] = ()
    ) -> None:
        self._store = store
        self._after = dict(proposed)
        self._links = links
        self._outside: dict[NamedNode, list[Triple]] = {}
        self.added, self.removed = delta(store, proposed)
        # A link that the change makes or breaks counts from both its ends.
        self._changed_links: dict[Any, set[Any]] = defaultdict(set)
        for triples in (*self.added.values(), *self.removed.values()) if links else ():
            for subject, predicate, value in triples:
                if predicate in links and isinstance(value, NamedNode):
                    self._changed_links[subject].add(value)
                    self._changed_links[value].add(subject)

    def affected(self) -> list[NamedNode]:
        """The changed nodes, and those whose validity or inferences rest on them."""
        affected = dict.fromkeys(self.added | self.removed)
        for node in list(affected):
            changed = self.added.get(node, set()) | self.removed.get(node, set())
            is_new = changed == self._after[node]
            if not is_new and any(triple.predicate in _SEEN_FROM_OUTSIDE for triple in changed):
                affected |= dict.fromkeys(self._store.subjects(None, node))
                affected |= dict.fromkeys(self._store.subjects(None, node, INFERRED))
        return list(affected | dict.fromkeys(self._linked(affected)))

    def everything(self) -> list[NamedNode]:
        self._after = by_subject(self._store.about(None)) | self._after
        inferred = by_subject(self._store.about(None, INFERRED))
        return sorted({*self._after, *inferred, *self._linked(self._after)}, key=str)

    def around(self, nodes: Iterable[NamedNode]) -> set[Triple]:
        """All about the nodes, and what shapes see of their neighbours and their ancestors."""
        triples = {triple for node in self._linked(nodes) for triple in self._about(node)}
        seen: set[NamedNode] = set()
        pending = _resources(triples)
        while pending:
            seen |= pending
            reached = [triple for node in pending for triple in self._from_outside(node)]
            triples.update(reached)
            pending = _resources(t for t in reached if t.predicate in _CHAINS) - seen
        return triples

    def _linked(self, nodes: Iterable[NamedNode]) -> set[NamedNode]:
        """The nodes, and all that links lead to from them in either direction."""
        found = set(nodes)
        pending = list(found) if self._links else []
        while pending:
            node = pending.pop()
            near = _resources(t for t in self._about(node) if t.predicate in self._links)
            near.update(other for link in self._links for other in self._store.subjects(link, node))
            new = (near | self._changed_links[node]) - found
            found |= new
            pending += new
        return found

    def _about(self, node: NamedNode) -> set[Triple]:
        if node not in self._after:
            self._after[node] = set(self._store.about(node))
        return self._after[node]

    def _from_outside(self, node: NamedNode) -> list[Triple]:
        if node not in self._outside:
            seen = _SEEN_FROM_OUTSIDE | _CHAINS
            self._outside[node] = [t for t in self._about(node) if t.predicate in seen]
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
