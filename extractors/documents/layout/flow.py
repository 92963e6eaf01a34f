"""From pages of words to blocks in reading order."""

from ..blocks import Block
from .furniture import without_furniture
from .page import Frame, Page, lines_of
from .paragraphs import Typesetting


def blocks_of(pages: list[Page]) -> list[Block]:
    left = min((w.left for page in pages for w in page.words), default=0)
    lines = [
        lines_of(
            page.words, Frame(left, max((w.right for w in page.words), default=0), page.number)
        )
        for page in pages
    ]
    lines = without_furniture(lines, [page.height for page in pages])
    return list(Typesetting(lines).paragraphs([line for page in lines for line in page]))
