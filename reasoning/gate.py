"""The one path by which anything enters the graph."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice
from typing import TypeVar

from pyoxigraph import Quad, Triple

from ..kg.change import Change, Descriptions, by_subject
from ..kg.classifications import installed_after
from ..kg.extension import read_extension, split_shapes
from ..kg.history import Commit, commit_node, commit_quads, head_revision, net_delta, quads_after
from ..kg.nodes import BG, RDF, literal
from ..kg.progress import Progress, no_progress
from ..kg.store import ASSERTED, HISTORY, INFERRED, REFUSED, SCHEMA, Store, in_graph
from .consistency import inconsistencies, logical_axioms
from .neighbourhood import Neighbourhood, delta, every_node
from .reach import unsupported
from .shipped import Installation
from .validation import Validator
from .violations import Refused, Violation

# These bound the memory that a large change takes.
ITEMS_PER_PART = 5_000
QUADS_PER_LOAD = 300_000
# Past this, loading into a copy of the store is quicker than a transaction.
_QUADS_PER_TRANSACTION = 20_000

Item = TypeVar("Item")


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
        self._builtin_shapes = {t.subject for t in split_shapes(self._schema)[1]}
        self._cached: tuple[frozenset[Triple], Validator] | None = None

    def commit(self, change: Change, *, author: str, reason: str, dry_run: bool = False) -> Outcome:
        """Stores all of a change or raises Refused."""
        with self._store.session():
            self._progress("Validating", 0, None)
            return self._commit(change, None if dry_run else self._next_commit(author, reason))

    def commit_in_parts(
        self,
        items: Sequence[Item],
        change_for: Callable[[Sequence[Item]], Change],
        *,
        author: str,
        reason: str,
    ) -> None:
        """One commit of any size. Each part is made, and judged, on top of those before it."""
        with self._store.session():
            if len(items) <= ITEMS_PER_PART:
                self.commit(change_for(items), author=author, reason=reason)
                return
            commit = self._next_commit(author, reason)
            with self._store.all_or_nothing():
                for part in self._parts(items, reason):
                    self._commit(change_for(part), commit)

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
            rest = installation.rest(inferred)
            with store.all_or_nothing():
                store.commit(add=add, remove=remove)
                while batch := list(islice(rest, QUADS_PER_LOAD)):
                    store.commit(add=batch, remove=[])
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
        store, violations, stale = self._store, set(), set()
        with store.session():
            validator = self._validator(read_extension(store))
            for nodes in self._parts(every_node(store), "Validating"):
                store.read_ahead(nodes)
                stored = Neighbourhood(store, {}, validator.links)
                verdict = validator.judge(stored, list(stored.with_linked(nodes)))
                violations |= verdict.violations
                stale.update(*delta(store, verdict.inferred, INFERRED))
        return violations or {Violation(n, "its stored inferences are out of date") for n in stale}

    def _parts(self, items: Sequence[Item], task: str) -> Iterator[Sequence[Item]]:
        for start in range(0, len(items), ITEMS_PER_PART):
            self._progress(task, start, len(items))
            yield items[start : start + ITEMS_PER_PART]

    def _commit(self, change: Change, commit: Commit | None) -> Outcome:
        """Without a commit to record it under, the change is only judged."""
        neighbourhood, inferred = self._judge(change.asserted)
        added, removed = neighbourhood.added, neighbourhood.removed
        if commit is None:
            return Outcome(added, removed)
        add, remove = self._quads(neighbourhood, inferred, change.refused)
        if added or removed:
            add += commit_quads(commit, added, removed)
        if add or remove:
            is_large = len(add) > _QUADS_PER_TRANSACTION
            with self._store.all_or_nothing() if is_large else nullcontext():
                self._store.commit(add=add, remove=remove)
        return Outcome(added, removed, commit if added or removed else None)

    def _next_commit(self, author: str, reason: str) -> Commit:
        now = datetime.now(UTC).replace(microsecond=0)
        return Commit(head_revision(self._store) + 1, author, reason, now)

    def _judge(
        self, proposed: Descriptions, *, was_stored: bool = False
    ) -> tuple[Neighbourhood, Descriptions]:
        before, after = read_extension(self._store), read_extension(self._store, proposed)
        if violations := unsupported(after, self._builtin_shapes):
            raise Refused(violations)
        validator = self._validator(after)
        neighbourhood = Neighbourhood(self._store, proposed, validator.links)
        is_redefined = after != before
        nodes = (
            neighbourhood.concerned_by(before | after) if is_redefined else neighbourhood.affected()
        )
        if is_redefined and not was_stored and logical_axioms(after) - logical_axioms(before):
            self._progress("Checking the ontology with HermiT", 0, None)
            facts = _uses_of(after, neighbourhood.around(nodes))
            if violations := inconsistencies(self._schema, after, facts):
                raise Refused(violations)
        verdict = validator.judge(neighbourhood, nodes)
        if verdict.violations:
            raise Refused(verdict.violations)
        return neighbourhood, verdict.inferred

    def _quads(
        self, neighbourhood: Neighbourhood, inferred: Descriptions, refused: Descriptions
    ) -> tuple[list[Quad], list[Quad]]:
        """What to add to the store and what to remove."""
        # Only the resources that are there already: asking together for absent ones is slower.
        self._store.read_ahead(neighbourhood.removed, INFERRED)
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
