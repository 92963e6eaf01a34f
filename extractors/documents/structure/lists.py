"""Keeps the chain of lead-ins, from markers, indentation and punctuation."""

from dataclasses import dataclass

from .. import wording
from ..blocks import Block, Paragraph, compare_indents
from ..limits import MAX_OUTLINE_DEPTH, check_limit
from ..markers import Marker, Reading

_MAX_FRAGMENT_WORDS = 12


@dataclass(slots=True)
class Level:
    """A paragraph or list item under which more may follow."""

    paragraph: Paragraph
    text: str
    run_in_heading: str = ""
    reading: Reading | None = None
    is_bullet: bool = False
    # A later paragraph of an item that says all it has to say by itself. It has no lead-ins.
    stands_alone: bool = False


class ListPath:
    """The latest paragraph, last, after all of its lead-ins."""

    def __init__(self) -> None:
        self.levels: list[Level] = []
        # A numbered list that a note interrupted. Its next number takes it up again.
        self._interrupted: list[Level] = []

    def clear(self) -> None:
        self.levels, self._interrupted = [], []

    def interrupt(self) -> None:
        if any(level.reading for level in self.levels):
            self._interrupted = self.levels
        self.levels = []

    def lead_ins(self) -> tuple[str, ...]:
        """The latest paragraph, last, after those that govern it."""
        start = max((i for i, level in enumerate(self.levels) if level.stands_alone), default=0)
        return tuple(level.text for level in self.levels[start:])

    def holds(self, paragraph: Paragraph) -> bool:
        """Whether a paragraph lines up with the words of an open item."""
        return any(_hangs_under(level, paragraph) for level in self.levels)

    def expects(self, paragraph: Paragraph, marker: Marker) -> bool:
        """Whether a numbered paragraph is the next or the first item of an open list."""
        if not self.levels or paragraph.size > self.levels[-1].paragraph.size * 1.1:
            return False
        if self.continues(marker):
            return True
        last = self.levels[-1]
        is_first = any(reading.ordinal == 1 for reading in marker.readings)
        return is_first and (wording.ends_with_colon(last.text) or last.reading is not None)

    def continues(self, marker: Marker) -> bool:
        return _predecessor(self.levels, marker.readings) is not None

    def add_item(self, item: Level, marker: Marker, next_marker: Marker | None) -> bool:
        """Returns whether the item takes up an interrupted list."""
        item.is_bullet = marker.is_bullet
        item.reading = self._choose_reading(item, marker, next_marker)
        resumes = (
            not self.continues(marker)
            and _predecessor(self._interrupted, (item.reading,)) is not None
            # Numbers may run on from one list into the next, which has a lead-in of its own.
            and not (self.levels and _announces_list(self.levels[-1]))
        )
        if resumes:
            self.levels, self._interrupted = self._interrupted, []
        depth = self._depth_of_sibling(item, item.reading)
        self._put(item, self._depth_under_parent(item) if depth is None else depth)
        return resumes

    def add_plain(self, new: Level, after: Block | None) -> None:
        depth = self._depth_of_plain(new.paragraph, after)
        if any(level.reading and not level.is_bullet for level in self.levels[depth:]):
            self._interrupted = list(self.levels)
        new.stands_alone = depth > 0 and _is_statement(self.levels[depth - 1].text)
        self._put(new, depth)

    def open_table(self) -> None:
        """A table keeps the lead-ins only if the paragraph before it announces it."""
        if self.levels and not wording.introduces(self.levels[-1].text):
            self.interrupt()

    def _put(self, level: Level, depth: int) -> None:
        check_limit(depth + 1, MAX_OUTLINE_DEPTH, "list levels", "Flatten its lists.")
        self.levels[depth:] = [level]

    def _choose_reading(self, item: Level, marker: Marker, next_marker: Marker | None) -> Reading:
        """Tells the letter "(i)" from the numeral."""
        if len(marker.readings) == 1:
            return marker.readings[0]
        fitting = [
            reading
            for reading in marker.readings
            if reading.ordinal == 1
            or _predecessor(self.levels or self._interrupted, (reading,)) is not None
        ]
        if len(fitting) < 2:
            return (fitting or marker.readings)[0]
        for reading in fitting:
            if next_marker and any(later.follows(reading) for later in next_marker.readings):
                return reading
        numeral, letter = fitting
        last = self.levels[-1] if self.levels else item
        shift = compare_indents(item.paragraph.indent, last.paragraph.indent)
        if numeral.ordinal > 1:
            return numeral if shift >= 0 else letter
        return (
            numeral if shift > 0 or (shift == 0 and wording.ends_with_colon(last.text)) else letter
        )

    def _depth_of_sibling(self, item: Level, reading: Reading) -> int | None:
        alike = [
            (depth, level.reading, compare_indents(item.paragraph.indent, level.paragraph.indent))
            for depth, level in reversed(list(enumerate(self.levels)))
            if level.reading and level.reading.series == reading.series
        ]
        aligned = [depth for depth, _, shift in alike if shift == 0]
        if item.is_bullet:
            return aligned[0] if aligned else None
        before = [depth for depth, earlier, _ in alike if reading.follows(earlier)]
        if before:
            return next((depth for depth in before if depth in aligned), before[0])
        if reading.ordinal == 1:
            # A series can recur inside itself, as in (a)(1)(i)(a), if something announces it.
            is_inner = alike and alike[0][0] < len(self.levels) - 1
            if not aligned or (is_inner and wording.ends_with_colon(self.levels[-1].text)):
                return None
            # The numbers start again: a new list, which the old one's lead-in does not govern.
            depth = aligned[0]
            is_all_ones = self.levels[depth].reading == reading
            return depth - (depth > 0 and not is_all_ones and not self.levels[depth - 1].reading)
        return aligned[0] if aligned else alike[0][0] if alike else None

    def _depth_under_parent(self, item: Level) -> int:
        for depth in range(len(self.levels), 0, -1):
            if _is_parent(self.levels[depth - 1], item, is_adjacent=depth == len(self.levels)):
                return depth
        return 0

    def _depth_of_plain(self, paragraph: Paragraph, after: Block | None) -> int:
        for depth in range(len(self.levels), 0, -1):
            level = self.levels[depth - 1]
            if _hangs_under(level, paragraph):
                return depth
            shift = compare_indents(paragraph.indent, level.paragraph.indent)
            if not wording.ends_with_colon(level.text) or shift < 0:
                continue
            if depth == len(self.levels):
                if shift > 0 or not wording.ends_with_colon(paragraph.text):
                    return depth
            elif _is_unmarked_sibling(self.levels[depth], paragraph, after, is_indented=shift > 0):
                return depth
        return 0


