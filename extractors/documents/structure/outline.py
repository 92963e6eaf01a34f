"""Walks the blocks in reading order and gives each the context that governs it."""

from collections.abc import Iterator
from dataclasses import dataclass

from .. import wording
from ..blocks import Block, Paragraph, Table, compare_indents
from ..markers import Marker, find_marker
from .headings import Heading, HeadingPath, find_heading, is_label, run_in_heading
from .lists import Level, ListPath
from .tables import Prose, Section, Values, read_table
from .tidying import tidied


@dataclass(slots=True)
class Piece:
    """One line of the document's text."""

    text: str
    page: int | None
    headings: tuple[str, ...] = ()
    lead_ins: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    # A heading is a passage only while nothing stands under it, so that its words are not lost.
    is_passage: bool = True
    notes: tuple[str, ...] = ()
    # Its bullet was an asterisk, so it may be a footnote.
    is_starred: bool = False


@dataclass(slots=True)
class _Aside:
    """A heading such as "Example", after which the text that it interrupted goes on."""

    heading: Heading
    outer: list[Heading]
    is_in_item: bool
    has_text: bool = False


class Outline:
    """Reads one run of blocks: a document, or a cell within the context of its table."""

    def __init__(self, headings: tuple[str, ...] = (), lead_ins: tuple[str, ...] = ()) -> None:
        self._outer_headings, self._outer_lead_ins = headings, lead_ins
        self._headings = HeadingPath()
        self._lists = ListPath()
        self._last_heading: tuple[Piece, int] | None = None
        self._aside: _Aside | None = None

    def read(self, blocks: list[Block]) -> Iterator[Piece]:
        blocks = tidied(blocks)
        markers = [find_marker(b.text) if isinstance(b, Paragraph) else None for b in blocks]
        for index, (block, marker) in enumerate(zip(blocks, markers, strict=True)):
            if isinstance(block, Table):
                yield from self._box(block) if block.is_box else self._table(block)
                continue
            if index and isinstance(blocks[index - 1], Table):
                self._close_caption()
            after = blocks[index + 1] if index + 1 < len(blocks) else None
            heading = find_heading(block, marker, after)
            if heading and not self._is_item(heading, marker):
                yield from self._heading(heading)
            else:
                next_marker = _next_alike(markers, index) if marker else None
                yield self._paragraph(block, marker, next_marker, after)

    def _is_item(self, heading: Heading, marker: Marker | None) -> bool:
        """Whether what looks like a heading is in truth a short item of the open list."""
        source = heading.source
        if source.heading_level or self._headings.peer_of(heading) is not None:
            return False
        if marker:
            return self._lists.expects(source, marker) and not (
                source.all_bold and heading.text.isupper()
            )
        levels = self._lists.levels
        is_plain = not source.bold and source.size < 1.1 and not heading.series
        return is_plain and bool(levels) and wording.ends_with_colon(levels[-1].text)

    def _heading(self, heading: Heading) -> Iterator[Piece]:
        is_in_item = not heading.series and self._lists.holds(heading.source)
        if heading.is_aside or is_in_item:
            outer = self._aside.outer if self._aside else list(self._headings.open)
            self._aside = _Aside(heading, outer, is_in_item)
            self._lists.interrupt()
        else:
            self._aside = None
            self._lists.clear()
        is_repeat = heading.text != heading.source.text and any(
            old.text == heading.text for old in self._headings.open
        )
        if is_repeat:
            return
        self._close_headings(self._headings.depth_for(heading))
        piece = Piece(heading.text, heading.source.page, self._enter())
        self._headings.open.append(heading)
        self._last_heading = piece, len(self._headings.open)
        yield piece

    def _close_headings(self, depth: int) -> None:
        del self._headings.open[depth:]

    def _close_caption(self) -> None:
        if self._headings.open and self._headings.open[-1].is_caption:
            self._close_headings(-1)

    def _leave_aside(self, block: Paragraph, resumes: bool) -> None:
        """Goes back to the headings from before the aside, if this paragraph is past its end."""
        aside = self._aside
        if aside is None or aside.heading not in self._headings.open:
            self._aside = None
            return
        is_outdented = compare_indents(block.indent, aside.heading.source.indent) < 0
        is_further = aside.has_text and len(self._lists.levels) == 1
        is_further &= self._lists.levels[0].reading is None
        if (
            resumes
            or (aside.is_in_item and is_outdented)
            or (aside.heading.is_remark and is_further)
        ):
            self._enter()
            self._headings.open, self._aside = aside.outer, None
        aside.has_text = True

    def _enter(self) -> tuple[str, ...]:
        """The heading path of the next piece."""
        if self._last_heading:
            piece, depth = self._last_heading
            piece.is_passage = len(self._headings.open) < depth
            self._last_heading = None
        return (*self._outer_headings, *(heading.text for heading in self._headings.open))

    def _paragraph(
        self, block: Paragraph, marker: Marker | None, later: Marker | None, after: Block | None
    ) -> Piece:
        text = block.text[marker.end :] if marker and marker.is_bullet else block.text
        level = Level(block, text, run_in_heading(block, marker))
        resumes = False
        if block.heading_level:
            self._close_headings(self._headings.depth_of_level(block.heading_level))
        if marker:
            if self._aside and not self._aside.has_text:
                # The first item under "Exceptions" is its own, whatever its number.
                self._lists.clear()
            ended = self._headings.depth_of_predecessor(marker)
            if ended is not None and not self._lists.continues(marker):
                self._close_headings(ended)
                self._lists.clear()
            resumes = self._lists.add_item(level, marker, later)
        else:
            if level.run_in_heading and self._headings.open and self._headings.open[-1].is_run_in:
                self._close_headings(-1)
            if is_label(block) and (peer := self._headings.depth_of_label_like(block)) is not None:
                self._close_headings(peer)
            self._lists.add_plain(level, after)
        self._leave_aside(block, resumes)
        headings, lead_ins = self._context()
        is_starred = text != block.text and block.text[0] == "*"
        return Piece(text, block.page, headings, lead_ins[:-1], is_starred=is_starred)

    def _context(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        levels = self._lists.levels
        run_ins = (level.run_in_heading for level in levels if level.run_in_heading)
        lead_ins = (*self._outer_lead_ins, *self._lists.lead_ins())
        return (*self._enter(), *run_ins), lead_ins

    def _box(self, box: Table) -> Iterator[Piece]:
        outer, aside = list(self._headings.open), self._aside
        self._lists.open_table()
        yield from self.read(box.rows[0].cells[0].blocks)
        self._lists.interrupt()
        self._headings.open = [heading for heading in self._headings.open if heading in outer]
        self._aside = aside if aside and aside.heading in self._headings.open else None

    def _table(self, table: Table) -> Iterator[Piece]:
        self._lists.open_table()
        outer, outer_lead_ins = headings, lead_ins = self._context()
        section: Piece | None = None
        for part in read_table(table):
            if section and not isinstance(part, Section):
                section.is_passage = False
            match part:
                case Section(title, is_lead_in=True):
                    section, headings, lead_ins = None, outer, (*outer_lead_ins, title.text)
                    yield Piece(title.text, title.page, outer, outer_lead_ins)
                case Section(title):
                    section = Piece(title.text, title.page, outer, outer_lead_ins)
                    headings, lead_ins = (*outer, title.text), outer_lead_ins
                    yield section
                case Values(text, columns, page):
                    yield Piece(text, page, headings, lead_ins, columns)
                case Prose(blocks, inner):
                    yield from Outline((*headings, *inner), lead_ins).read(blocks)
        self._lists.interrupt()


def _next_alike(markers: list[Marker | None], index: int) -> Marker | None:
    """For a marker with two readings, the next one nearby that shares a series with it."""
    marker = markers[index]
    if marker is None or len(marker.readings) < 2:
        return None
    series = {reading.series for reading in marker.readings}
    nearby = filter(None, markers[index + 1 : index + 30])
    return next((m for m in nearby if any(r.series in series for r in m.readings)), None)
