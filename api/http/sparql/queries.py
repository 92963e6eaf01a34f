"""Runs users' queries and updates on a snapshot of the store, which stays free meanwhile."""

import secrets
import shutil
import threading
import weakref
from pathlib import Path

from ....kg.sparql import Dataset
from ....kg.store import Store
from ....kg.updates import Delta
from ...effects import Effect
from ...facade import BenefitGraph
from ..fresh import Fresh
from ..limits import MB, Limits
from .tasks import Document, Query, Update
from .workers import Workers

_TIDY_SECONDS = 2
_CACHED_BYTES = 50 * MB


class Snapshot:
    """The store in one state. Its files go when nothing refers to it any more."""

    def __init__(self, store: Store, folder: Path) -> None:
        self.folder = folder
        self.answers: dict[Query, Document] = {}
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        with store.session():
            self.stamp = store.stamp()
            store.snapshot(folder)


class Queries:
    def __init__(self, store: Store, scratch: Path, limits: Limits) -> None:
        self._store = store
        self._scratch = scratch
        self._workers = Workers(limits)
        self._snapshot = Fresh(store, self._new_snapshot)
        self._closed = threading.Event()
        threading.Thread(target=self._tidy, daemon=True).start()

    def run(self, query: Query, *, cache: bool = False) -> Document:
        """`cache` is for stored queries, none of which asks for the time or a random number."""
        snapshot = self._snapshot.get()
        document = snapshot.answers.get(query) or self._workers.run(snapshot.folder, query)
        if cache:
            sizes = (len(q.sparql) + len(d.content) for q, d in snapshot.answers.copy().items())
            if sum(sizes) + len(document.content) < _CACHED_BYTES:
                snapshot.answers[query] = document
        return document

    def update(
        self, graph: BenefitGraph, sparql: str, dataset: Dataset | None, reason: str
    ) -> Effect:
        """Commits only in the state that the update was evaluated in, so that none is lost.

        Where the store has changed meanwhile, it is evaluated again with the store held.
        """
        snapshot = self._snapshot.get()
        delta = self._evaluate(snapshot, sparql, dataset)
        with graph:
            if delta.has_read and snapshot.stamp != self._store.stamp():
                delta = self._evaluate(self._new_snapshot(), sparql, dataset)
            return graph.ontology.change(add=delta.add, remove=delta.remove, reason=reason)

    def close(self) -> None:
        self._closed.set()
        self._workers.close()

    def _evaluate(self, snapshot: Snapshot, sparql: str, dataset: Dataset | None) -> Delta:
        task = Update(sparql, dataset, self._new_folder())
        try:
            return self._workers.run(snapshot.folder, task)
        finally:
            shutil.rmtree(task.scratch, ignore_errors=True)

    def _new_snapshot(self) -> Snapshot:
        return Snapshot(self._store, self._new_folder())

    def _new_folder(self) -> Path:
        return self._scratch / f"snapshot-{secrets.token_hex(8)}"

    def _tidy(self) -> None:
        """What was purged from the store must not live on in an old snapshot."""
        while not self._closed.wait(_TIDY_SECONDS):
            self._snapshot.forget_if_stale()
            self._workers.trim()
