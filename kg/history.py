"""Commits: who changed what, when and why."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from .change import Descriptions, by_subject
from .nodes import BG, PROV, RDF, Node, last_part, mint, statements
from .store import FORMAT_VERSION, HISTORY, STORE_NODE, Store, describe, in_graph, select


@dataclass(frozen=True, slots=True)
class Commit:
    revision: int
    author: str
    reason: str
    time: datetime


def commit_node(revision: int) -> NamedNode:
    """Names both a commit and the graph of its delta."""
    return mint("commit", str(revision))


def head_revision(store: Store) -> int:
    """Found by halving, so that no pointer must be replaced and most commits only add."""
    revisions = range(1, 2**31)
    return bisect_left(revisions, True, key=lambda n: not store.about(commit_node(n), HISTORY))


def commit_quads(commit: Commit, added: Descriptions, removed: Descriptions) -> list[Quad]:
    """A delta takes one literal for each resource, which keeps large imports small."""
    facts = [
        (RDF.type, BG.Commit),
        (BG.revision, commit.revision),
        (BG.author, commit.author),
        (BG.reason, commit.reason),
        (PROV.endedAtTime, commit.time),
    ]
    graph = commit_node(commit.revision)
    delta = [
        Quad(subject, predicate, _as_literal(triples), graph)
        for predicate, descriptions in ((BG.added, added), (BG.removed, removed))
        for subject, triples in descriptions.items()
    ]
    return [*in_graph(HISTORY, statements(graph, facts)), *delta]


def first_commit_quads(commit: Commit) -> list[Quad]:
    """The first commit has no delta: it is what remains when all later ones are undone."""
    version = statements(STORE_NODE, [(BG.formatVersion, FORMAT_VERSION)])
    return commit_quads(commit, {}, {}) + in_graph(HISTORY, version)


def read_commit(store: Store, revision: int) -> Commit:
    about = describe(store, commit_node(revision), HISTORY)
    return Commit(revision, *map(about.one, (BG.author, BG.reason, PROV.endedAtTime)))


def commits_of(store: Store, subject: NamedNode) -> list[Commit]:
    """The commits that changed a resource, newest first."""
    rows = select(store, f"SELECT ?g {{ GRAPH ?g {{ {subject} bg:added|bg:removed ?delta }} }}")
    revisions = {int(last_part(graph)) for (graph,) in rows}
    return [read_commit(store, revision) for revision in sorted(revisions, reverse=True)]


def subjects_changed(store: Store, revision: int) -> list[NamedNode]:
    return store.subjects(None, None, commit_node(revision))


def states_of(store: Store, subject: NamedNode) -> Iterator[tuple[Commit, set[Triple]]]:
    """Each commit that changed a resource, newest first, with what it left said of it."""
    state = set(store.about(subject))
    for commit in commits_of(store, subject):
        yield commit, state
        added, removed = delta_of(store, commit.revision, subject)
        state = (state - added) | removed


def net_delta(store: Store, start: int, end: int) -> tuple[set[Triple], set[Triple]]:
    """The triples that revision `end` has and `start` lacks, and the other way round."""
    added: set[Triple] = set()
    removed: set[Triple] = set()
    for revision in range(start + 1, end + 1):
        new, gone = delta_of(store, revision, None)
        restored, undone = new & removed, gone & added
        added ^= (new - restored) | undone
        removed ^= (gone - undone) | restored
    return added, removed


class Past:
    """Reads the asserted graph as it was at a revision."""

    def __init__(self, store: Store, revision: int) -> None:
        self._store = store
        self._added, removed = net_delta(store, revision, head_revision(store))
        self._restored = by_subject(removed)
        self._gone: dict[Any, list[Triple]] = defaultdict(list)
        for triple in removed:
            self._gone[triple.predicate].append(triple)
        self._altered = {triple.subject for triple in self._added}

    def about(self, subject: NamedNode) -> list[Triple]:
        kept = [triple for triple in self._store.about(subject) if triple not in self._added]
        return [*kept, *self._restored.get(subject, ())]

    def subjects(self, predicate: NamedNode, value: Node | None) -> list[NamedNode]:
        def matches(triple: Triple) -> bool:
            return triple.predicate == predicate and value in (None, triple.object)

        now = self._store.subjects(predicate, value)
        kept = [n for n in now if n not in self._altered or any(map(matches, self.about(n)))]
        return kept + list(by_subject(filter(matches, self._gone[predicate])))


def quads_after(store: Store, revision: int) -> list[Quad]:
    """The records of all later commits."""
    head = head_revision(store)
    later = [commit_node(number) for number in range(revision + 1, head + 1)]
    records = [quad for node in later for quad in in_graph(HISTORY, store.about(node, HISTORY))]
    return records + [quad for node in later for quad in in_graph(node, store.about(None, node))]


def delta_of(
    store: Store, revision: int, subject: NamedNode | None
) -> tuple[set[Triple], set[Triple]]:
    """What a commit added and removed, of one resource or of all."""
    delta = describe(store, subject, commit_node(revision))
    added, removed = (_as_triples("".join(delta.all(side))) for side in (BG.added, BG.removed))
    # In a commit of several parts, one part may restore what another removed.
    return added - removed, removed - added


def _as_literal(triples: Iterable[Triple]) -> Literal:
    return Literal(" .\n".join(sorted(map(str, triples))) + " .\n")


def _as_triples(text: str) -> set[Triple]:
    return {quad.triple for quad in parse(text, RdfFormat.N_TRIPLES)}
