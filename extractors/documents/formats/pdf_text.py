"""The words of a PDF page, with their place, size and weight."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..blocks import footnote_mark, respell
from ..layout.page import Word

# PDFium puts one of these for a hyphen at the end of a line, and leaves out the line break.
_LINE_END_HYPHENS = "\x02\ufffe\xad"
_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?")
_BOLD_NAME = re.compile(rb"bold|black|heavy|demi|-bd|cmbx", re.IGNORECASE)
_LIGHT_NAME = re.compile(rb"regular|light|book|roman", re.IGNORECASE)
_FORCE_BOLD = 1 << 18
_MAY_END_IN_MARK = re.compile(r"[\w%).,]\d$|\d[a-z]$")
_MAY_OPEN_WITH_MARK = re.compile(r"\d{1,2}(?=[A-Z][a-z-])")
_NUMBER = re.compile(r"\d{1,2}")
# Browsers set a superscript at five sixths of the size.
_SUPERSCRIPT = 0.86


class _Style(NamedTuple):
    size: float
    # None for a font without a name, of which nothing is known.
    bold: bool | None
    # Anticlockwise, in degrees.
    angle: int
    is_dingbat: bool


def turn(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point of the page as seen, with y downwards, when text at this angle is upright."""
    if angle == 0:
        return x, -y
    return (y, x) if angle == 90 else (-x, y) if angle == 180 else (-y, -x)


def _bracket_raised_numbers(words: list[Word]) -> None:
    """PDFium may part a footnote's mark from its word, and it would then pass for a count."""
    for index, word in enumerate(words):
        if len(word.text) <= 2 and _NUMBER.fullmatch(word.text):
            beside = words[max(index - 1, 0) : index + 2]
            if any(_is_raised_beside(word, other) for other in beside):
                word.text = f"[{word.text}]"


def _is_raised_beside(mark: Word, word: Word) -> bool:
    is_near = max(mark.left - word.right, word.left - mark.right) < 0.6 * word.size
    is_raised = 0.15 < (word.baseline - mark.baseline) / word.size < 0.6
    return is_near and is_raised and mark.size < _SUPERSCRIPT * word.size


