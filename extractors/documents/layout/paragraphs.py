"""Joins lines into paragraphs, across columns and pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from .. import wording
from ..blocks import Paragraph, compare_indents
from ..markers import Marker, find_marker, is_marker
from .hyphens import Unwrapper
from .page import Line

_SPELLED_NUMBER = re.compile(
    r"(?:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred)|teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)$"
)
# "criteria (a)-" before "(c)", or "paragraph" before "(2)".
_CITES_NEXT = re.compile(r"(?:\)[-–—]|§|\b(?:sub)?(?:paragraph|section)s?|\bthrough)$")
# A terse entry, such as "Exams, once in 6 months", has no full stop to end it.
_AN_ENTRY = re.compile(
    r"(?!.*\b(?:is|are|will|may|must|shall|be)\b)"
    r"[A-Z].*\b(?:once|twice|per) .*(?:month|year|time)s?"
)
_A_NAME = re.compile(r"[A-Z][a-z]+ [a-z]")
_USUAL_PITCH = 1.25


class Typesetting:
    """How the document is set: its body size, its line spacing and its words."""

    def __init__(self, runs: Iterable[list[Line]]) -> None:
        runs = list(runs)
        sizes: Counter[float] = Counter()
        pitches: defaultdict[int, Counter[float]] = defaultdict(Counter)
        for lines in runs:
            for line in lines:
                sizes[round(line.size, 1)] += len(line.text)
            for above, line in pairwise(lines):
                pitch = (line.baseline - above.baseline) / line.size
                if line.is_run_on and abs(line.left - above.left) < 40 and 0.8 < pitch < 2.6:
                    pitches[round(line.size)][round(pitch, 1)] += 1
        self.body_size = max(sizes, key=sizes.__getitem__, default=10.0)
        self._pitches = {size: seen.most_common(1)[0][0] for size, seen in pitches.items()}
        self._unwrapper = Unwrapper(
            word.text for lines in runs for line in lines for word in line.words
        )

    def paragraphs(self, lines: list[Line]) -> list[Paragraph]:
        groups: list[list[Line]] = []
        for line in lines:
            if wording.is_page_turn_notice(line.text) and not line.text[0].islower():
                continue
            if groups and self._continues(groups[-1], line):
                groups[-1].append(line)
            else:
                groups.append([line])
        return [self._paragraph(group) for group in groups]

    def is_spaced(self, above: Line, line: Line) -> bool:
        """Whether there is more room between two lines than inside a paragraph."""
        usual = self._pitches.get(round(self.body_size), _USUAL_PITCH)
        pitch = self._pitches.get(round(line.size), usual)
        return line.baseline - above.baseline > (pitch + 0.22) * line.size

    def _continues(self, group: list[Line], line: Line) -> bool:
        above = group[-1]
        if abs(above.size - line.size) > (0.25 if line.is_run_on else 0.08) * line.size:
            return False
        same_frame = above.frame is line.frame
        is_spaced = same_frame and self.is_spaced(above, line)
        is_full = _is_full(above, line)
        is_closed = wording.is_punctuated(above.text) and not above.text.endswith(",")
        if marker := find_marker(line.text):
            if not is_spaced and _completes(above, line, is_full):
                return True
            return is_full and not (is_spaced or is_closed) and _is_stray(marker, group, line)
        if line.text[0].islower():
            if not is_closed:
                return not same_frame or line.baseline - above.baseline < 2.7 * line.size
            is_item = wording.is_joined_on(above.text) or wording.ends_with_colon(above.text)
            return not is_spaced and (is_full or not is_item)
        if is_full and line.text[0].isdigit() and wording.is_open_ended(above.text):
            return line.baseline - above.baseline < 2 * line.size
        if is_spaced or (wording.LEADER.search(above.text) and wording.LEADER.search(line.text)):
            return False
        if _changes_weight(group, line, is_closed):
            return False
        if line.text[0] == "(" and (line.text[-1] == ")" or not is_closed):
            return True
        if wording.is_open_ended(above.text) or above.text.endswith((",", "-")):
            return is_full or not compare_indents(_indent(line), _text_indent(group[0])) > 0
        if not is_full:
            return False
        if not is_closed:
            return not (
                len(group) == 1 and _A_NAME.match(line.text) and _AN_ENTRY.fullmatch(above.text)
            )
        is_title = all(x.all_bold and x.text.isupper() for x in (group[0], above, line))
        return same_frame and (is_title or _lines_up(group, line))

    def _paragraph(self, lines: list[Line]) -> Paragraph:
        first = lines[0]
        text = self._unwrapper.join([line.text for line in lines])
        is_item = find_marker(text) is not None
        return Paragraph(
            text,
            first.frame.page,
            indent=_indent(first) if is_item else min(map(_indent, lines)),
            text_indent=_text_indent(first) if is_item else None,
            bold=len(self._unwrapper.join(_bold_opening(lines))),
            size=first.size / self.body_size,
        )


def _indent(line: Line) -> float:
    return line.left - line.frame.left


def _text_indent(line: Line) -> float:
    hangs = len(line.words) > 1 and is_marker(line.words[0].text)
    return line.words[1].left - line.frame.left if hangs else _indent(line)


def _is_full(above: Line, line: Line) -> bool:
    """Whether the line above ended because the next word did not fit."""
    word, frame = line.words[0], above.frame
    room = frame.right - above.right
    is_centred = abs(room - _indent(above)) < 3 and above.all_bold
    return room * (1 + is_centred) < word.right - word.left + 1.2 * line.size


def _completes(above: Line, line: Line, is_full: bool) -> bool:
    """Whether a number in brackets belongs to the words before it: "two / (2) visits"."""
    if line.text[0] != "(":
        return False
    if _SPELLED_NUMBER.search(above.text[-12:]) and line.text[1].isdigit():
        return is_full or line.text.partition(" ")[2][:1].islower()
    return is_full and bool(_CITES_NEXT.search(above.text[-16:]))


def _is_stray(marker: Marker, group: list[Line], line: Line) -> bool:
    """Whether a wrapped line only happens to start like an item."""
    if marker.is_bullet and line.text[0] not in "-–—§o+":
        return False
    if len(line.words) > 1 and line.words[1].left - line.words[0].right > 0.7 * line.size:
        return False
    opening = find_marker(group[0].text)
    if opening and compare_indents(_indent(line), _indent(group[0])) == 0:
        same = {r.series for r in opening.readings} & {r.series for r in marker.readings}
        return not same
    starts_list = marker.is_bullet or marker.readings[0].ordinal == 1
    return not starts_list or line.text[marker.end].islower()


def _changes_weight(group: list[Line], line: Line, is_closed: bool) -> bool:
    """Whether a bold title ends above the line, or starts on it."""
    above = group[-1]
    if above.all_bold and not line.words[0].bold:
        return group[0].all_bold and not wording.is_open_ended(above.text)
    return line.words[0].bold and not above.words[-1].bold and is_closed


def _lines_up(group: list[Line], line: Line) -> bool:
    """Whether a line stands where this paragraph's next line would."""
    indent = _indent(line)
    if len(group) > 1:
        return compare_indents(indent, _indent(group[-1])) == 0
    if find_marker(group[0].text) and compare_indents(indent, _indent(group[0])) == 0:
        return False
    return compare_indents(indent, _text_indent(group[0])) <= 0


def _bold_opening(lines: list[Line]) -> list[str]:
    """Line by line, the bold words that open a paragraph. Its marker need not be bold."""
    opening = []
    for line in lines:
        words = line.words
        skipped = line is lines[0] and len(words) > 1 and is_marker(words[0].text)
        plain = (i for i, word in enumerate(words) if i >= skipped and not word.bold)
        count = next(plain, len(words))
        if count > skipped:
            opening.append(" ".join(word.text for word in words[:count]))
        if count < len(words):
            break
    return opening
