"""Exporting the ontology for editing, and taking edits back."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import Triple

from ..kg.edits import change_from_triples
from ..kg.errors import InputError
from ..kg.history import head_revision
from ..kg.ontology_exchange import (
    ONTOLOGY,
    SHAPES,
    as_stored,
    editable_triples,
    exported,
    origin_of,
)
from ..kg.store import SCHEMA
from .effects import Effect, apply
from .workspace import FilePath, Workspace

if TYPE_CHECKING:
    from .facade import BenefitGraph


class Ontology:
    def __init__(
        self, workspace: Workspace, at: Callable[[int], AbstractContextManager["BenefitGraph"]]
    ) -> None:
        self._workspace = workspace
        self._at = at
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
        from ..kg.files.rdf import read_triples

        stated = read_triples(Path(path))
        wanted, exported_triples = as_stored(stated), set()
        with self._store.session():
            if origin := origin_of(stated):
                part, revision = origin
                if revision > head_revision(self._store):
                    raise InputError(f"{path} is from revision {revision}, which this store lacks.")
                with self._at(revision) as past:
                    exported_triples = editable_triples(past.workspace.store, part)
            add = wanted - exported_triples - set(self._store.about(None, SCHEMA))
            change = change_from_triples(self._store, add=add, remove=exported_triples - wanted)
            return apply(self._workspace, change, f"Import {Path(path).name}", dry_run=dry_run)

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
            return apply(self._workspace, change, reason, dry_run=dry_run)
