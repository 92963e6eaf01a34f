"""Keeps what was slow to read from a store in the cache, until the store changes."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from .. import ontology
from .files.atomic import replacing
from .files.cache import cache_folder
from .history import head_revision, read_commit
from .store import Store

MOST_KEPT = 16

Read = TypeVar("Read")


def remembered(store: Store, subject: str, read: Callable[[], Read]) -> Read:
    """What `read` gives in this session. It must hold nothing of members or notes."""
    if not (stamp := store.stamp()):
        return read()
    # The commit also tells a database that was put back by hand, beside a later stamp.
    state = _digest(_code_digest(), stamp, read_commit(store, head_revision(store))).encode()
    file = cache_folder() / "policies" / _digest(store.folder.resolve(), subject)
    with suppress(OSError), file.open("rb") as kept:
        if kept.read(len(state)) == state:
            checksum, content = kept.read(32), kept.read()
            if checksum == sha256(content).digest():
                return pickle.loads(content)
    found = read()
    content = pickle.dumps(found)
    # With nowhere to keep it, the next run reads it again.
    with suppress(OSError):
        _keep(file, state + sha256(content).digest() + content)
    return found


def _keep(file: Path, content: bytes) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.write_bytes(content)
    by_age = sorted(file.parent.glob("[!.]*"), key=lambda path: path.stat().st_mtime_ns)
    for old in by_age[:-MOST_KEPT]:
        old.unlink()


@cache
def _code_digest() -> str:
    """Another version of the program may read the same store otherwise."""
    folders = (Path(__file__).parent, Path(ontology.__file__).parent)
    files = sorted(f for folder in folders for f in folder.iterdir() if f.suffix in (".py", ".ttl"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()
