"""Where a server keeps what is no part of the graph."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...kg.store import Store


def private_folder(store: Store) -> Path:
    """For tokens and check runs. Only its owner can read it, and no backup holds it."""
    if str(store) == str(store.folder):
        folder = store.folder / ".server"
    else:
        # The local copy of a remote store is a cache, which may be deleted at any time.
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        folder = state / "benefitgraph" / store.folder.name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.absolute()


@contextmanager
def scratch_folder(store: Store) -> Iterator[Path]:
    """For uploads and snapshots. Beside the database, so that a snapshot can share its files."""
    parent = store.folder.absolute() / ".scratch"
    parent.mkdir(mode=0o700, exist_ok=True)
    for left in (entry for entry in parent.iterdir() if entry.is_dir()):
        # The folder of a server that was killed is locked no more.
        with suppress(Timeout), FileLock(left.with_suffix(".lock"), blocking=False):
            _remove(left)
    folder = parent / secrets.token_hex(4)
    with FileLock(folder.with_suffix(".lock"), thread_local=False):
        folder.mkdir()
        try:
            yield folder
        finally:
            _remove(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.with_suffix(".lock").unlink(missing_ok=True)
