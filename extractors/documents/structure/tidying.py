"""Mends what the layout cut apart or wrapped up, before the outline is read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....kg.passage import FOOTNOTE_MARK
from .. import wording
from ..blocks import Block, Paragraph
from ..markers import DIVISION, find_marker
from .headings import find_heading
from .tables import layout_content

# A mark that refers to a footnote follows its word, whereas this one is joined to the next.
_BEFORE_A_FOOTNOTE = re.compile(rf"(?<=\.) (?=(?:{FOOTNOTE_MARK})[A-Z][a-z-])")


def tidied(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in _without_layout_tables(blocks):
        last = kept[-1] if kept else None
        if not (isinstance(last, Paragraph) and isinstance(block, Paragraph)):
            kept.append(block)
        elif _is_title_of(last, block):
            text = f"{last.text} {block.text}"
            kept[-1] = replace(last, text=text, bold=len(text) if last.bold else 0)
        elif _is_joined_by(last, block):
            kept[-1] = replace(last, text=f"{last.text} {block.text}")
        else:
            kept.append(block)
    return kept


def _without_layout_tables(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Paragraph):
            if block.text and not wording.is_page_turn_notice(block.text):
                yield from _cut_before_footnotes(block)
        elif (content := layout_content(block)) is not None:
            yield from _without_layout_tables(content)
        else:
            yield block


def _cut_before_footnotes(paragraph: Paragraph) -> list[Paragraph]:
    """Small print may run its footnotes into one paragraph."""
    first, *footnotes = _BEFORE_A_FOOTNOTE.split(paragraph.text)
    if not footnotes or paragraph.heading_level:
        return [paragraph]
    notes = (replace(paragraph, text=note, bold=0, text_indent=None) for note in footnotes)
    return [replace(paragraph, text=first), *notes]


def _is_title_of(number: Paragraph, line: Paragraph) -> bool:
    """Whether a bare "CHAPTER 4" has its title on the line below it."""
    if number.heading_level != line.heading_level:
        return False
    if not DIVISION.fullmatch(number.text.rstrip(".:")):
        return False
    title = find_heading(line, find_marker(line.text), line)
    return title is not None and not title.series


def _is_joined_by(item: Paragraph, line: Paragraph) -> bool:
    """As a line of its own, "AND" would pass for a heading and end the list."""
    is_open = not item.heading_level and not wording.is_conjunction(item.text.rpartition(" ")[2])
    return is_open and wording.is_conjunction(line.text)
