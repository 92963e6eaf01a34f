"""Reads a policy document of any supported format into passages."""

from pathlib import Path

from ...kg.errors import InputError
from ...kg.files.text import decode, read_bytes
from ...kg.passage import Passage
from ...kg.progress import Progress, no_progress
from .blocks import Block
from .formats.ready import read_ready_passages
from .limits import MAX_BYTES, MAX_TEXT_BYTES, UnreadableError
from .structure.passages import Document, assemble


def read_document(path: Path, *, progress: Progress = no_progress) -> list[Passage]:
    """The passages in reading order. Warns of pages that cannot be read; raises InputError."""
    return _read(path, progress).passages


def document_text(path: Path) -> str:
    """The text to which offsets refer: `text[passage.start : passage.end] == passage.text`."""
    return _read(path, no_progress).text


def _read(path: Path, progress: Progress) -> Document:
    try:
        if path.suffix.lower() == ".jsonl":
            document = read_ready_passages(path)
        else:
            document = assemble(path.name, _blocks(path, progress))
    except UnreadableError as error:
        raise InputError(f"{path} {error}") from error
    if not document.passages:
        raise InputError(f"{path} is empty: it holds no text. Check that it is the right file.")
    return document


def _blocks(path: Path, progress: Progress) -> list[Block]:
    if path.suffix.lower() == ".pdf":
        from .formats.pdf import read_pdf

        return read_pdf(read_bytes(path, limit=MAX_BYTES), path.name, progress)
    from .formats.html import read_html

    return read_html(decode(read_bytes(path, limit=MAX_TEXT_BYTES), path))
