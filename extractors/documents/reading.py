"""Reads a policy document of any supported format into passages."""

from collections.abc import Iterator
from pathlib import Path

from ...kg.errors import InputError
from ...kg.files.text import decode, read_bytes
from ...kg.passage import CELL_SEPARATOR, Passage
from ...kg.progress import Progress, no_progress
from .blocks import Block, Paragraph
from .formats.ready import read_ready_passages
from .limits import MAX_BYTES, MAX_TEXT_BYTES, UnreadableError
from .structure.passages import Document, assemble
from .unread import warn_of_pictures

_BINARY = (".pdf", ".docx")
_HTML = (".html", ".htm", ".xhtml")
_MARKDOWN = (".md", ".markdown")
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
SUFFIXES = (*_BINARY, *_HTML, *_MARKDOWN, ".txt", ".jsonl")


def read_document(path: Path, *, progress: Progress = no_progress) -> list[Passage]:
    """The passages in reading order. Warns of parts that cannot be read; raises InputError."""
    return _read(path, progress).passages


def document_text(path: Path) -> str:
    """The text to which offsets refer: `text[passage.start : passage.end] == passage.text`."""
    return _read(path, no_progress).text


def whole_text(path: Path) -> str:
    """Every paragraph and table row on a line of its own, page headers and footers included."""
    try:
        return "\n".join(_lines(_blocks(path, no_progress, whole=True)))
    except UnreadableError as error:
        raise InputError(f"{path} {error}") from error


def _lines(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block.text
            continue
        for cells in block.own_cells():
            yield CELL_SEPARATOR.join("\n".join(_lines(cell.blocks)) for cell in cells)


def _read(path: Path, progress: Progress) -> Document:
    try:
        if path.suffix.lower() == ".jsonl":
            document = read_ready_passages(path)
        else:
            blocks = _blocks(path, progress)
            document = assemble(path.name, blocks)
            warn_of_pictures(path.name, blocks)
    except UnreadableError as error:
        raise InputError(f"{path} {error}") from error
    if not document.passages:
        raise InputError(f"{path} is empty: it holds no text. Check that it is the right file.")
    return document


def _blocks(path: Path, progress: Progress, *, whole: bool = False) -> list[Block]:
    # Each format's library is imported only when it is needed.
    suffix = path.suffix.lower()
    data = read_bytes(path, limit=MAX_BYTES if suffix in _BINARY else MAX_TEXT_BYTES)
    if suffix not in SUFFIXES:
        raise UnreadableError(_unknown_format(suffix))
    if not data:
        return []
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        from .formats.pdf import read_pdf

        return read_pdf(data, path.name, progress, whole=whole)
    if suffix == ".docx":
        from .formats.docx import read_docx

        return read_docx(data, whole=whole)
    text = decode(data, path)
    if suffix in _HTML:
        from .formats.html import read_html

        return read_html(text)
    if suffix in _MARKDOWN:
        from .formats.markdown import read_markdown

        return read_markdown(text)
    from .formats.text import read_plain_text

    return read_plain_text(text)


def _unknown_format(suffix: str) -> str:
    if suffix == ".doc":
        return "is in Word's old .doc format. Open it in Word and save it as .docx."
    if suffix in _PICTURES:
        return "is a picture. Run text recognition (OCR) on it and read the PDF that results."
    kind = f"a {suffix} file" if suffix else "a file without an extension"
    return f"is {kind}, which cannot be read. Save it as one of: {', '.join(SUFFIXES)}."
