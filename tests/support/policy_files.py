"""Writes small policy documents for tests, and reads them back."""

from io import BytesIO

from benefitgraph.extractors.documents.reading import document_text, read_document
from reportlab.lib.pagesizes import letter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Table

GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
TOP = [("VALIGN", (0, 0), (-1, -1), "TOP")]


def read(path):
    """The passages, checked against what must hold for every document."""
    passages, text = read_document(path), document_text(path)
    assert len({passage.id for passage in passages}) == len(passages)
    for passage in passages:
        assert text[passage.start : passage.end] == passage.text
        assert passage.document == path.name
        assert "\n" not in "".join((*passage.headings, *passage.lead_ins, *passage.columns))
        if passage.columns:
            assert len(passage.text.split(" | ")) == len(passage.columns)
    return passages


def read_written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(path)


def find(passages, words):
    (passage,) = (passage for passage in passages if words in passage.text)
    return passage


def texts(passages):
    return [passage.text for passage in passages]


def para(text, bullet=None, **style):
    style = {"fontSize": 10, "leading": 12, "spaceAfter": 6, **style}
    return Paragraph(text, ParagraphStyle("own", **style), bulletText=bullet)


def item(marker, text, level=1, **style):
    return para(text, marker, bulletIndent=22 * level - 12, leftIndent=22 * level + 10, **style)


def title(text, size=14):
    return para(f"<b>{text}</b>", fontSize=size, leading=size * 1.2, spaceBefore=10)


def table(rows, widths, style=(), **options):
    cells = [[para(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return Table(cells, widths, style=list(style), spaceAfter=14, spaceBefore=4, **options)


def typeset(story, *, columns=1, on_page=lambda canvas, document: None, **options):
    file = BytesIO()
    document = BaseDocTemplate(file, **{"pagesize": letter, **options})
    width = document.width / columns
    frames = [Frame(72 + width * index, 72, width, document.height) for index in range(columns)]
    document.addPageTemplates(PageTemplate(frames=frames, onPage=on_page))
    document.build(story)
    return file.getvalue()


def drawn(*pages, **options):
    """A PDF whose pages are functions of the canvas, or lists of lines of text."""
    file = BytesIO()
    canvas = Canvas(file, letter, **options)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        if callable(page):
            page(canvas)
        else:
            for row, line in enumerate(page):
                canvas.drawString(72, 640 - 12 * row, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
