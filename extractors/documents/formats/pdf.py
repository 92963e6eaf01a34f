"""Reads PDF, and says so when pages cannot be read."""

import re
import threading
import warnings
from collections import defaultdict
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ....kg.progress import Progress
from ..blocks import BULLET, Block
from ..layout.flow import blocks_of
from ..layout.page import Box, Page, Word
from ..limits import MAX_CHARACTERS, MAX_PAGES, UnreadableError, check_limit
from .pdf_drawing import Drawing
from .pdf_text import PageText, turn

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()
# A scan may still carry a stamp, a header or a page number as text.
_MAX_WORDS_ON_SCAN = 25
_UNDECODED = re.compile("[\0\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_OCR = "Run text recognition (OCR) on it, for example with ocrmypdf, and read the result."


class UnreadPagesWarning(UserWarning):
    """Some pages of a document gave no text."""


def read_pdf(data: bytes, name: str, progress: Progress, *, whole: bool = False) -> list[Block]:
    pages: list[Page] = []
    unread: defaultdict[str, list[int]] = defaultdict(list)
    characters = 0
    with _PDFIUM, closing(_open(data)) as document:
        total = len(document)
        check_limit(total, MAX_PAGES, "pages")
        for number in range(1, total + 1):
            try:
                page, fault = _read_page(document, number)
            except pdfium.PdfiumError:
                page, fault = Page(number, 0, 0, []), "damaged"
            if fault:
                unread[fault].append(number)
            pages.append(page)
            characters += sum(len(word.text) for word in page.words)
            check_limit(characters, MAX_CHARACTERS, "characters")
            progress(f"Reading {name}", number, total)
    if unread:
        _report(name, unread, total, has_text=characters > 0)
    return blocks_of(pages, whole=whole)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError(
                "is locked with a password. Open it, save a copy without one, and read the copy."
            ) from error
        raise UnreadableError("is damaged or is not a PDF. Download or export it again.") from error


def _read_page(document: pdfium.PdfDocument, number: int) -> tuple[Page, str]:
    """The page, and why it cannot be read if it cannot."""
    with closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
        check_limit(text_page.count_chars(), MAX_CHARACTERS // 100, "characters on a page")
        text = PageText(text_page)
        left, bottom, right, top = page.get_bbox()
        xs, ys = zip(turn(left, bottom, text.angle), turn(right, top, text.angle), strict=True)
        origin = min(xs), min(ys)
        words, sideways = text.words(origin)
        drawing = Drawing(page, text.angle, origin)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    if len(_UNDECODED.findall(text.text)) > max(20, 0.3 * len(text.text)):
        return Page(
            number, width, height, []
        ), "set in a font that does not say which letters it draws"
    is_picture = drawing.picture_area > 0.4 * width * height or drawing.curves > 300
    fault = "scanned" if is_picture and len(words) <= _MAX_WORDS_ON_SCAN else ""
    words += _bullets(drawing.dots, words)
    return Page(number, width, height, words, drawing.rules, drawing.shades, sideways), fault


def _bullets(dots: list[Box], words: list[Word]) -> list[Word]:
    """Browsers draw bullets as shapes. A dot counts as one if a line's text starts after it."""
    if not dots:
        return []
    by_height: defaultdict[int, list[Word]] = defaultdict(list)
    for word in words:
        by_height[round(word.middle / 4)].append(word)
    bullets = {}
    for dot in dots[:500]:
        height = round((dot.top + dot.bottom) / 8)
        level = [word for step in (-1, 0, 1) for word in by_height[height + step]]
        near = [word for word in level if dot.left - 3 < word.right and word.left < dot.right + 25]
        first = min(near, key=lambda word: word.left, default=None)
        if first and first.left > dot.right:
            bullets[id(first)] = Word(BULLET, dot.left, dot.right, first.baseline, first.size)
    return list(bullets.values())


def _report(name: str, unread: dict[str, list[int]], total: int, has_text: bool) -> None:
    faults = "; ".join(f"{_pages(numbers)} {fault}" for fault, numbers in unread.items())
    advice = "Download or export it again." if list(unread) == ["damaged"] else _OCR
    if not has_text or sum(map(len, unread.values())) > total / 2:
        raise UnreadableError(f"has too little text to read: {faults}. {advice}")
    message = f"{name}: {faults}, so what stands there is missed. {advice}"
    warnings.warn(message, UnreadPagesWarning, stacklevel=2)


def _pages(numbers: list[int]) -> str:
    """Such as "pages 2-4, 9 are"."""
    if len(numbers) == 1:
        return f"page {numbers[0]} is"
    ranges = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *others = (number for _, number in run)
        ranges.append(f"{first}-{others[-1]}" if others else str(first))
    return f"pages {', '.join(ranges)} are"
