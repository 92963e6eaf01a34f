"""A store with its gate, as the parts of the facade share them."""

import getpass
import os
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pyoxigraph import Quad

from ..kg.change import Change
from ..kg.embedded import EmbeddedStore
from ..kg.errors import InputError
from ..kg.progress import Progress
from ..kg.store import Store

if TYPE_CHECKING:
    from ..reasoning.gate import Gate, Outcome

DEFAULT_STORE = "benefitgraph-store"

FilePath = str | os.PathLike[str]
Item = TypeVar("Item")


class Workspace:
    def __init__(
        self,
        location: FilePath | None,
        *,
        author: str | None,
        bare: bool = False,
        progress: Progress,
    ) -> None:
        location = location or os.environ.get("BENEFITGRAPH_STORE") or DEFAULT_STORE
        self.author = author or os.environ.get("BENEFITGRAPH_AUTHOR") or getpass.getuser()
        self.progress = progress
        self._location = location
        self.store = _open_store(location, self._seed, progress)
        self._bare = bare
        self._original = self

    def acting_as(self, author: str) -> "Workspace":
        other = copy(self)
        other.author = author
        return other

    def restore(self, backup: Path) -> None:
        from ..kg.backup import read_backup

        if not self.store.is_empty():
            raise InputError(f"{self.store} is a store already. Restore to a new place.")
        with _open_store(self._location, lambda: read_backup(backup), self.progress).session():
            pass

    def commit(self, change: Change, reason: str, *, dry_run: bool = False) -> "Outcome":
        return self.gate.commit(change, author=self.author, reason=reason, dry_run=dry_run)

    def commit_in_parts(
        self, items: Sequence[Item], change_for: Callable[[Sequence[Item]], Change], reason: str
    ) -> None:
        self.gate.commit_in_parts(items, change_for, author=self.author, reason=reason)

    # pySHACL and rdflib take half a second to import, which reading commands do not pay.
    @cached_property
    def gate(self) -> "Gate":
        from ..reasoning.gate import Gate

        return Gate(self.store, self.progress) if self._original is self else self._original.gate

    def _seed(self) -> Iterable[Quad]:
        from ..reasoning.seed import seed_quads

        return seed_quads(bare=self._bare, author=self.author)


def _open_store(
    location: FilePath, seed: Callable[[], Iterable[Quad]], progress: Progress
) -> Store:
    if isinstance(location, str) and "://" in location:
        from ..kg.remote.store import RemoteStore

        return RemoteStore(location, seed, progress)
    return EmbeddedStore(Path(location).expanduser(), seed, progress)
