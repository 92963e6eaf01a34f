"""Files that users send: their size, their names, and where they wait to be read."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from fastapi import HTTPException, UploadFile
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope

from ...kg.errors import InputError
from .limits import Limits, in_megabytes

_MOST_NAME_BYTES = 200

Route = TypeVar("Route", bound=Callable[..., Any])
_upload_routes: set[Callable[..., Any]] = set()


def takes_uploads(route: Route) -> Route:
    """Gives a route the limit for uploads, in the place of the one for bodies held in memory."""
    _upload_routes.add(route)
    return route


def within_limit(scope: Scope, receive: Receive, limits: Limits) -> Receive:
    """Refuses a body by its stated length before it is read, and else as it arrives."""
    headers, received = Headers(scope=scope), 0
    is_multipart = headers.get("content-type", "").startswith("multipart/form-data")

    async def limited() -> Message:
        nonlocal received
        is_upload = is_multipart and scope.get("endpoint") in _upload_routes
        limit = limits.upload_bytes if is_upload else limits.body_bytes
        if int(headers.get("content-length", 0)) <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"The request is larger than the limit of {in_megabytes(limit)}.")

    return limited


@dataclass(frozen=True)
class Upload:
    """Files under the names that the user gave them, by the form field that they came in.

    A `with` block deletes them at its end, and takes their folder out of its error's message.
    """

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

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.discard()
        if isinstance(error, InputError):
            error.args = (self.plain(str(error)),)


def _write(file: UploadFile, folder: Path) -> None:
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", file.filename or "")[-1])).strip()
    if not name.strip(".") or len(name.encode()) > _MOST_NAME_BYTES:
        raise InputError(f"Give each file a name of at most {_MOST_NAME_BYTES} bytes.")
    try:
        with (folder / name).open("xb") as saved:
            shutil.copyfileobj(file.file, saved, 1 << 20)
    except FileExistsError as error:
        raise InputError(f'Two files are named "{name}". Rename one.') from error
