"""Unpacks the pages of a PDF with PDFium."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..blocks import BULLET, could_hold_table
from ..layout.page import Box, Page, Word
from ..limits import MAX_PAGE_CHARACTERS, UnreadableError, check_limit
from .pdf_drawing import Drawing
from .pdf_text import PageText, turn

# A scan may still carry a stamp, a header or a page number as text.
_MAX_WORDS_ON_SCAN = 25
_UNDECODED = re.compile("[\0\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# Logos stand in this share of the page's height, at its top or bottom.
_MARGIN = 0.17


def unpack(data: bytes) -> Iterator[int | Page]:
    """The number of pages, and then each of them."""
    with closing(_open(data)) as document:
        yield len(document)
        for number in range(1, len(document) + 1):
            try:
                yield _read_page(document, number)
            except pdfium.PdfiumError:
                yield Page(number, 0, 0, [], fault="damaged")


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError(
                "is locked with a password. Open it, save a copy without one, and read the copy."
            ) from error
        raise UnreadableError("is damaged or is not a PDF. Download or export it again.") from error


def _read_page(document: pdfium.PdfDocument, number: int) -> Page:
    with closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
        check_limit(text_page.count_chars(), MAX_PAGE_CHARACTERS, "characters on a page")
        text = PageText(text_page)
        left, bottom, right, top = page.get_bbox()
        xs, ys = zip(turn(left, bottom, text.angle), turn(right, top, text.angle), strict=True)
        origin = min(xs), min(ys)
        words, sideways = text.words(origin)
        drawing = Drawing(page, text.angle, origin)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    if len(_UNDECODED.findall(text.text)) > max(20, 0.3 * len(text.text)):
        fault = "set in a font that does not say which letters it draws"
        return Page(number, width, height, [], fault=fault)
    area = sum((box.right - box.left) * (box.bottom - box.top) for box in drawing.pictures)
    is_picture = area > 0.4 * width * height or drawing.curves > 300
    fault = "scanned" if is_picture and len(words) <= _MAX_WORDS_ON_SCAN else ""
    pictures = [] if fault else _unread_pictures(drawing.pictures, words, height)
    words += _bullets(drawing.dots, words)
    rules, shades = drawing.rules, drawing.shades
    return Page(number, width, height, words, rules, shades, sideways, pictures, fault)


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


def _unread_pictures(pictures: list[Box], words: list[Word], height: float) -> list[Box]:
    """Those that could hold a table, and have no text on them as a background or scan has."""
    large = [
        box
        for box in pictures
        if could_hold_table(box.right - box.left, box.bottom - box.top)
        if _MARGIN * height < box.bottom and box.top < (1 - _MARGIN) * height
    ]
    return [
        box
        for box in large[:20]
        if not any(box.left < w.left < box.right and box.top < w.middle < box.bottom for w in words)
    ]
