"""Reads a file that is one JSON value, or one on each line."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .....kg.errors import InputError
from .....kg.files.streams import FREE_EXPANSION_BYTES, open_text

# Parsed, JSON takes up to 25 times the room of its text.
MAX_JSON_CHARACTERS = 200_000_000
_HEAD_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Fault:
    """Stands in for a value that cannot be read."""

    cause: str


class JsonFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with open_text(path) as stream:
            self.head = stream.read(_HEAD_CHARACTERS).strip()
            stream.read(FREE_EXPANSION_BYTES)  # so that a gzip bomb is refused before it is parsed
        first, _, rest = self.head.partition("\n")
        has_two = (
            first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip()[:1] == "{"
        )
        is_named_so = {".ndjson", ".jsonl"} & {suffix.lower() for suffix in path.suffixes}
        self.by_line = has_two or (bool(is_named_so) and first.rstrip() not in ("[", "{"))

    def values(self) -> Iterator[tuple[int, object]]:
        """Each line's value, or each item of the one list, with its number."""
        with open_text(self.path) as stream:
            if self.by_line:
                for number, text in enumerate(stream.lines(), 1):
                    if text.strip():
                        yield from ((number, item) for item in _items(self._parse(text)))
                return
            text = stream.read(MAX_JSON_CHARACTERS + 1)
        if len(text) > MAX_JSON_CHARACTERS:
            raise InputError(
                f"{self.path} is past the limit of {MAX_JSON_CHARACTERS // 10**6} MB for one JSON "
                "value. Give it with one record on each line."
            )
        document = self._parse(text)
        if isinstance(document, Fault):
            raise InputError(f"{self.path}: {document.cause}.")
        yield from enumerate(_items(document), 1)

    def mentions(self, key: str) -> bool:
        wanted, text = json.dumps(key), ""
        with open_text(self.path) as stream:
            while wanted not in text and (block := stream.read(_HEAD_CHARACTERS)):
                text = text[-len(wanted) :] + block
        return wanted in text

    def _parse(self, text: str) -> object:
        """Numbers stay text, so that money is exact."""
        try:
            return json.loads(text, parse_float=str, parse_int=str)
        except json.JSONDecodeError as error:
            place = f"{'' if self.by_line else f'line {error.lineno}, '}column {error.colno}"
            return Fault(f"not valid JSON at {place} ({error.msg}). Export it again")
        except RecursionError:
            return Fault("the JSON is nested too deeply to be claims")


def _items(value: object) -> list:
    return value if isinstance(value, list) else [value]


def encodable(text: str) -> str:
    """JSON can spell half a character, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
