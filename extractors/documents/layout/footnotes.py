"""Takes footnotes out of a paragraph or list that goes on over the page."""

import re
from itertools import pairwise, takewhile

from .. import wording
from ..markers import find_marker
from .page import Line

_SIGN = re.compile(r"\[?\d{1,3}(?![\d.,)%])|[*†‡¹²³]")
_SMALLER = 0.9


def take_footnotes(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """Removes them from their pages. One that interrupts nothing stays, under its headings."""
    taken = []
    for lines, following in pairwise(pages):
        small = list(takewhile(lambda line: line.size < _SMALLER * body_size, reversed(lines)))
        if not small or len(small) == len(lines) or not following:
            continue
        last, first = lines[-len(small) - 1], following[0]
        goes_on = first.is_run_on or find_marker(first.text) or wording.is_open_ended(last.text)
        is_text = all(len(line.pieces) <= 2 for line in small)
        if goes_on and is_text and not first.all_bold and _SIGN.match(small[-1].text):
            taken.append(small[::-1])
            del lines[-len(small) :]
    return taken
