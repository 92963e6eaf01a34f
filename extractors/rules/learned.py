"""Chooses among the model's mentions, and fits their ends to the words and to the terminology."""

import re
from collections.abc import Sequence
from dataclasses import replace

from .assembly.facts import AGES, ANCHORS, SERVICE_ROLES, term_kind
from .assembly.inheritance import OPENS_CRITERIA
from .assembly.vocabulary import may_be_a_service
from .evidence import has_evidence, sentence_of
from .linking.in_context import ContextLinker
from .mention import Mention
from .patterns.tables import fits_its_cell
from .segments import Segment
from .values.ages import find_ages
from .values.periods import PERIOD
from .wording import overlap, pattern

_SURE = 0.9
_SUBJECTS = SERVICE_ROLES[:2]
# The same words cannot have two labels of one row.
_EXCLUSIVE_LABELS = (
    ("type=",),
    ("requires=", "unless=", "does_not_require="),
    ("max_units", "min_units"),
    ("payable_service", "not_payable_service", "excluded_service"),
    ("service", "excluded_service", "prior_service", "no_prior_service"),
    ("diagnosis", "no_diagnosis", "risk_category", "program", "place"),
    ("modifier", "unless_modifier"),
    ("per=provider", "per=rendering_provider"),
)
_EXCUSES = pattern(
    r"""\b(?:unless|except|additional|more|further|extra|exceed|earl|soon|waive|otherwise|beyond
    |above|over|another|second|third|replace|but|however|lift|extend|increase|appl(?:y|ies)
    |set aside|until)"""
)
_GRANTED_WHEN = pattern(r"\b(?:will|shall) be (?:approved|granted) (?:only\s)?(?:when|after|if)")
_LOOSE_START = pattern(r"(?:[^()]*\)(?=.))?(?:[\s,.;:]|(?:and|or|the|an?|if|of|for|to|with)\s)*")
_LOOSE_END = pattern(
    r"(?:[\s,.;:(]|\s(?:and|or|the|an?|of|for|to|in|on|with|is|are|might|may|be))+$"
)
_FUNCTION_WORD = pattern(r"(?:an?|the|of|for|to|in|on|with|and|or|by|all|any|is|are|at)\b")
_PURPOSE = pattern(r"\s(?:for|due to|to treat)\s")
_NAMES_A_GROUP = pattern(r"waiver|program|members|participants|\bfor\b")
_NO_SCOPE = pattern(r"\b(?:NCCI|Medicare|Medicaid|State Plan)\b(?!.*waiver)|^(?:all\s)?teeth$")
_LONGEST_EXTENSION = 4


