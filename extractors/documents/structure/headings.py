"""Recognises headings and keeps the path of those that are open."""

import re
from dataclasses import dataclass

from .. import wording
from ..blocks import Block, Paragraph
from ..limits import MAX_OUTLINE_DEPTH
from ..markers import DIVISION, Marker, Reading, find_marker

_CHAPTER_WORDS = ("chapter", "appendix", "attachment", "exhibit")
_RUN_IN_END = re.compile(r"(?:[.:]| ?[–—]| --?)(?: |$)|[–—]")
# A line that says something of its own, however it is set.
_STATEMENT = re.compile(r"\$ ?\d|\d ?%|\w: \w.*\d|https?:|www\.|\d{3}-\d{4}")
# Regulations end a section's name with a full stop: "§ 440.100 Dental services."
_NAMED_SECTION = re.compile(
    r"§ ?[\d.-]+(?: (?!(?:is|are|shall|may|must|will|not?|requires?|once|per)\b)[A-Za-z,-]+){1,8}\."
)
_LEADS_ON = re.compile(r"(?:The|This|We|You|Our) .* (?:cover|for|if|when|to)|.* (?:includes?|are)")
_ASIDE = re.compile(r"(?:please )?note|example|exception|important", re.IGNORECASE)
_REMARK = re.compile(r"(?:(?:please |important )?note|example|important)(?: #?\d+)?\W?", re.I)
_CAPTION = re.compile(r"(?i:table|figure) (?:[A-Z]?[-.]?\d|[IVX]+\b|[A-Z]\b)")
_MAX_DECLARED_SENTENCE = 10
_MAX_WORDS = 24
_MAX_PLAIN_WORDS = 8
_LARGER = 1.12


@dataclass(slots=True, eq=False)
class Heading:
    text: str
    source: Paragraph
    # Its kind of numbering, if it has any: "A.", "1.1", "section 1.1".
    series: str = ""
    readings: tuple[Reading, ...] = ()
    # Ends in a dash, like the run-in headings that are its peers.
    is_run_in: bool = False

    @property
    def prominence(self) -> tuple[float, bool, bool]:
        return round(self.source.size, 1), self.source.bold > 0, wording.is_capitals(self.text)

    @property
    def is_chapter(self) -> bool:
        return self.series.startswith(_CHAPTER_WORDS)

    @property
    def is_aside(self) -> bool:
        """Such as "Exceptions", after which a numbered list may go on."""
        return len(self.text.split()) <= 3 and bool(_ASIDE.match(self.text))

    @property
    def is_remark(self) -> bool:
        """Such as "Example 2", which heads one paragraph."""
        return not self.source.heading_level and bool(_REMARK.fullmatch(self.text))

    @property
    def is_caption(self) -> bool:
        return bool(_CAPTION.match(self.text))


def find_heading(
    paragraph: Paragraph, marker: Marker | None, after: Block | None
) -> Heading | None:
    """The heading that a paragraph is declared to be, or looks like."""
    text = wording.without_continued(paragraph.text)
    division = DIVISION.match(text)
    if paragraph.heading_level:
        if _is_clause(text):
            return None
    elif not _looks_like_heading(paragraph, text, marker, after, is_division=bool(division)):
        return None
    heading = Heading(text.rstrip(" –—-"), paragraph, is_run_in=text.endswith(tuple("–—-")))
    if division:
        depth = division["number"].rstrip(".").count(".")
        heading.series = f"{division['word'].lower()} 1{'.1' * depth}"
    elif marker:
        heading.series, heading.readings = marker.readings[0].series, marker.readings
    return heading


def _is_clause(text: str) -> bool:
    """Contracts number their clauses with heading styles. As a heading, one would give no rule."""
    is_long = len(text.split()) > _MAX_DECLARED_SENTENCE
    is_prose = wording.is_punctuated(text) and not text.endswith("?")
    is_title = wording.is_title_case(text) and len(text.split()) <= _MAX_WORDS
    return wording.is_joined_on(text) or (is_long and is_prose and not is_title)


