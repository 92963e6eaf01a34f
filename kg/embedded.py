"""The store as an Oxigraph database in a folder."""

import os
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, cast

import pyoxigraph
from pyoxigraph import NamedNode, Quad, Triple

from ..ontology.namespaces import PREFIXES
from .errors import InputError
from .named_graphs import RECORDED_BY, is_users_graph, recorded_quads
from .nodes import BG, Node
from .progress import Progress, no_progress
from .store import (
    ASSERTED,
    FEWEST_READ_TOGETHER,
    FORMAT_VERSION,
    HISTORY,
    STORE_NODE,
    VISIBLE,
    Answer,
    describe,
    read_answer,
    shared_facts,
    update_text,
)
from .turns import Turns

_IDLE_SECONDS = 10
# How long a busy server may go on when another program waits. Each handover is costly.
_SHARE_SECONDS = 0.5
_WATCH_SECONDS = 0.025
_OWN_FILES = {"graph", "graph.new", "graph.old", "lock"}
_MOST_KEPT_READ = 50_000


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
        # Making and judging a large commit ask about the same resources several times.
        self._read: dict[tuple[NamedNode | None, NamedNode], tuple[Triple, ...]] = {}
        self._has_written = False
        self._turns = Turns(folder, progress)
        self._depth = 0
        self._is_kept_open = self._must_leave = self._is_draft = False
        self._entered = self._last_used = 0.0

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
            self._last_used = time.monotonic()
            if self._open is None:
                self._enter()
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                self._last_used = time.monotonic()
                if not self._depth:
                    self._read = {}
                    self._flush()
                    if self._must_leave or not self._is_kept_open:
                        self._leave()

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        ended = threading.Event()
        watcher = threading.Thread(target=self._leave_when_due, args=[ended], daemon=True)
        self._is_kept_open = True
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
            with self._threads:
                self._is_kept_open = False
                if not self._depth:
                    self._leave()

    def stamp(self) -> bytes:
        try:
            return (self.folder / ".stamp").read_bytes()
        except FileNotFoundError:
            return b""

    def query(self, sparql: str, *, graphs: Iterable[NamedNode] | None = VISIBLE) -> Answer:
        default_graph: Any = None if graphs is None else list(graphs)
        return read_answer(
            lambda: self._database.query(sparql, prefixes=PREFIXES, default_graph=default_graph)
        )

    def about(self, subject: NamedNode | None, graph: NamedNode = ASSERTED) -> list[Triple]:
        if (known := self._read.get((subject, graph))) is not None:
            return list(known)
        found = [q.triple for q in self._database.quads_for_pattern(subject, None, None, graph)]
        if self._is_draft:
            self._read[subject, graph] = tuple(found)
        return found

    def read_ahead(self, subjects: Iterable[NamedNode], graph: NamedNode = ASSERTED) -> None:
        unread = [subject for subject in subjects if (subject, graph) not in self._read]
        if len(unread) < FEWEST_READ_TOGETHER:
            return
        if len(self._read) > _MOST_KEPT_READ:
            self._read = {}
        found: list[list[Triple]] = [[] for _ in unread]
        for predicate, value, places in shared_facts(self, unread, graph):
            for place in places:
                found[place].append(Triple(unread[place], predicate, value))
        self._read |= {(s, graph): tuple(known) for s, known in zip(unread, found, strict=True)}

    def subjects(
        self, predicate: NamedNode | None, value: Node | None, graph: NamedNode = ASSERTED
    ) -> list[NamedNode]:
        found = [q.subject for q in self._database.quads_for_pattern(None, predicate, value, graph)]
        return cast(list[NamedNode], found)

    def objects(self, subject: NamedNode, predicate: NamedNode) -> list[Any]:
        return [
            q.object for q in self._database.quads_for_pattern(subject, predicate, None, ASSERTED)
        ]

    def quads(self) -> Iterator[Quad]:
        yield from (quad for quad in self._database if not is_users_graph(quad.graph_name))

    def snapshot(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._database.backup(folder / "graph")

    def purge(self, subjects: Collection[NamedNode]) -> None:
        # Deleted triples stay in Oxigraph's files, so the database is built anew without them.
        self._progress("Rebuilding the store", 0, None)
        self._rebuild(quad for quad in self.quads() if quad.subject not in subjects)

    def commit(self, *, add: Iterable[Quad], remove: Iterable[Quad]) -> None:
        self._has_written, self._read = True, {}
        add, remove = list(add), list(remove)
        for quads in (add, remove):
            quads += list(recorded_quads(quads))
        try:
            self._renew_stamp()
            if self._is_draft:
                self._database.update(update_text(add=[], remove=remove))
                self._database.bulk_extend(add)
            elif remove:
                # Each of these calls is one transaction; only an update can delete and insert.
                self._database.update(update_text(add=add, remove=remove))
            else:
                self._database.extend(add)
        except OSError as error:
            # After a failed write, the database takes no more until it is opened again.
            self._must_leave = True
            raise self._unwritten(error) from error

    def all_or_nothing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._is_draft else self._drafting()

    @contextmanager
    def _drafting(self) -> Iterator[None]:
        """The bulk loader has no transactions, so it fills a copy that replaces the store."""
        draft = self.folder / "graph.new"
        shutil.rmtree(draft, ignore_errors=True)
        try:
            self._database.backup(draft)
            self._close()
            self._open, self._is_draft = pyoxigraph.Store(draft), True
            yield
            self._database.flush()
        except BaseException as error:
            self._close()
            shutil.rmtree(draft, ignore_errors=True)
            self._open_database()
            if isinstance(error, OSError):
                raise self._unwritten(error) from error
            raise
        finally:
            self._is_draft, self._read = False, {}
        self._replace_with(draft)

    def _unwritten(self, error: OSError) -> InputError:
        return InputError(
            f"{self.folder}: the change could not be written ({error}). Nothing was stored. "
            "Is the disk full?"
        )

    @property
    def _database(self) -> pyoxigraph.Store:
        assert self._open is not None, "the store is used outside a session"
        return self._open

    def _enter(self) -> None:
        self._check_folder()
        self._turns.take()
        try:
            if not (self.folder / "graph").is_dir():
                self._create()
            self._open_database()
            self._check_format()
            self._entered, self._must_leave = time.monotonic(), False
        except BaseException:
            self._leave()
            raise

    def _leave(self) -> None:
        try:
            self._close()
        finally:
            self._turns.give_up()

    def _leave_when_due(self, ended: threading.Event) -> None:
        while not ended.wait(_WATCH_SECONDS):
            now = time.monotonic()
            quiet = 0 if self._depth else now - self._last_used
            may_yield = quiet > _WATCH_SECONDS or now - self._entered > _SHARE_SECONDS
            if self._open is None or not may_yield:
                continue
            if quiet > _IDLE_SECONDS or self._turns.is_wanted():
                # A session that is under way sees this when it ends.
                self._must_leave = True
                if self._threads.acquire(blocking=False):
                    self._leave()
                    self._threads.release()

    def _renew_stamp(self) -> None:
        """Before the change, so that a crash cannot hide one, and in place, for a full disk."""
        with open(os.open(self.folder / ".stamp", os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            file.write(secrets.token_hex(8).encode())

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
        self._replace_with(self._build(quads))

    def _replace_with(self, draft: Path) -> None:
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
        records = database.quads_for_pattern(None, RECORDED_BY, None, ASSERTED)
        database.extend(list(recorded_quads(records)))
        database.flush()
        self._renew_stamp()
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
        self._flush()
        self._open, self._read = None, {}

    def _flush(self) -> None:
        if self._has_written:
            # Where this fails, as on a full disk, the commits are still in the write-ahead log.
            with suppress(OSError):
                self._database.flush()
        self._has_written = False
