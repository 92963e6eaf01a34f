"""Fits the ends of the model's mentions to whole values, whole lists and the names of terms."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..assembly.code_lists import whole_lists
from ..assembly.facts import AGES, SERVICE_ROLES, term_kind
from ..assembly.qualifiers import CAUSE
from ..assembly.vocabulary import MADE_OF
from ..linking.codes import SERVICE_CODES
from ..linking.in_context import ContextLinker
from ..linking.words import SERVICE_NOUN
from ..mention import Mention
from ..segments import Segment
from ..values.ages import find_ages
from ..values.numbers import MONEY, NUMBER
from ..values.parts import TOOTH_STATE
from ..values.periods import PERIOD
from ..wording import overlap, pattern

_LOOSE_START = pattern(
    rf"(?:[^()]*\)(?=.))?(?:[\s,.;:/]|(?:and|or|the|an?|if|of|for|to|with|having|per|excluding|except|{TOOTH_STATE})\s)*"
)
_LOOSE_END = pattern(
    r"(?:[\s,.;:(]|\s(?:and|or|the|an?|of|for|to|in|on|with|is|are|might|may|be|who|have|has))+$"
)
_AGE_LIMIT = pattern(r"\sage limit$")
_FUNCTION_WORD = pattern(r"(?:an?|the|of|for|to|in|on|with|and|or|by|all|any|is|are|at)\b")
# What may stand between two pieces of one name.
_WITHIN_A_NAME = pattern(r"\)?[\s/-](?:(?!and\b|or\b|nor\b|as\b|codes?\b)[a-z-]+\s){0,3}")
_OPENS_PARTICULARS = pattern(
    rf""",?\s(?:(?P<cause>{CAUSE})|(?P<gloss>(?:which|that) includes?|including|such as|{MADE_OF})
    |for|on|of|in|by|via)(?:\s|$)(?:an?\s|the\s)?"""
)
# What a dental service is always done for. The check on qualifiers keeps it in a refusal.
_ITS_PURPOSE = pattern(
    r"""\s(?:(?:placed|taken|done|used)\s)?to (?:enable|restore|relieve|protect|preserve|control
    |hold|locate|show|arrest|save)\b"""
)
_HAS_A_CAUSE = pattern(rf"\s{CAUSE}\s")
_AND_OTHERS = pattern(r",? (?:and|or) other")
_PARTICULARS = ("diagnosis", "body_part", "place")
_CODES = re.compile(SERVICE_CODES)
_WHOLE_VALUES = {
    "period": PERIOD,
    "max_amount": pattern(MONEY),
    **dict.fromkeys(("max_units", "min_units"), pattern(NUMBER)),
}
# A name does not end in an adjective that has its noun after it.
_ITS_NOUN = pattern(
    rf"(?:(?<=al|ic|ar)|(?<=ive|ary|ory))(?:\s(?!and\b|or\b)[a-z]+)? {SERVICE_NOUN.pattern}"
)
_WORD_START = re.compile(r"\b\w")
_LONGEST_EXTENSION = 4


class SpanFitter:
    def __init__(self, segments: list[Segment], text: str, linker: ContextLinker) -> None:
        self._segments, self._text, self._linker = segments, text, linker

    def fit(self, mentions: list[Mention]) -> list[Mention]:
        fitted = map(self._fitted, self._unbroken(whole_lists(mentions, self._text)))
        return [part for m in fitted if m.start < m.end for part in self._parts(m)]

    def segment_of(self, mention: Mention) -> Segment:
        before = (segment for segment in reversed(self._segments) if segment.start < mention.end)
        return next(before, self._segments[0])

    def is_linked(self, mention: Mention) -> bool:
        return self._linker.is_linked(term_kind(mention.label) or "", self._words(mention))

    def _words(self, mention: Mention) -> str:
        return self._text[mention.start : mention.end]

    def _unbroken(self, mentions: list[Mention]) -> Iterator[Mention]:
        """Joins the pieces of a name. Apart, each would be taken for an alternative."""
        held = None
        for mention in sorted(mentions, key=lambda m: (m.label, m.start)):
            if held and self._continues(held, mention):
                held = replace(held, end=max(held.end, mention.end))
                continue
            yield from [held] if held else []
            held = mention
        yield from [held] if held else []

    def _continues(self, first: Mention, second: Mention) -> bool:
        if first.label != second.label or not term_kind(first.label):
            return False
        if _CODES.search(f"{self._words(first)} {self._words(second)}"):
            return False
        if _AND_OTHERS.fullmatch(self._text, first.end, second.start + len("other")):
            # "For bruxism and other disorders" ends the causes, and adds no service.
            return _HAS_A_CAUSE.search(self._words(first)) is not None
        is_near = overlap(first, second) or _WITHIN_A_NAME.fullmatch(
            self._text, first.end, second.start
        )
        return bool(is_near) and self.segment_of(first) is self.segment_of(second)

    def _fitted(self, mention: Mention) -> Mention:
        """Part of a number, a period, an age or a term's name stands for the whole of it."""
        segment = self.segment_of(mention)
        if mention.start < segment.end:
            start, end = max(mention.start, segment.start), min(mention.end, segment.end)
            mention = replace(mention, start=start, end=end)
        if kind := term_kind(mention.label):
            return self._whole_name(self._trimmed(mention), segment, kind)
        wholes = list(find_ages(segment.text)) if mention.label in AGES else []
        if wording := _WHOLE_VALUES.get(mention.label):
            wholes = [match.span() for match in wording.finditer(segment.text)]
        for start, end in ((segment.start + first, segment.start + last) for first, last in wholes):
            if start < mention.end and mention.start < end:
                return replace(mention, start=min(start, mention.start), end=max(end, mention.end))
        return mention

    def _trimmed(self, mention: Mention) -> Mention:
        opening = _LOOSE_START.match(self._text, mention.start, mention.end)
        start = opening.end() if opening else mention.start
        closing = _LOOSE_END.search(self._text, start, mention.end)
        closing = closing or _AGE_LIMIT.search(self._text, start, mention.end + len(" limit"))
        return replace(mention, start=start, end=closing.start() if closing else mention.end)

    def _whole_name(self, mention: Mention, segment: Segment, kind: str) -> Mention:
        lexicon, text = self._linker.linker.lexicon(kind), self._text
        earlier = [
            word.start() for word in _WORD_START.finditer(text, segment.start, mention.start)
        ]
        for start in (*earlier[-_LONGEST_EXTENSION:], mention.start):
            end = lexicon.longest_name(text, start)
            if end >= mention.end and not _FUNCTION_WORD.match(text, start):
                # What comes after a service's name is left to `complete_names`.
                return replace(mention, start=start, end=mention.end if kind == "service" else end)
        noun = _ITS_NOUN.match(text, mention.end, segment.end) if kind == "service" else None
        return replace(mention, end=noun.end()) if noun and not self.is_linked(mention) else mention

    def _parts(self, name: Mention) -> list[Mention]:
        """ "Splints to treat bruxism" is a known service for a diagnosis, not an unknown one."""
        if name.label not in SERVICE_ROLES[:2] or self.is_linked(name):
            return [name]
        purpose = _ITS_PURPOSE.search(self._text, name.start, name.end)
        if (
            purpose
            and self._linker.is_dental
            and self.is_linked(replace(name, end=purpose.start()))
        ):
            return [replace(name, end=purpose.start())]
        for joint in _OPENS_PARTICULARS.finditer(self._text, name.start, name.end):
            head = replace(name, end=joint.start())
            if joint["gloss"] and self.is_linked(head):
                return [head]
            tails = [replace(name, label=label, start=joint.end()) for label in _PARTICULARS]
            tail = next(filter(self.is_linked, tails), tails[0] if joint["cause"] else None)
            if tail and self.is_linked(head):
                return [head, tail]
        return [name]
