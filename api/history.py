"""The commits of a store: reading, comparing and undoing them."""

from pyoxigraph import NamedNode, Triple

from ..kg.classifications import installations
from ..kg.edits import change_from_triples, spelled
from ..kg.errors import InputError
from ..kg.history import (
    Commit,
    commits_of,
    head_revision,
    net_delta,
    read_commit,
    subjects_changed,
)
from ..kg.nodes import BG, RDF
from ..kg.rules import rule_node, rules_among
from ..kg.store import Store
from ..reasoning.violations import Violation
from .effects import Effect, apply
from .workspace import Workspace


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store

    def log(self, *, resource: str | None = None, limit: int | None = None) -> list[Commit]:
        """Newest first. With the IRI of a `resource`, the commits that changed it."""
        with self._store.session():
            if resource:
                return commits_of(self._store, NamedNode(resource))[:limit]
            revisions = range(head_revision(self._store), 0, -1)[:limit]
            return [read_commit(self._store, revision) for revision in revisions]

    def diff(self, first: int, second: int | None = None) -> Effect:
        """What one commit changed, or what changed from one revision to a later one."""
        start, end = (first - 1, first) if second is None else (first, second)
        with self._store.session():
            commit = self.commit(end)
            if second is not None and self.commit(first).revision > second:
                raise InputError(f"Revision {first} is after revision {second}.")
            added, removed = net_delta(self._store, start, end)
        touched = rules_among({triple.subject for triple in added | removed})  # type: ignore[misc]
        return Effect(sorted(added, key=str), sorted(removed, key=str), touched, commit)

    def revert(self, revision: int, *, reason: str | None = None, dry_run: bool = False) -> Effect:
        """Undoes a commit with a new one, unless later commits changed the same statements."""
        store = self._store
        with store.session():
            commit = self.commit(revision)
            if revision == 1:
                raise InputError("Revision 1 created the store, and cannot be reverted.")
            if revision in installations(store):
                raise InputError(f"Revision {revision} installed a classification, which stays.")
            added, removed = net_delta(store, revision - 1, revision)
            added = _without_adopted_terms(store, added, revision)
            later_added, later_removed = net_delta(store, revision, head_revision(store))
            clashes = (added & later_removed) | (removed & later_added)
            if clashes := {triple for triple in clashes if triple.predicate != BG.version}:
                clash = min(clashes, key=str)
                latest = commits_of(store, clash.subject)[0]  # type: ignore[arg-type]
                raise InputError(
                    f"Revision {revision} cannot be reverted, because a later one changed "
                    f"{spelled(clash)}. Revert revision {latest.revision} first."
                )
            change = change_from_triples(store, add=removed, remove=added)
            why = reason or f"Revert revision {revision} ({commit.reason})"
            return apply(self._workspace, change, why, dry_run=dry_run)

    def undo(self, revision: int) -> Effect:
        """As `revert`, unless one of its rules has been edited or reviewed since.

        Reverting an edit would else leave a rule accepted in a form that nobody accepted.
        """
        store = self._store
        with store.session():
            added, removed = net_delta(store, self.commit(revision).revision, head_revision(store))
            later = {t.subject for t in added | removed if t.predicate != BG.version}
            if moved := rules_among(later.intersection(subjects_changed(store, revision))):  # type: ignore[arg-type]
                latest = commits_of(store, rule_node(*moved[0]))[0]
                raise InputError(
                    f"Revision {revision} cannot be undone, because {latest.author} has changed "
                    f'the rule "{moved[0][1]}" since. Undo revision {latest.revision} first.'
                )
            return self.revert(revision)

    def validate(self) -> list[Violation]:
        """Checks the whole store. A sound one gives an empty list."""
        return sorted(self._workspace.gate.validate_store(), key=str)

    def commit(self, revision: int) -> Commit:
        with self._store.session():
            head = head_revision(self._store)
            if not 1 <= revision <= head:
                raise InputError(f"There is no revision {revision}. The store has 1 to {head}.")
            return read_commit(self._store, revision)


def _without_adopted_terms(store: Store, added: set[Triple], revision: int) -> set[Triple]:
    """A code that a rule brought in stays, once it is part of an installed classification."""
    later = (number for number in installations(store) if number > revision)
    adopted = {node for number in later for node in subjects_changed(store, number)}
    created = adopted.intersection(t.subject for t in added if t.predicate == RDF.type)
    return {triple for triple in added if triple.subject not in created}
