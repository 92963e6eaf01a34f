"""The one path by which anything enters the graph."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain

from pyoxigraph import NamedNode, Quad, Triple

from ..kg.change import Change, Descriptions, by_subject
from ..kg.classifications import installed_after
from ..kg.extension import read_extension
from ..kg.history import Commit, commit_node, commit_quads, head_revision, net_delta, quads_after
from ..kg.nodes import BG, RDF, literal
from ..kg.progress import Progress, no_progress
from ..kg.store import ASSERTED, HISTORY, INFERRED, REFUSED, SCHEMA, Store, in_graph
from .consistency import inconsistencies, logical_axioms
from .neighbourhood import Neighbourhood, delta
from .reach import unsupported
from .shipped import Installation
from .validation import Validator
from .violations import Refused, Violation

NODES_PER_CHUNK = 2000


@dataclass(frozen=True, slots=True)
class Outcome:
    """The asserted triples that a change adds and removes."""

    added: Descriptions
    removed: Descriptions
    # None for a dry run, and where no triple changes.
    commit: Commit | None = None


class Gate:
    def __init__(self, store: Store, progress: Progress = no_progress) -> None:
        self._store = store
        self._progress = progress
        with store.session():
            self._schema = store.about(None, SCHEMA)
        self._cached: tuple[frozenset[Triple], Validator] | None = None

    def commit(self, change: Change, *, author: str, reason: str, dry_run: bool = False) -> Outcome:
        """Stores all of a change or raises Refused."""
        store = self._store
        with store.session():
            neighbourhood, inferred = self._judge(change.asserted)
            added, removed = neighbourhood.added, neighbourhood.removed
            if dry_run:
                return Outcome(added, removed)
            add, remove = self._quads(neighbourhood, inferred, change.refused)
            commit = None
            if added or removed:
                commit = self._next_commit(author, reason)
                add += commit_quads(commit, added, removed)
            if add or remove:
                self._progress("Committing", 0, None)
                store.commit(add=add, remove=remove)
            return Outcome(added, removed, commit)

    def install(self, system: str, *, author: str, reason: str) -> Commit:
        """Adds a shipped classification in one commit. Only what editors bear on is judged."""
        store = self._store
        with store.session():
            self._progress(reason, 0, None)
            installation = Installation(store, system, read_extension(store))
            neighbourhood, inferred = self._judge(installation.to_judge())
            add, remove = self._quads(neighbourhood, inferred, {})
            commit = self._next_commit(author, reason)
            added, removed = (
                {node: triples for node, triples in side.items() if node in installation.recorded}
                for side in (neighbourhood.added, neighbourhood.removed)
            )
            add += commit_quads(commit, added, removed)
            add.append(Quad(commit_node(commit.revision), BG.installed, literal(system), HISTORY))
            self._progress(reason, 0, None)
            store.commit_bulk(add=chain(add, installation.rest(inferred)), remove=remove)
            return commit

    def rewind(self, revision: int) -> None:
        """Takes a throwaway copy of a store back to a revision, and forgets the later ones."""
        store = self._store
        with store.session():
            if installed := installed_after(store, revision):
                store.purge(installed)
            added, removed = net_delta(store, revision, head_revision(store))
            restored = by_subject(removed)
            past = {
                node: (set(store.about(node)) - added) | restored.get(node, set())
                for node in by_subject(added | removed)
            }
            neighbourhood, inferred = self._judge(past, was_stored=True)
            add, remove = self._quads(neighbourhood, inferred, {})
            store.commit(add=add, remove=remove + quads_after(store, revision))

    def validate_store(self) -> set[Violation]:
        """Judges everything anew, and compares the stored inferences with what follows."""
        with self._store.session():
            validator = self._validator(read_extension(self._store))
            whole = Neighbourhood(self._store, {}, validator.links)
            try:
                inferred = self._validate(validator, whole, whole.everything())
            except Refused as refusal:
                return refusal.violations
            missing, unfounded = delta(self._store, inferred, INFERRED)
        return {Violation(n, "its stored inferences are out of date") for n in missing | unfounded}

    def _next_commit(self, author: str, reason: str) -> Commit:
        now = datetime.now(UTC).replace(microsecond=0)
        return Commit(head_revision(self._store) + 1, author, reason, now)

    def _judge(
        self, proposed: Descriptions, *, was_stored: bool = False
    ) -> tuple[Neighbourhood, Descriptions]:
        before, after = read_extension(self._store), read_extension(self._store, proposed)
        if violations := unsupported(after):
            raise Refused(violations)
        validator = self._validator(after)
        neighbourhood = Neighbourhood(self._store, proposed, validator.links)
        # A new axiom or shape can bear on any node, so it is checked against all that is stored.
        nodes = neighbourhood.affected() if after == before else neighbourhood.everything()
        if not was_stored and logical_axioms(after) - logical_axioms(before):
            self._progress("Checking the ontology with HermiT", 0, None)
            facts = _uses_of(after, neighbourhood.around(nodes))
            if violations := inconsistencies(self._schema, after, facts):
                raise Refused(violations)
        return neighbourhood, self._validate(validator, neighbourhood, nodes)

    def _quads(
        self, neighbourhood: Neighbourhood, inferred: Descriptions, refused: Descriptions
    ) -> tuple[list[Quad], list[Quad]]:
        """What to add to the store and what to remove."""
        deltas = {
            ASSERTED: (neighbourhood.added, neighbourhood.removed),
            INFERRED: delta(self._store, inferred, INFERRED),
            REFUSED: delta(self._store, refused, REFUSED),
        }
        add, remove = [], []
        for graph, (new, gone) in deltas.items():
            add += in_graph(graph, chain.from_iterable(new.values()))
            remove += in_graph(graph, chain.from_iterable(gone.values()))
        return add, remove

    def _validator(self, extension: frozenset[Triple]) -> Validator:
        if self._cached is None or self._cached[0] != extension:
            self._cached = extension, Validator(self._schema, extension)
        return self._cached[1]

    def _validate(
        self, validator: Validator, neighbourhood: Neighbourhood, nodes: list[NamedNode]
    ) -> Descriptions:
        """Returns all that is inferred of each of the nodes."""
        violations: set[Violation] = set()
        inferred: Descriptions = {node: set() for node in nodes}
        for start in range(0, len(nodes), NODES_PER_CHUNK):
            self._progress("Validating", start, len(nodes))
            chunk = nodes[start : start + NODES_PER_CHUNK]
            verdict = validator.judge(neighbourhood.around(chunk), chunk)
            violations |= verdict.violations
            inferred |= by_subject(verdict.inferred)
        if violations:
            raise Refused(violations)
        return inferred


def _uses_of(extension: Collection[Triple], triples: Collection[Triple]) -> set[Triple]:
    """The statements made with the extension's names, and the types of what they are about."""
    names = {triple.subject for triple in extension}
    uses = {
        triple
        for triple in triples
        if (triple.object if triple.predicate == RDF.type else triple.predicate) in names
    }
    about = {node for triple in uses for node in (triple.subject, triple.object)} - names
    return uses | {t for t in triples if t.predicate == RDF.type and t.subject in about}
