"""Commits: who changed what, when and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from .change import Descriptions
from .nodes import BG, PROV, RDF, last_part, mint, statements
from .store import FORMAT_VERSION, HISTORY, STORE_NODE, Store, describe, in_graph, select


@dataclass(frozen=True, slots=True)
class Commit:
    revision: int
    author: str
    reason: str
    time: datetime

    @property
    def node(self) -> NamedNode:
        """Names both the commit and the graph of its delta."""
        return mint("commit", str(self.revision))


def head_revision(store: Store) -> int:
    return describe(store, STORE_NODE, HISTORY).one(BG.headRevision)


def head_quads(revision: int) -> list[Quad]:
    return in_graph(HISTORY, statements(STORE_NODE, [(BG.headRevision, revision)]))


def commit_quads(commit: Commit, added: Descriptions, removed: Descriptions) -> list[Quad]:
    """A delta takes one literal for each resource, which keeps large imports small."""
    facts = [
        (RDF.type, BG.Commit),
        (BG.revision, commit.revision),
        (BG.author, commit.author),
        (BG.reason, commit.reason),
        (PROV.endedAtTime, commit.time),
    ]
    graph = commit.node
    delta = [
        Quad(subject, predicate, _as_literal(triples), graph)
        for predicate, descriptions in ((BG.added, added), (BG.removed, removed))
        for subject, triples in descriptions.items()
    ]
    return [*in_graph(HISTORY, statements(graph, facts)), *head_quads(commit.revision), *delta]


def first_commit_quads(commit: Commit) -> list[Quad]:
    """The first commit has no delta: it is what remains when all later ones are undone."""
    version = statements(STORE_NODE, [(BG.formatVersion, FORMAT_VERSION)])
    return commit_quads(commit, {}, {}) + in_graph(HISTORY, version)


def states_of(store: Store, subject: NamedNode) -> Iterator[tuple[Commit, set[Triple]]]:
    """Each commit that changed a resource, newest first, with what it left said of it."""
    rows = select(
        store, f"SELECT DISTINCT ?g {{ GRAPH ?g {{ {subject} bg:added|bg:removed ?x }} }}"
    )
    state = set(store.about(subject))
    for node in sorted((row[0] for row in rows), key=lambda node: -int(last_part(node))):
        about, delta = describe(store, node, HISTORY), describe(store, subject, node)
        fields = (BG.revision, BG.author, BG.reason, PROV.endedAtTime)
        yield Commit(*map(about.one, fields)), state
        state = state - _as_triples(delta.one(BG.added, ""))
        state |= _as_triples(delta.one(BG.removed, ""))


def _as_literal(triples: Iterable[Triple]) -> Literal:
    return Literal("".join(sorted(f"{triple} .\n" for triple in triples)))


def _as_triples(text: str) -> set[Triple]:
    return {quad.triple for quad in parse(text, RdfFormat.N_TRIPLES)}
