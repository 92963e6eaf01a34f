"""The graph in a SPARQL server, read through a local copy."""

import hashlib
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from pyoxigraph import NamedNode, Quad

from ...ontology.namespaces import BASE
from ..embedded import EmbeddedStore
from ..errors import InputError
from ..files.cache import cache_folder
from ..history import Commit, head_revision, read_commit
from ..nodes import BG, literal, mint
from ..progress import Progress, no_progress
from ..store import STORE_NODE, describe, update_text
from .endpoint import Endpoint
from .lease import LEASES, lease_of

# Holds one random mark, which every write replaces. Two marks mean that two writes raced.
_STATE = mint("graph", "state")
_OURS = f'GRAPH ?g {{ ?s ?p ?o }} FILTER (STRSTARTS(STR(?g), "{BASE}") && ?g != {LEASES})'
_QUADS_PER_REQUEST = 20_000
_STAGING = "urn:benefitgraph-staging:"


class RemoteStore(EmbeddedStore):
    """The server is the record. The copy is a cache, fetched anew when the marks differ."""

    def __init__(
        self, url: str, seed: Callable[[], Iterable[Quad]], progress: Progress = no_progress
    ) -> None:
        self._endpoint, self._lease, self._first_quads = Endpoint(url), lease_of(url), seed
        name = hashlib.sha256(self._endpoint.url.encode()).hexdigest()[:16]
        super().__init__(cache_folder() / "remote" / name, self._fetch, progress)
        self._is_current = False
        # Within `all_or_nothing`: where the additions to each graph wait, and what is to go.
        self._staged: dict[Any, NamedNode] = {}
        self._to_remove: list[Quad] = []

    def __str__(self) -> str:
        return self._endpoint.url

    def is_empty(self) -> bool:
        return self._mark() is None

    @contextmanager
    def session(self) -> Iterator[None]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with super().session():
            if self._is_current:
                yield
                return
            if self._mark() != self._copied_mark():
                self._refresh()
            self._is_current = True
            try:
                yield
            finally:
                self._is_current = False

    def claim(self) -> None:
        self._lease.confirm()

    def commit(self, *, add: Iterable[Quad], remove: Iterable[Quad]) -> None:
        add, remove = list(add), list(remove)
        if self._is_draft:
            self._stage(add, remove)
        else:
            old, new = self._write(add, remove)
            add, remove = [*add, new], [*remove, old]
        super().commit(add=add, remove=remove)

    @contextmanager
    def _drafting(self) -> Iterator[None]:
        """Additions are uploaded to graphs that nobody reads, and moved with one update."""
        self.claim()
        self._staged, self._to_remove = {}, []
        try:
            with super()._drafting():
                yield
                moves = (f" ; ADD SILENT {held} TO {graph}" for graph, held in self._staged.items())
                old, new = self._write([], self._to_remove, then="".join(moves))
                super().commit(add=[new], remove=[old])
        finally:
            # What a lost connection leaves there is dropped before the next upload.
            with suppress(InputError):
                for held in self._staged.values():
                    self._endpoint.update(f"DROP SILENT GRAPH {held}")

    def purge(self, subjects: Collection[NamedNode]) -> None:
        """What the server keeps of deleted triples in its own files is beyond our reach."""
        self.commit(add=[], remove=[quad for quad in self.quads() if quad.subject in subjects])
        super().purge(subjects)

    def _stage(self, add: list[Quad], remove: list[Quad]) -> None:
        for graph in {quad.graph_name for quad in chain(add, remove)} - self._staged.keys():
            self._staged[graph] = NamedNode(_STAGING + cast(NamedNode, graph).value)
            self._endpoint.update(f"DROP SILENT GRAPH {self._staged[graph]}")

        def held(quads: list[Quad]) -> Iterator[Quad]:
            return (
                Quad(q.subject, q.predicate, q.object, self._staged[q.graph_name]) for q in quads
            )

        self._to_remove += remove
        self._endpoint.update(update_text(add=[], remove=held(remove)))
        self._upload(held(add))

    def _write(self, add: list[Quad], remove: list[Quad], *, then: str = "") -> tuple[Quad, Quad]:
        """Changes the server, and returns its old mark and its new one."""
        self.claim()
        old, new = self._copied_mark(), secrets.token_hex(16)
        if self._mark() != old:
            raise InputError(f"{self} changed meanwhile. Nothing was stored: try again.")
        change = update_text(add=[*add, _mark_quad(new)], remove=[*remove, _mark_quad(old)])
        self._endpoint.update(change + then)
        if self._mark() != new:
            raise self._forked("another program wrote at the same moment")
        return _mark_quad(old), _mark_quad(new)

    def _upload(self, quads: Iterator[Quad]) -> None:
        while batch := list(islice(quads, _QUADS_PER_REQUEST)):
            self._endpoint.update(update_text(add=batch))

    def _mark(self) -> str | None:
        query = f"SELECT ?mark {{ GRAPH {_STATE} {{ {STORE_NODE} {BG.stateMark} ?mark }} }}"
        marks = [mark.value for (mark,) in self._endpoint.select(query)]
        if len(marks) > 1:
            raise self._forked("two programs wrote at the same moment")
        return marks[0] if marks else None

    def _copied_mark(self) -> str:
        return describe(self, STORE_NODE, _STATE).one(BG.stateMark)

    def _refresh(self) -> None:
        first, last = read_commit(self, 1), read_commit(self, head_revision(self))
        draft = EmbeddedStore(Path(self.folder, ".fetched"), self._fetch, self._progress)
        with draft.discarded_after_session():
            if read_commit(draft, 1) == first and not _has_commit(draft, last):
                raise self._forked(
                    f"it no longer has revision {last.revision} as this machine saw it. To go on "
                    f"with what the server holds, delete {self.folder}"
                )
            self._rebuild(draft.quads())
        self._check_format()

    def _fetch(self) -> Iterator[Quad]:
        if self.is_empty():
            self._create_on_server()
        self._progress(f"Copying {self}", 0, None)
        # One query sees one state. The count shows up a server that cuts long answers short.
        rows = self._endpoint.select(
            f"""SELECT ?s ?p ?o ?g ?count {{
                {{ {_OURS} }} UNION {{ SELECT (COUNT(*) AS ?count) {{ {_OURS} }} }} }}"""
        )
        expected, received = None, 0
        for *quad, count in rows:
            if count is None:
                received += 1
                yield Quad(*quad)
            else:
                expected = int(count.value)
        if received != expected:
            raise InputError(f"{self} cut its answer short. Lift its limit on results.")

    def _create_on_server(self) -> None:
        """The mark goes in last, so an interrupted start is started over."""
        self.claim()
        if not self.is_empty():
            return
        quads = list(self._first_quads())
        self._endpoint.update(f"DELETE {{ GRAPH ?g {{ ?s ?p ?o }} }} WHERE {{ {_OURS} }}")
        self._upload(quad for quad in quads if quad.graph_name != _STATE)
        self._endpoint.update(update_text(add=[_mark_quad(secrets.token_hex(16))]))

    def _forked(self, cause: str) -> InputError:
        return InputError(f"The history of {self} has forked: {cause}.")


def _mark_quad(mark: str) -> Quad:
    return Quad(STORE_NODE, BG.stateMark, literal(mark), _STATE)


def _has_commit(store: EmbeddedStore, commit: Commit) -> bool:
    return read_commit(store, commit.revision) == commit
