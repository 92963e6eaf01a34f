"""The part of the graph that a change can affect, as it would be after the change."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

from pyoxigraph import NamedNode, Triple

from ..kg.change import Descriptions
from ..kg.nodes import BG, DCTERMS, OWL, RDF, RDFS, SKOS
from ..kg.store import ASSERTED, INFERRED, Store, select

# All that a built-in shape or axiom reads of a node's neighbours.
_SEEN_FROM_OUTSIDE = {RDF.type, SKOS.broader, BG.policy}
# Chains of these are followed to their end, to infer ancestors and to find circles.
CHAINS = {SKOS.broader, BG.overrides, DCTERMS.isReplacedBy}


class Neighbourhood:
    """`links` are the predicates along which the editors' own axioms and shapes look further."""

    def __init__(
        self, store: Store, proposed: Descriptions, links: Collection[NamedNode] = ()
    ) -> None:
        self._store = store
        self._after = dict(proposed)
        self._links = links
        self._outside: dict[NamedNode, list[Triple]] = {}
        self._classes: dict[NamedNode, frozenset[Any]] = {}
        self.added, self.removed = delta(store, proposed)
        # A link that the change makes or breaks counts from both its ends.
        self._changed_links: dict[Any, set[Any]] = defaultdict(set)
        for triples in (*self.added.values(), *self.removed.values()) if links else ():
            for triple in triples:
                if triple.predicate in links and isinstance(triple.object, NamedNode):
                    self._changed_links[triple.subject].add(triple.object)
                    self._changed_links[triple.object].add(triple.subject)

    def affected(self) -> list[NamedNode]:
        """The changed nodes, and those whose validity or inferences rest on them."""
        affected = dict.fromkeys(self.added | self.removed)
        for node in list(affected):
            added, removed = self.added.get(node, ()), self.removed.get(node, ())
            is_new = not removed and len(added) == len(self._after[node])
            if not is_new and any(t.predicate in _SEEN_FROM_OUTSIDE for t in chain(added, removed)):
                affected |= dict.fromkeys(self._referring_to(node))
        return list(affected | dict.fromkeys(self.with_linked(affected)))

    def concerned_by(self, extension: Collection[Triple]) -> list[NamedNode]:
        """Also those of which something is said or inferred with a name in these definitions."""
        store, defined = self._store, {triple.subject for triple in extension}
        names: set[Any] = defined | _resources(extension)
        nodes = {*self.affected(), *(name for name in names if self.about(name))}
        if names & {OWL.Thing, RDFS.Resource}:
            nodes.update(every_node(store))
        for name in names:
            for graph in (ASSERTED, INFERRED):
                members = store.subjects(RDF.type, name, graph)
                nodes.update(members, store.subjects(name, None, graph))
                # What is said of a class may change whether its members are fit values.
                for member in members if name in defined else ():
                    nodes.update(self._referring_to(member))
        return sorted(self.with_linked(nodes), key=str)

    def about(self, node: NamedNode) -> set[Triple]:
        if node not in self._after:
            self._after[node] = set(self._store.about(node))
        return self._after[node]

    def classes_of(self, node: NamedNode) -> frozenset[Any]:
        if node not in self._classes:
            known = self._after.get(node)
            self._classes[node] = frozenset(
                self._store.objects(node, RDF.type)
                if known is None
                else [triple.object for triple in known if triple.predicate == RDF.type]
            )
        return self._classes[node]

    def linked_to(self, node: NamedNode) -> set[NamedNode]:
        """The nodes one link away, in either direction."""
        if not self._links:
            return set()
        near = _resources(t for t in self.about(node) if t.predicate in self._links)
        near.update(other for link in self._links for other in self._store.subjects(link, node))
        return near | self._changed_links.get(node, set())

    def around(self, nodes: Iterable[NamedNode]) -> set[Triple]:
        """All about the nodes, and what shapes see of their neighbours and their ancestors."""
        triples = {triple for node in self.with_linked(nodes) for triple in self.about(node)}
        seen: set[NamedNode] = set()
        pending = _resources(triples)
        while pending:
            seen |= pending
            reached = [triple for node in pending for triple in self._from_outside(node)]
            triples.update(reached)
            pending = _resources(t for t in reached if t.predicate in CHAINS) - seen
        return triples

    def _referring_to(self, node: NamedNode) -> list[NamedNode]:
        return self._store.subjects(None, node) + self._store.subjects(None, node, INFERRED)

    def with_linked(self, nodes: Iterable[NamedNode]) -> set[NamedNode]:
        """The nodes, and all that links lead to from them."""
        found = set(nodes)
        pending = list(found) if self._links else []
        while pending:
            new = self.linked_to(pending.pop()) - found
            found |= new
            pending += new
        return found

    def _from_outside(self, node: NamedNode) -> list[Triple]:
        if node not in self._outside:
            seen = _SEEN_FROM_OUTSIDE | CHAINS
            self._outside[node] = [t for t in self.about(node) if t.predicate in seen]
        return self._outside[node]


def every_node(store: Store) -> list[NamedNode]:
    """Those of which anything is asserted or inferred."""
    rows = select(store, "SELECT DISTINCT ?node { ?node ?p ?o }", graphs=[ASSERTED, INFERRED])
    return [node for (node,) in rows]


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
