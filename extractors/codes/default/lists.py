"""Reads the word lists in `data/`, and finds their entries in a run of words."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

DATA = Path(__file__).with_name("data")

Value = TypeVar("Value")


def lines(path: Path) -> Iterator[str]:
    """All but comments and empty lines."""
    text = path.read_text(encoding="utf-8")
    return (line for line in text.splitlines() if line and not line.startswith("#"))


def entries(name: str, sign: str = "=") -> Iterator[tuple[str, str]]:
    """(`a`, `b`) and (`a`, `c`) for each line `a = b; c`."""
    for line in lines(DATA / name):
        head, found, members = line.partition(f" {sign} ")
        if found:
            yield from ((head, member) for member in members.split("; "))


class PhraseTable(Generic[Value]):
    """Values by runs of words."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, ...], Value] = {}
        self._longest: dict[str, int] = {}

    def add(self, words: Sequence[str], value: Value) -> None:
        self._values[tuple(words)] = value
        self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def scan(self, words: Sequence[str]) -> Iterator[tuple[int, int, Value | None]]:
        """Cuts the words into the longest runs listed, and single words, which have no value."""
        start = 0
        while start < len(words):
            end, value = min(start + self._longest.get(words[start], 0), len(words)), None
            while end > start and (value := self._values.get(tuple(words[start:end]))) is None:
                end -= 1
            end = max(end, start + 1)
            yield start, end, value
            start = end
