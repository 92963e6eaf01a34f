"""Files that users send: their size, their names, and where they wait to be read."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fastapi import UploadFile

from ...kg.errors import InputError

_MOST_NAME_BYTES = 200


@dataclass(frozen=True)
class Upload:
    """Files under the names that the user gave them, by the form field that they came in."""

    folder: Path

    @classmethod
    def save(cls, parent: Path, /, **fields: Sequence[UploadFile]) -> Self:
        upload = cls(parent / f"upload-{secrets.token_hex(8)}")
        try:
            for field, files in fields.items():
                (upload.folder / field).mkdir(parents=True)
                # A browser sends an empty part for a file field that was left blank.
                for file in (file for file in files if file.filename or file.size):
                    _write(file, upload.folder / field)
        except BaseException:
            upload.discard()
            raise
        return upload

    def paths(self, field: str) -> list[Path]:
        return sorted((self.folder / field).glob("*"))

    def required(self, field: str) -> list[Path]:
        if not (paths := self.paths(field)):
            raise InputError(f"Choose a file for {field}.")
        return paths

    def plain(self, text: str) -> str:
        """A message with the user's file names in the place of our paths."""
        return re.sub(rf"{re.escape(f'{self.folder}{os.sep}')}(\w+{re.escape(os.sep)})?", "", text)

    @contextmanager
    def naming_plainly(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            error.args = (self.plain(str(error)),)
            raise

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def used_once(self) -> Iterator[Self]:
        try:
            with self.naming_plainly():
                yield self
        finally:
            self.discard()


def _write(file: UploadFile, folder: Path) -> None:
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", file.filename or "")[-1])).strip()
    if not name.strip(".") or len(name.encode()) > _MOST_NAME_BYTES:
        raise InputError(f"Give each file a name of at most {_MOST_NAME_BYTES} bytes.")
    try:
        with (folder / name).open("xb") as saved:
            shutil.copyfileobj(file.file, saved, 1 << 20)
    except FileExistsError as error:
        raise InputError(f'Two files are named "{name}". Rename one.') from error
