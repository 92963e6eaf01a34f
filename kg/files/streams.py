"""Reads text files that may be gzipped, or too large to hold in memory."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from ..errors import InputError

MAX_LINE_CHARACTERS = 50_000_000
# Claims shrink 10 to 40 times. A file is refused only when it is past both limits.
MAX_EXPANSION = 300
FREE_EXPANSION_BYTES = 20_000_000
_SAMPLE_BYTES = 4_000_000


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, packed * MAX_EXPANSION):
        raise InputError(
            f"{path} unpacks to more than {MAX_EXPANSION} times its size, which is past the "
            "limit. If it is sound, give its contents as a plain file."
        )


class TextStream:
    """Text in which every line ends in a plain line feed."""

    def __init__(self, path: Path, file: BinaryIO, text: TextIO) -> None:
        self.path = path
        self._file, self._text, self._given = file, text, 0

    def read(self, size: int) -> str:
        return self._checked(self._text.read(size))

    def read_lines(self, size: int) -> str:
        """About `size` characters, up to the end of a line."""
        return self.read(size) + next(self.lines(), "")

    def lines(self) -> Iterator[str]:
        while line := self._text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{self.path} has a line longer than the limit of "
                    f"{MAX_LINE_CHARACTERS:,} characters. Put one record on each line."
                )
            yield self._checked(line)

    def _checked(self, text: str) -> str:
        self._given += len(text)
        if self._given > FREE_EXPANSION_BYTES:
            check_expansion(self.path, self._file.tell(), self._given)
        if "\0" in text:
            raise InputError(f"{self.path} holds NUL bytes, so it is not text. Save it as UTF-8.")
        return text


@contextmanager
def open_text(path: Path) -> Iterator[TextStream]:
    from bs4.dammit import UnicodeDammit

    try:
        with path.open("rb") as file:
            data = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            sample = data.read(_SAMPLE_BYTES)
            if len(sample) == _SAMPLE_BYTES:
                sample = sample.rpartition(b"\n")[0] or sample  # end on a whole character
            data.seek(0)
            guess = UnicodeDammit(sample or b" ", user_encodings=["utf-8", "windows-1252"])
            text = io.TextIOWrapper(data, guess.original_encoding or "utf-8")
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield TextStream(path, file, text)
    except UnicodeError as error:
        raise InputError(f"{path} is not text in one encoding. Save it as UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path}: the gzip file is damaged or cut short. Copy it again."
        ) from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error
