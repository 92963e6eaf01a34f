"""Reads text files and JSON Lines."""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..errors import InputError

MAX_FILE_BYTES = 500_000_000


def read_bytes(path: Path, *, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 1_000_000} MB. Split it.")
    return data


def decode(data: bytes, name: object) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file called `name`."""
    from bs4.dammit import UnicodeDammit

    if not data:
        return ""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{name} is not text. Save it as UTF-8.")
    return text


def read_text(path: Path, *, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit=limit), path)


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of the file with its line number. Fractions are read as Decimal."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_float=Decimal)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deeply nested or too long a number")
            raise InputError(
                f"{path}, line {number}: not valid JSON ({cause}). Write one object a line."
            ) from error
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: expected an object, {{...}}, on each line.")
        yield number, record
