"""Splits an X12 file into segments, with the delimiters that each envelope states."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .....kg.errors import InputError
from .....kg.files.streams import open_text

_BLOCK_CHARACTERS = 4_000_000
MAX_SEGMENT_CHARACTERS = 100_000
_ENVELOPE = re.compile(r"ISA([^\w \n])\d\d\1[^\n]{0,10}?\1\d\d\1")
_BARE_START = re.compile(r"(?:GS|ST)([^\w \n])(?:[\w .-]|\1)*([^\w .-])")


@dataclass(frozen=True)
class Delimiters:
    element: str
    component: str
    segment: str


def read_segments(path: Path) -> Iterator[tuple[Delimiters, list[str]]]:
    """Runs of segments, each with its delimiters. Files are often several interchanges joined."""
    with open_text(path) as stream:
        text = stream.read(_BLOCK_CHARACTERS).lstrip()
        delimiters = _delimiters(path, text)
        while text:
            more = stream.read(_BLOCK_CHARACTERS)
            # Up to the last envelope that is whole, or to the end.
            reach = len(text) - 200 if more else len(text)
            start = 0
            for envelope in _ENVELOPE.finditer(text):
                if envelope.start() >= reach:
                    break
                yield delimiters, _split(text[start : envelope.start()], delimiters)
                start = envelope.start()
                delimiters = _delimiters(path, text[start : start + 200])
            end = max(text.rfind(delimiters.segment, start, reach) + 1, start) if more else reach
            yield delimiters, _split(text[start:end], delimiters)
            if len(text) - end > MAX_SEGMENT_CHARACTERS:
                raise InputError(
                    f"{path} has a segment longer than the limit of {MAX_SEGMENT_CHARACTERS:,} "
                    f"characters. Check that segments end in {delimiters.segment!r}."
                )
            text = text[end:] + more


def _split(text: str, delimiters: Delimiters) -> list[str]:
    if delimiters.segment != "\n":
        text = text.replace("\n", "")  # some systems break lines anywhere, at a fixed width
    return [
        segment
        for part in text.split(delimiters.segment)
        if (segment := part.strip(" \t\n\x1a\ufeff"))
    ]


def _delimiters(path: Path, text: str) -> Delimiters:
    if bare := _BARE_START.match(text):
        # With no envelope, the first composite that every claim has shows the component mark.
        element = re.escape(bare[1])
        composite = re.search(rf"SV[13]{element}[A-Z]{{2}}([^\w \n])", text)
        return Delimiters(bare[1], composite[1] if composite else ":", bare[2])
    elements = text[:200].split(text[3:4] or "*", 16)
    ending = re.match(r"\n?([^\w \n])\n?([^\w \n])|\n?([^\w \n])(\n)", elements[-1])
    if len(elements) < 17 or not ending:
        raise InputError(f"{path}: the ISA segment is damaged, so the delimiters are not known.")
    return Delimiters(text[3], ending[1] or ending[3], ending[2] or ending[4])