class LearnedMentions:
    def __init__(self, segments: list[Segment], text: str, linker: ContextLinker) -> None:
        self._segments, self._text, self._linker = segments, text, linker

    def choose(self, mentions: Sequence[Mention], threshold: float, trusted: bool) -> list[Mention]:
        """A `trusted` model has learned from a reviewer, so its sure mentions need no evidence."""
        plausible = []
        for mention in mentions:
            is_believed = trusted and mention.score >= _SURE
            fitted = self._fitted(mention if is_believed else self._restated(mention))
            if fitted and (is_believed or has_evidence(fitted, self._text)):
                plausible.append(fitted)
        sure = [mention for mention in plausible if mention.score >= threshold]
        kept = [mention for mention in sure if not _is_beaten(mention, sure)]
        for segment in self._segments:
            labels = [mention.label for mention in _within(kept, segment)]
            has_rule = any(label.startswith((*ANCHORS, *AGES)) for label in labels)
            if has_rule and set(labels).isdisjoint(_SUBJECTS):
                # A sentence that states a rule is about some service, so a fainter mention will do.
                faint = (m for m in _within(plausible, segment) if m.label in _SUBJECTS)
                kept += filter(self._is_linked, faint)
        return kept

    def _words(self, mention: Mention) -> str:
        return self._text[mention.start : mention.end]

    def _is_linked(self, mention: Mention) -> bool:
        links = self._linker.link(term_kind(mention.label) or "", self._words(mention))
        return any(link.term_ids for link in links)

    def _restated(self, mention: Mention) -> Mention:
        """Gives a requirement the stance and kind that the words of its sentence show."""
        stance, _, kind = mention.label.partition("=")
        if stance not in ("requires", "unless"):
            return mention
        sentence = sentence_of(mention, self._text)
        stance = stance if _EXCUSES.search(sentence) else "requires"
        proves_need = kind == "documentation" and "necess" in sentence
        is_criterion = kind == "prior_authorization" and _GRANTED_WHEN.search(self._words(mention))
        kind = "medical_necessity" if proves_need or is_criterion else kind
        return replace(mention, label=f"{stance}={kind}")

    def _fitted(self, mention: Mention) -> Mention | None:
        """Part of a period, an age or a term's name stands for the whole of it."""
        segment = next((s for s in reversed(self._segments) if s.start < mention.end), None)
        if not segment or mention.start >= segment.end or not fits_its_cell(mention.label, segment):
            return None
        start, end = max(mention.start, segment.start), min(mention.end, segment.end)
        mention = replace(mention, start=start, end=end)
        if kind := term_kind(mention.label):
            return self._fitted_name(self._trimmed(mention), segment, kind)
        wholes = []
        if mention.label == "period":
            wholes = [match.span() for match in PERIOD.finditer(segment.text)]
        elif mention.label in AGES:
            wholes = list(find_ages(segment.text))
        for first, last in wholes:
            if segment.start + first < end and start < segment.start + last:
                start, end = min(segment.start + first, start), max(segment.start + last, end)
                return replace(mention, start=start, end=end)
        return mention

    def _trimmed(self, mention: Mention) -> Mention:
        opening = _LOOSE_START.match(self._text, mention.start, mention.end)
        start = opening.end() if opening else mention.start
        closing = _LOOSE_END.search(self._text, start, mention.end)
        return replace(mention, start=start, end=closing.start() if closing else mention.end)

    def _fitted_name(self, mention: Mention, segment: Segment, kind: str) -> Mention | None:
        words = self._words(mention)
        if kind != "service":
            is_vague_title = not segment.own and segment.kind == "heading"
            is_vague_title = is_vague_title and not _NAMES_A_GROUP.search(segment.text)
            if _NO_SCOPE.search(words) or (is_vague_title and not self._is_linked(mention)):
                return None
            return self._whole_name(mention, segment, kind)
        lead_in = segment.lead_in if segment.is_item else None
        is_criterion = (
            mention.label == "service" and lead_in and OPENS_CRITERIA.search(lead_in.text)
        )
        if is_criterion or not (may_be_a_service(words) or self._is_linked(mention)):
            return None
        # What comes after a service's name is left to `complete_names`.
        return self._without_purpose(
            replace(self._whole_name(mention, segment, kind), end=mention.end)
        )

    def _whole_name(self, mention: Mention, segment: Segment, kind: str) -> Mention:
        lexicon = self._linker.linker.lexicon(kind)
        earlier = re.compile(r"\b\w").finditer(self._text, segment.start, mention.start)
        starts = [word.start() for word in earlier][-_LONGEST_EXTENSION:]
        for start in (*starts, mention.start):
            end = lexicon.longest_name(self._text, start)
            if end >= mention.end and not _FUNCTION_WORD.match(self._text, start):
                return replace(mention, start=start, end=end)
        return mention

    def _without_purpose(self, mention: Mention) -> Mention:
        """Assembly can express what a known service is for better than an unlinked name can."""
        purpose = _PURPOSE.search(self._text, mention.start, mention.end)
        if not purpose or self._is_linked(mention):
            return mention
        name = replace(mention, end=purpose.start())
        return name if self._is_linked(name) else mention


def _within(mentions: list[Mention], segment: Segment) -> list[Mention]:
    return [mention for mention in mentions if segment.start <= mention.start < segment.end]


def _is_beaten(mention: Mention, others: list[Mention]) -> bool:
    return any(
        mention.label.startswith(rivals) and other.label.startswith(rivals)
        for other in others
        if other.label != mention.label and other.score > mention.score and overlap(mention, other)
        for rivals in _EXCLUSIVE_LABELS
    )
