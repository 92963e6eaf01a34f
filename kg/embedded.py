"""The store as an Oxigraph database in a folder."""

import shutil
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import pyoxigraph
from filelock import FileLock, Timeout
from pyoxigraph import NamedNode, Quad, QueryBoolean, QuerySolutions, Triple

from ..ontology.namespaces import PREFIXES
from .errors import InputError
from .nodes import BG, Node
from .progress import Progress, no_progress
from .store import ASSERTED, FORMAT_VERSION, HISTORY, STORE_NODE, VISIBLE, Answer, Table, describe

LOCK_WAIT_SECONDS = 900
_OWN_FILES = {"graph", "graph.new", "graph.old", "lock"}


class EmbeddedStore:
    """Open only during a session, because Oxigraph admits one process at a time."""

    def __init__(
        self, folder: Path, seed: Callable[[], Iterable[Quad]], progress: Progress = no_progress
    ) -> None:
        self.folder = folder
        self._seed = seed
        self._progress = progress
        self._threads = threading.RLock()
        self._open: pyoxigraph.Store | None = None
        self._has_written = False

    def __str__(self) -> str:
        return str(self.folder)

    def is_empty(self) -> bool:
        return not any((self.folder / name).is_dir() for name in ("graph", "graph.old"))

    def claim(self) -> None:
        """Any process may write to a folder, each in its turn."""

    @contextmanager
    def discarded_after_session(self) -> Iterator[None]:
        shutil.rmtree(self.folder, ignore_errors=True)
        try:
            with self.session():
                yield
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def session(self) -> Iterator[None]:
        with self._threads:
            if self._open is not None:
                yield
                return
            with self._locked():
                if not (self.folder / "graph").is_dir():
                    self._create()
                self._open_database()
                try:
                    self._check_format()
                    yield
                finally:
                    self._close()

    def query(self, sparql: str, *, graphs: Iterable[NamedNode] | None = VISIBLE) -> Answer:
        result = self._database.query(
            sparql,
            prefixes=PREFIXES,
            default_graph=None if graphs is None else list(graphs),
        )
        # A result iterator keeps the database open and must not change threads: read it now.
        try:
            if isinstance(result, QuerySolutions):
                return Table([column.value for column in result.variables], [*map(tuple, result)])
            return bool(result) if isinstance(result, QueryBoolean) else list(result)
        finally:
            del result

    def about(self, subject: NamedNode | None, graph: NamedNode = ASSERTED) -> list[Triple]:
        return [q.triple for q in self._database.quads_for_pattern(subject, None, None, graph)]

    def subjects(
        self, predicate: NamedNode | None, value: Node | None, graph: NamedNode = ASSERTED
    ) -> list[NamedNode]:
        found = [q.subject for q in self._database.quads_for_pattern(None, predicate, value, graph)]
        return cast(list[NamedNode], found)

    def quads(self) -> Iterator[Quad]:
        yield from self._database

    def snapshot(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._database.backup(folder / "graph")

    def purge(self, subjects: Collection[NamedNode]) -> None:
        # Deleted triples stay in Oxigraph's files, so the database is built anew without them.
        self._progress("Rebuilding the store", 0, None)
        self._rebuild(quad for quad in self.quads() if quad.subject not in subjects)

    def commit(self, *, add: Iterable[Quad], remove: Iterable[Quad]) -> None:
        self._has_written = True
        try:
            # Each of these calls is one transaction; only an update can both delete and insert.
            if remove := list(remove):
                self._database.update(update_text(add=add, remove=remove))
            else:
                self._database.extend(add)
        except OSError as error:
            raise InputError(
                f"{self.folder}: the change could not be written ({error}). Nothing was stored. "
                "Is the disk full?"
            ) from error

    @property
    def _database(self) -> pyoxigraph.Store:
        assert self._open is not None, "the store is used outside a session"
        return self._open

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._check_folder()
        lock = FileLock(self.folder / "lock")
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            self._progress("Waiting for another program to release the store", 0, None)
            try:
                lock.acquire(timeout=LOCK_WAIT_SECONDS)
            except Timeout as error:
                raise InputError(f"{self.folder} is held by another program. Stop it.") from error
        try:
            yield
        finally:
            lock.release()

    def _check_folder(self) -> None:
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file. A store is a folder.")
        self.folder.mkdir(parents=True, exist_ok=True)
        visible = {entry.name for entry in self.folder.iterdir() if entry.name[0] != "."}
        if visible - _OWN_FILES and not (self.folder / "graph" / "CURRENT").exists():
            raise InputError(
                f"{self.folder} holds other files and no store. Name a new or empty folder."
            )

    def _create(self) -> None:
        draft = self.folder / "graph.new"
        # With graph.old there, a rebuild was stopped between its renames, and its draft is whole.
        if not (self.folder / "graph.old").exists():
            self._progress("Creating the store", 0, None)
            self._build(self._seed())
        draft.rename(self.folder / "graph")

    def _rebuild(self, quads: Iterable[Quad]) -> None:
        draft = self._build(quads)
        self._close()
        (self.folder / "graph").rename(self.folder / "graph.old")
        draft.rename(self.folder / "graph")
        self._open_database()

    def _build(self, quads: Iterable[Quad]) -> Path:
        """Builds a database aside, so that an interruption leaves no half-made store."""
        draft = self.folder / "graph.new"
        shutil.rmtree(draft, ignore_errors=True)
        database = pyoxigraph.Store(draft)
        database.bulk_extend(quads)
        database.flush()
        return draft

    def _open_database(self) -> None:
        shutil.rmtree(self.folder / "graph.old", ignore_errors=True)
        try:
            self._open = pyoxigraph.Store(self.folder / "graph")
        except (OSError, RuntimeError) as error:
            raise InputError(f"{self.folder}: the store cannot be opened ({error}).") from error

    def _check_format(self) -> None:
        version = describe(self, STORE_NODE, HISTORY).one(BG.formatVersion)
        if version is None:
            raise InputError(f"{self} holds a database that benefitgraph did not make.")
        if version != FORMAT_VERSION:
            raise InputError(
                f"{self} has store format {version}, and this benefitgraph reads format "
                f"{FORMAT_VERSION}. Upgrade benefitgraph."
            )

    def _close(self) -> None:
        if self._has_written:
            # Where this fails, as on a full disk, the commits are still in the write-ahead log.
            with suppress(OSError):
                self._database.flush()
        self._open, self._has_written = None, False


def update_text(*, add: Iterable[Quad], remove: Iterable[Quad] = ()) -> str:
    return f"DELETE DATA {{{_as_data(remove)}}} ; INSERT DATA {{{_as_data(add)}}}"


def _as_data(quads: Iterable[Quad]) -> str:
    by_graph: dict[object, list[str]] = {}
    for quad in quads:
        by_graph.setdefault(quad.graph_name, []).append(str(quad.triple))
    return "\n".join(f"GRAPH {graph} {{{' . '.join(lines)}}}" for graph, lines in by_graph.items())