def _looks_like_heading(
    paragraph: Paragraph, text: str, marker: Marker | None, after: Block | None, is_division: bool
) -> bool:
    if len(text) > 250 or (marker and marker.is_bullet):
        return False
    title = text[marker.end :] if marker else text
    words = len(title.split())
    if (
        words > _MAX_WORDS * (1 + is_division)
        or title[:1].islower()
        or not re.search(r"[^\W\d]{3}", title)
    ):
        return False
    is_set_off = is_division or paragraph.all_bold or paragraph.size >= _LARGER
    is_unfinished = _LEADS_ON.fullmatch(title) if is_set_off else wording.is_open_ended(title)
    if wording.is_joined_on(title) or (is_unfinished and not is_division):
        return False
    if paragraph.size >= _LARGER and not title.endswith((".", ":")):
        return True
    below = after.text if isinstance(after, Paragraph) else ""
    if not is_division and wording.announces(title) and (find_marker(below) or not below):
        return False
    if title.endswith(":"):
        # "Not covered:" must end with its list, so it is a lead-in unless set as a section title.
        is_before_prose = wording.ends_sentence(below) and not find_marker(below)
        return (paragraph.size >= _LARGER or is_before_prose) and is_label(paragraph)
    if is_division:
        is_a_name = bool(_NAMED_SECTION.fullmatch(title))
        is_a_title = is_a_name or not title.endswith(".") or wording.is_title_case(title)
        return paragraph.all_bold or is_a_title
    if _STATEMENT.search(title):
        return False
    if paragraph.all_bold or len(text) <= paragraph.bold:
        is_named = wording.is_title_case(title) and (marker is not None or words <= 5)
        return is_named or title.endswith("?") or not wording.ends_sentence(title)
    if wording.is_punctuated(title) or words > _MAX_PLAIN_WORDS or after is None:
        return False
    if marker and ".1" in marker.readings[0].series:
        return True
    if wording.is_capitals(title) and not re.search(r"\d{3}", title):
        return True
    is_before_prose = wording.is_punctuated(below)
    return is_before_prose and wording.is_title_case(title) and not re.search(r"\d", title)


def is_label(paragraph: Paragraph) -> bool:
    """A few words and a colon, set off from the text: "EXCLUSIONS:"."""
    text = paragraph.text
    if not text.endswith(":") or len(text.split()) > _MAX_PLAIN_WORDS or _ASIDE.match(text):
        return False
    return paragraph.all_bold or paragraph.size >= _LARGER or wording.is_capitals(text)


def run_in_heading(paragraph: Paragraph, marker: Marker | None) -> str:
    """The bold title that opens a paragraph, as in "Deductible: None.", or ""."""
    start = marker.end if marker else 0
    title = paragraph.text[start : paragraph.bold].rstrip(" .:–—-")
    if paragraph.all_bold or len(title) < 3 or len(title.split()) > 12:
        return ""
    if not _RUN_IN_END.match(paragraph.text, start + len(title)):
        return ""
    return title if not marker or marker.is_bullet else paragraph.text[:start] + title


class HeadingPath:
    """The open headings, outermost first."""

    def __init__(self) -> None:
        self.open: list[Heading] = []

    def depth_for(self, new: Heading) -> int:
        """How many of the open headings stand above the new one."""
        depth = min(len(self.open), MAX_OUTLINE_DEPTH)
        peer = self.peer_of(new)
        if peer is not None:
            return peer
        while depth and not _stands_above(self.open[depth - 1], new):
            depth -= 1
        return depth

    def peer_of(self, new: Heading) -> int | None:
        """The depth of the open heading that is numbered and set as the new one is."""
        if not new.series or new.source.heading_level:
            return None
        for depth, old in reversed(list(enumerate(self.open))):
            if old.source.heading_level:
                break
            if _is_next(new.readings, old) and old.prominence[:2] == new.prominence[:2]:
                return depth
            is_division = not new.readings
            if old.series == new.series and (is_division or old.prominence == new.prominence):
                return depth
        return None

    def depth_of_label_like(self, label: Paragraph) -> int | None:
        """The depth of the heading "Exclusions:" that the lead-in "Covered:" brings to an end."""
        look = Heading(label.text, label).prominence
        alike = (
            i for i, old in enumerate(self.open) if old.text[-1] == ":" and old.prominence == look
        )
        return next(alike, None)

    def depth_of_level(self, level: int) -> int:
        """How many of the open headings are declared to stand above this level."""
        return sum((old.source.heading_level or level) < level for old in self.open)

    def depth_of_predecessor(self, marker: Marker) -> int | None:
        """The depth of the heading "A. ..." that the paragraph "B. ..." brings to an end."""
        depths = [i for i, old in enumerate(self.open) if _is_next(marker.readings, old)]
        return depths[-1] if depths else None


def _is_next(readings: tuple[Reading, ...], old: Heading) -> bool:
    return any(new.follows(reading) for new in readings for reading in old.readings)


def _stands_above(old: Heading, new: Heading) -> bool:
    old_level, new_level = old.source.heading_level, new.source.heading_level
    if old_level or new_level:
        return old_level is not None and (new_level is None or old_level < new_level)
    if old.is_chapter != new.is_chapter and old.prominence[0] == new.prominence[0]:
        return old.is_chapter
    if old.series and new.series.startswith(f"{old.series.rstrip('.')}.1"):
        return True
    if old.series.startswith("section") and not new.series:
        return old.prominence[0] >= new.prominence[0]
    if new.series.startswith("section") and not old.series:
        return old.prominence[0] > new.prominence[0]
    is_alike = old.prominence == new.prominence
    if is_alike and new.source.size < _LARGER and new.text.endswith(":") != old.text.endswith(":"):
        return new.text.endswith(":")
    if not is_alike:
        return old.prominence > new.prominence
    # Where two look alike and no numbering says otherwise, the old one ends: a heading that
    # is kept too long gives text a false meaning.
    starts_series = any(reading.ordinal == 1 for reading in new.readings)
    return starts_series or (bool(old.series) and not new.series)
