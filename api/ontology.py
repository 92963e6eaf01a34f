"""Exporting the ontology for editing, and taking edits back."""

from collections.abc import Iterable
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from ..kg.edits import change_from_triples
from ..kg.errors import InputError
from ..kg.files.rdf import read_triples
from ..kg.history import Past, delta_of, head_revision, read_commit
from ..kg.nodes import BG
from ..kg.ontology_exchange import (
    ONTOLOGY,
    SHAPES,
    as_stored,
    editable_triples,
    exported,
    origin_of,
)
from ..kg.store import SCHEMA, STORE_NODE
from .effects import Effect, apply
from .workspace import FilePath, Workspace


class Ontology:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store

    def export(self, *, shapes: bool = False, like: FilePath | None = None) -> bytes:
        """The ontology with the terms outside ICD, or else the editors' own shapes.

        In Turtle, or in the format that the file name `like` calls for.
        """
        with self._store.session():
            part, revision = SHAPES if shapes else ONTOLOGY, head_revision(self._store)
            return exported(self._store, part, revision, Path(like) if like else None)

    def import_file(self, path: FilePath, *, dry_run: bool = False) -> Effect:
        """Takes an edited export back as what was edited in it. Any other file only adds."""
        stated, reason = read_triples(Path(path)), f"Import {Path(path).name}"
        if not stated:
            raise InputError(f"{path} holds no statements.")
        add, remove = as_stored(stated), set()
        with self._store.session():
            if origin := origin_of(stated):
                part, revision = origin
                if revision > head_revision(self._store):
                    raise InputError(f"{path} is from revision {revision}, which this store lacks.")
                reason += f", exported at revision {revision}"
                add, remove = self._edits(add, part, revision, reason)
            add -= set(self._store.about(None, SCHEMA))
            return self.change(add=add, remove=remove, reason=reason, dry_run=dry_run)

    def change(
        self,
        *,
        add: Iterable[Triple] = (),
        remove: Iterable[Triple] = (),
        reason: str,
        dry_run: bool = False,
    ) -> Effect:
        """Puts any triples before the gate."""
        with self._store.session():
            change = change_from_triples(self._store, add=add, remove=remove)
            # The settings name folders, which a file or a request must not make the program read.
            if STORE_NODE in change.asserted:
                raise InputError(f"{STORE_NODE} holds settings, which cannot be changed this way.")
            return apply(self._workspace, change, reason, dry_run=dry_run)

    def _edits(
        self, wanted: set[Triple], part: NamedNode, revision: int, reason: str
    ) -> tuple[set[Triple], set[Triple]]:
        """What an export has gained and lost, since it was made or since its author imported it."""
        store = self._store
        original = editable_triples(Past(store, revision), part)
        add, remove = wanted - original, original - wanted
        for later in range(revision + 1, head_revision(store) + 1):
            commit = read_commit(store, later)
            if (commit.author, commit.reason) == (self._workspace.author, reason):
                added, removed = delta_of(store, later, None)
                add |= removed & wanted
                remove |= {t for t in added - wanted if t.predicate != BG.version}
        return add, remove
