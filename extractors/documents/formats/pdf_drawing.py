"""What a PDF page draws beside its text: rules, shading, bullets and pictures."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..layout.page import Box
from .pdf_text import turn

_THIN = 3.2
_MAX_DOT = 7.5
_MAX_FORM_DEPTH = 10
# A longer path is an illustration.
_MAX_SEGMENTS = 5_000

Point = tuple[float, float]


class Drawing:
    def __init__(self, page: pdfium.PdfPage, angle: int, origin: Point) -> None:
        self.rules: list[Box] = []
        self.shades: list[Box] = []
        self.dots: list[Box] = []
        self.pictures: list[Box] = []
        self.curves = 0
        self._angle, self._origin = angle, origin
        count = raw.FPDFPage_CountObjects(page.raw)
        objects = (raw.FPDFPage_GetObject(page.raw, index) for index in range(count))
        self._read(objects, pdfium.PdfMatrix(), 0)

    def _read(self, objects: Iterator[Any], outer: pdfium.PdfMatrix, depth: int) -> None:
        for item in objects:
            kind = raw.FPDFPageObj_GetType(item)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                continue
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(item, own)
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._path(item, matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(_bounds([self._place(matrix, x, x) for x in (0, 1)]))
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_FORM_DEPTH:
                count = raw.FPDFFormObj_CountObjects(item)
                inner = (raw.FPDFFormObj_GetObject(item, index) for index in range(count))
                self._read(inner, matrix, depth + 1)

    def _path(self, path: Any, matrix: pdfium.PdfMatrix) -> None:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        for points, is_curved in self._outlines(path, matrix):
            box = _bounds(points)
            width, height = box.right - box.left, box.bottom - box.top
            self.curves += is_curved
            if 1.8 < width < _MAX_DOT and abs(width - height) < 0.2 * width:
                self.dots.append(box)
            elif min(width, height) <= _THIN:
                self._rule(box)
            elif stroke.value and not is_curved:
                for ends in pairwise(points):
                    self._rule(_bounds(list(ends)))
            elif fill.value and len(points) <= 6 and not _is_white(path):
                self.shades.append(box)

    def _rule(self, box: Box) -> None:
        left, top, right, bottom = box
        if bottom - top <= _THIN < right - left:
            self.rules.append(Box(left, (top + bottom) / 2, right, (top + bottom) / 2))
        elif right - left <= _THIN < bottom - top:
            self.rules.append(Box((left + right) / 2, top, (left + right) / 2, bottom))

    def _outlines(self, path: Any, matrix: pdfium.PdfMatrix) -> Iterator[tuple[list[Point], bool]]:
        count = raw.FPDFPath_CountSegments(path)
        x, y = ctypes.c_float(), ctypes.c_float()
        points: list[Point] = []
        is_curved = False
        for index in range(count if count <= _MAX_SEGMENTS else 0):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            kind = raw.FPDFPathSegment_GetType(segment)
            if kind == raw.FPDF_SEGMENT_MOVETO and points:
                yield points, is_curved
                points, is_curved = [], False
            is_curved |= kind == raw.FPDF_SEGMENT_BEZIERTO
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            points.append(self._place(matrix, x.value, y.value))
        if points:
            yield points, is_curved

    def _place(self, matrix: pdfium.PdfMatrix, x: float, y: float) -> Point:
        across, down = turn(*matrix.on_point(x, y), self._angle)
        return across - self._origin[0], down - self._origin[1]


def _bounds(points: list[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_white(path: Any) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return min(red.value, green.value, blue.value) > 252 or alpha.value == 0
