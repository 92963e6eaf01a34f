"""Reads text files and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..errors import InputError

MAX_FILE_BYTES = 500_000_000
# Files that were joined end to end have a byte order mark between them.
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")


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
    """Each object of the file with its first line. Fractions are read as Decimal.

    The objects may also take several lines each, or stand in one array.
    """
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n").rstrip()
    if text.lstrip().startswith("[") and text.endswith("]"):
        text = text.replace("[", " ", 1)[:-1]
    decoder = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_without_repeats)
    number, start, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        number += text.count("\n", start, found.start())
        start = found.start()
        try:
            record, end = decoder.raw_decode(text, start)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        except (ValueError, ArithmeticError, RecursionError) as error:
            cause = getattr(error, "msg", "too deeply nested or too long a number")
            is_spread = text[start:].partition("\n")[0].strip() in ("{", "[")
            line = getattr(error, "lineno", number) if is_spread else number
            raise InputError(
                f"{path}, line {line}: not valid JSON ({cause}). Write one object a line."
            ) from error
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: expected an object, {{...}}, on each line.")
        yield number, record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f'"{name[:60]}" stands twice in one object. Keep one.')
    return record
