"""A whole store as one N-Quads file."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from pyoxigraph import Quad, RdfFormat, parse, serialize

from .errors import InputError
from .files.atomic import replacing
from .files.streams import open_text
from .store import Store

# The last line, a comment to other N-Quads readers, shows that the file is whole and unaltered.
_TRAILER = b"# benefitgraph backup, SHA-256 of the lines above: "


def write_backup(store: Store, path: Path) -> int:
    """Returns the number of quads. A name that ends in .gz is compressed."""
    digest, count, quads = hashlib.sha256(), 0, store.quads()
    with replacing(path) as draft, _open(draft, "wb") as file:
        while batch := list(islice(quads, 10_000)):
            lines = serialize(batch, format=RdfFormat.N_QUADS) or b""
            digest.update(lines)
            file.write(lines)
            count += len(batch)
        file.write(_TRAILER + digest.hexdigest().encode() + b"\n")
    return count


def read_backup(path: Path) -> Iterator[Quad]:
    try:
        _check_whole(path)
        with _open(path, "rb") as file:
            yield from parse(file, RdfFormat.N_QUADS)
    except (OSError, EOFError, zlib.error, SyntaxError) as error:
        raise InputError(f"{path} cannot be read: {error}. Nothing was restored.") from error


def _check_whole(path: Path) -> None:
    digest, last = hashlib.sha256(), b""
    with open_text(path) as stream:
        for line in stream.lines():
            digest.update(last)
            last = line.rstrip("\n").encode() + b"\n"
    if last != _TRAILER + digest.hexdigest().encode() + b"\n":
        raise InputError(
            f"{path} is cut short, altered, or no backup of benefitgraph. Nothing was restored."
        )


def _open(path: Path, mode: str) -> IO[bytes]:
    return gzip.open(path, mode, compresslevel=4) if path.suffix == ".gz" else path.open(mode)  # type: ignore[return-value]
