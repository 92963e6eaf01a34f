"""Writes a folder whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `folder` if the block succeeds."""
    folder = folder.resolve()
    draft, earlier = (folder.with_name(f".{secrets.token_hex(4)}.{folder.name}") for _ in "ab")
    try:
        draft.mkdir()
        yield draft
        if folder.exists():
            folder.rename(earlier)
        draft.rename(folder)
    except OSError as error:
        raise InputError(f"{folder} was not saved ({error.strerror}).") from error
    finally:
        if earlier.exists() and not folder.exists():
            earlier.rename(folder)
        for leftover in (draft, earlier):
            shutil.rmtree(leftover, ignore_errors=True)