def _predecessor(levels: list[Level], readings: tuple[Reading, ...]) -> int | None:
    for depth in reversed(range(len(levels))):
        earlier = levels[depth].reading
        if earlier and any(reading.follows(earlier) for reading in readings):
            return depth
    return None


def _hangs_under(level: Level, paragraph: Paragraph) -> bool:
    hang = level.paragraph.text_indent
    is_deeper = compare_indents(paragraph.indent, level.paragraph.indent) > 0
    return is_deeper and hang is not None and compare_indents(paragraph.indent, hang) == 0


def _is_statement(text: str) -> bool:
    is_long = len(text.split()) > _MAX_FRAGMENT_WORDS
    is_finished = wording.ends_sentence(text) and not text.endswith("?")
    return is_long and is_finished and not wording.introduces(text)


def _announces_list(level: Level) -> bool:
    return level.reading is None and wording.introduces(level.text)


def _is_parent(level: Level, item: Level, is_adjacent: bool) -> bool:
    shift = compare_indents(item.paragraph.indent, level.paragraph.indent)
    if level.reading is None:
        is_label = not wording.is_punctuated(level.text) and len(level.text.split()) <= 8
        announces = is_label or bool(level.run_in_heading) or wording.introduces(level.text)
        return announces and (is_adjacent or shift > 0)
    if shift:
        return shift > 0 or (is_adjacent and _opens_series(level, item))
    if is_adjacent and wording.ends_with_colon(level.text):
        return True
    is_first = item.reading is not None and item.reading.ordinal == 1
    return not level.is_bullet and (item.is_bullet or is_first)


def _opens_series(level: Level, item: Level) -> bool:
    """For "(1) ... these:" then "(i)", which may be set further left, as numerals align right."""
    is_first = item.reading is not None and item.reading.ordinal == 1
    return is_first and wording.ends_with_colon(level.text)


def _is_unmarked_sibling(
    earlier: Level, paragraph: Paragraph, after: Block | None, is_indented: bool
) -> bool:
    """Whether a paragraph carries on a list that has no markers."""
    if earlier.reading or compare_indents(paragraph.indent, earlier.paragraph.indent):
        return False
    if wording.is_joined_on(earlier.text):
        return True
    if is_indented and not (wording.ends_sentence(paragraph.text) and _is_fragment(earlier.text)):
        return True
    # A short line before prose may be the title of that prose.
    goes_on = after is None or (isinstance(after, Paragraph) and _is_fragment(after.text))
    return _is_fragment(earlier.text) and _is_fragment(paragraph.text) and goes_on


def _is_fragment(text: str) -> bool:
    return not wording.is_punctuated(text) and len(text.split()) <= _MAX_FRAGMENT_WORDS