class PageText:
    """Asks PDFium about words rather than characters, which takes a fifth of the calls."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._page = page.raw
        count = page.count_chars()
        self.text = page.get_text_range(errors="replace") if count > 0 else ""
        if len(self.text) != count:
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        self._styles: dict[bytes, _Style] = {}
        self._fonts: dict[bytes, tuple[bool | None, bool]] = {}
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._found = [(word, self._style(word.start())) for word in _WORD.finditer(self.text)]
        angles = Counter(style.angle for _, style in self._found if style.angle % 90 == 0)
        self.angle = max(angles, key=angles.__getitem__, default=0)

    def words(self, origin: tuple[float, float]) -> tuple[list[Word], list[Word]]:
        """The upright words, and those set sideways. Slanted ones are watermarks."""
        # Browsers print a bold that they made up themselves in a font without a name.
        unnamed_is_bold = sum(s.bold is None for _, s in self._found) < len(self._found) / 2
        upright, sideways = [], []
        margin, top = origin
        for found, style in self._found:
            if style.angle % 90 or style.size < 0.5:
                continue
            bold = unnamed_is_bold if style.bold is None else style.bold
            is_upright = style.angle == self.angle
            mark = self._opening_mark(found, style)
            style = self._style(found.start() + len(mark)) if mark else style
            for start, end, left, right in self._parts(*found.span(), style, is_upright):
                opening = mark if start == found.start() and end > start + len(mark) else ""
                start += len(opening)
                if text := self._spelling(start, end, style):
                    raw.FPDFText_GetCharOrigin(self._page, start, self._x, self._y)
                    baseline = turn(self._x.value, self._y.value, self.angle)[1] - top
                    text = f"[{opening}]{text}" if opening else text
                    word = Word(text, left - margin, right - margin, baseline, style.size, bold)
                    (upright if is_upright else sideways).append(word)
        _bracket_raised_numbers(upright)
        return upright, sideways

    def _opening_mark(self, word: re.Match[str], style: _Style) -> str:
        """The number of a footnote, where its first word follows without a space."""
        mark = _MAY_OPEN_WITH_MARK.match(word[0])
        is_small = mark and style.size < _SUPERSCRIPT * self._style(word.end() - 1).size
        return mark[0] if mark and is_small else ""

    def _parts(
        self, start: int, end: int, style: _Style, is_upright: bool
    ) -> Iterator[tuple[int, int, float, float]]:
        """Splits what PDFium ran together although it stands apart, as in adjacent cells."""
        left, right, level = self._extent(start)
        last_left, last_right, last_level = self._extent(end - 1)
        is_compact = 0 <= last_left - left <= (end - start - 1) * 0.8 * style.size
        if not is_upright or (is_compact and abs(last_level - level) < 0.7 * style.size):
            yield start, end, left, last_right
            return
        for index in range(start + 1, end):
            next_left, next_right, next_level = self._extent(index)
            if max(abs(next_left - right), abs(next_level - level)) > 0.8 * style.size:
                yield start, index, left, right
                start, left = index, next_left
            right, level = next_right, next_level
        yield start, end, left, right

    def _extent(self, index: int) -> tuple[float, float, float]:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._page, index, box)
        if self.angle == 0:
            return box.left, box.right, box.bottom
        first, level = turn(box.left, box.bottom, self.angle)
        second, _ = turn(box.right, box.top, self.angle)
        return min(first, second), max(first, second), level

    def _spelling(self, start: int, end: int, style: _Style) -> str:
        text = self.text[start:end]
        if style.is_dingbat and len(text) == 1 and ord(text) < 0x100:
            # Moved to the private use area, where most PDFs have these symbols.
            return respell(chr(0xF000 + ord(text)))
        if not text.isalpha() and _MAY_END_IN_MARK.search(text):
            cut = end
            while cut > start + 1 and self._style(cut - 1).size < _SUPERSCRIPT * style.size:
                cut -= 1
            if cut < end:
                word = self.text[start:cut]
                return respell(word + footnote_mark(self.text[cut:end], word))
        if text.isascii() and text.isprintable():
            return text
        return respell(text[:-1] + "-" if text[-1] in _LINE_END_HYPHENS else text)

    def _style(self, index: int) -> _Style:
        owner = raw.FPDFText_GetTextObject(self._page, index)
        style = self._styles.get(key := bytes(owner))
        if style is None:
            matrix = self._matrix
            raw.FPDFText_GetMatrix(self._page, index, matrix)
            size = raw.FPDFText_GetFontSize(self._page, index)
            angle = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
            mode = raw.FPDFTextObj_GetTextRenderMode(owner)
            bold, is_dingbat = self._font(owner, index)
            style = self._styles[key] = _Style(
                abs(size) * math.hypot(matrix.c, matrix.d),
                mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE or bold,
                round(angle / 10) * 10 % 360,
                is_dingbat,
            )
        return style

    def _font(self, owner: Any, index: int) -> tuple[bool | None, bool]:
        """Whether the font is bold, and whether its letters are drawn as symbols."""
        key = bytes(raw.FPDFTextObj_GetFont(owner))
        if key not in self._fonts:
            buffer, flags = ctypes.create_string_buffer(256), ctypes.c_int()
            raw.FPDFText_GetFontInfo(self._page, index, buffer, len(buffer), flags)
            name = buffer.value
            is_heavy = (
                flags.value & _FORCE_BOLD or raw.FPDFText_GetFontWeight(self._page, index) > 650
            )
            is_bold = _BOLD_NAME.search(name) or (is_heavy and not _LIGHT_NAME.search(name))
            self._fonts[key] = (bool(is_bold) if name else None), b"wingdings" in name.lower()
        return self._fonts[key]
