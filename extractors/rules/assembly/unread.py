"""Finds the words of a statement that no fact accounts for and that may narrow it."""

import re
from collections.abc import Iterator

from ..linking.words import stems
from ..mention import Mention
from ..values.ages import PERSON
from ..wording import any_of, blank, parentheses, pattern, without_parentheses
from .clauses import Clause
from .draft import Draft
from .facts import CAPS, DATES, EXCEPTIONS, SCOPES, SERVICE_ROLES, WAIVERS, Fact, within
from .vocabulary import DONE_FOR_LOOKS, FOR_EXAMPLE, MADE_OF, is_filler

Place = tuple[int, int]

CONDITIONAL = r"(?:when|whenever|if|where|while|once|until|as long as|provided that|in cases?)"
EXCEPTION = (
    r"(?:unless|except|excepting|excluding|other than|with the exception"
    r"|but not(?! more| to exceed))"
)
_PREPOSITION = any_of(
    "that which who whose for in on at by to with without during after before following from as "
    "per each every under over beyond within through than of due because solely primarily mainly "
    "outside using involving requiring replacing"
)
MARKER = pattern(rf"\b(?:{CONDITIONAL}|{EXCEPTION}|{_PREPOSITION})\b")
OPENS_CLAUSE = pattern(rf"\b(?:{CONDITIONAL}|{EXCEPTION})\b")

EVERYONE_ELSE = (
    rf"\bfor (?:(?:every|any)one else|all others|(?:all|any) other (?:covered\s)?{PERSON})\b"
)

_READ = "\0"
_STRETCH = re.compile(rf"[^{_READ}]+")
_MAIN_VERB = re.compile(
    r"(?<!who )(?<!that )(?<!which )(?<!you )\b(?:is|are|may|must|will|shall|can|requires?)\b"
)
_IS_EXCEPTION = pattern(rf"\b{EXCEPTION}\b")
_NEGATES = pattern(rf"\b(?:{EXCEPTION}|without|not|no|absence)\b")
_NEGATIVE_FACTS = (*WAIVERS, "no_prior_service")
_LONGEST_INTRODUCTION = 8
_EXPLANATION = pattern(
    rf"""
    \b(?:(?<!ly\s)(?<!just\s)because(?! of)|since|as (?:these|this|they|it)|(?<=,\s)as the
        |regardless|even (?:if|when|though)|whatever
        |whether|no matter|however many|for any reason|and (?:is|are) the responsibility
        |(?:but\s)?not limited to|in accordance with|according to|pursuant to|to help
        |with no adjustment
        |as (?:described|defined|specified|set forth|listed|shown|outlined) (?:in|below|above)
        )\b(?:(?!{EXCEPTION})[^;\0])*
    |^\W*except that\b|{EVERYONE_ELSE}|^(?:because|since|although)\b[^,]*,
    |\b(?:including|such as|for example|e\.g\.|{MADE_OF})
        (?:(?!{EXCEPTION}|{CONDITIONAL}\b|\b(?:is|are)\b)[^;\0])*
    |\b(?:at )?no (?:extra |additional )?(?:cost|charge)\b|\b(?:under|in) any (?:condition
    |circum)\w*
    |\bfor (?:one|1),? (?:two|2)\b[^;\0]*?surfaces(?: or involving [\w\s]+)?
    |\bor,? in the case of a group[^,]*,[^,;]*
    |\b(?:under|of) any (?:[\w-]+\s){{0,3}}(?:plan|contract)\b|\bfor (?:that|this) reason\b
    |\bby (?:the|our) (?:\w+\s){{0,2}}(?:administrator|carrier|insurer|consultant|trustees)\b
    |\bat least \w+ (?:\w+\s)?days (?:ahead|before|in advance)
    |\bper (?:\w+\s){{0,4}}(?:instructions|guidelines)\b
    |^if you (?:get|receive) any of (?:the \w+ below|these \w+)
    |\bbut not both(?=, (?:\0|(?:is|are|shall|will|may)\b))|\bat any age\b
    |\bof (?:any|every) (?:kind|type)\b
    |\bin addition to the (?:[\w\s]+ benefit|exclusions[^,\0]*)
    |\b{DONE_FOR_LOOKS}(?=,? \(?{FOR_EXAMPLE})
    |\b(?:rental or purchase|purchase or rental) of\b
    |\bif (?:it|we|the plan) (?:ha(?:s|ve)\s)?(?:already\s)?paid for (?:an?\s)?(?=\0)
    |\bin and out of network|\b(?:before
    |prior to) (?:treatment|\w+ing)\b
    |\bthe following (?:[\w-]+\s){{0,3}}(?:services|items|procedures|supplies|equipment)\b
    |\b(?:this|these) (?!is|are)\w+|\bfor the (?:device|appliance)\b
    """
)
# A service that is billed was performed, and at the time of the other if on its date.
NARROWS_NOTHING = pattern(
    r"""\b(?:if|when) (?:performed|done|provided)
    (?: (?:at the (?:same\s)?time|during)\b[\w\s]* procedure)?
    (?=\s*(?:[,.;)\0]|$))|(?:for each\s)?non-restored,?|\bafter that\b
    |^\W*notwithstanding\b[^,]*"""
)
_CROSS_REFERENCE = pattern(
    r"\bexcept as (?:otherwise )?\w+ (?:in|by|under|below|above)\b|\bunless otherwise\b"
)
# Each word of these could be mere framing.
_NARROWS_A_REFUSAL = pattern(
    r"""\b(?:as an?\s)?separate|\b(?:\w+ed (?:by|from) [\w\s]*)?(?:who|that) [\w\s]*\bnot\b
    |\b(?:\w+ed\s)?(?:to|in) (?:an?\s)?groups?\b|\bwithout (?:it|one|this|that)\b
    |\b(?:that|which|who)\b[^.;]*:$"""
)
_A_RELATIVE_CLAUSE = pattern(r"(?:that|which)\s")
_AN_AIM = pattern(r"\sto [a-z]+ (?:the|an?) [a-z]+(?=[.;])")
# These keep their own cap.
BESIDE_CLEANINGS = pattern(r"\bin addition to (?:routine\s)?(?:prophylaxis|cleanings?)\b")
_GLOSS = pattern(r"(?<=\0)\s?[-–—]\s[^,;\0]*(?=, which)")
_HARMLESS_ASIDE = pattern(
    r"\((?:includ|which|e\.g|i\.e|such as|for example|see\b|also|up to the day|[^a-z]*\))"
)
_NAME_OR_CITATION = re.compile(
    r"\b(?:by|under|from|of|to|the|The|per|for) (?:[A-Z][\w&-]*\s?)++(?!category|group|option|tier)"
    r"|§\S*|\b\d[\d.]*[.-]\d\S*"
)


class Unread:
    """The text of a passage with all that a draft expresses, or need not, struck out."""

    def __init__(self, draft: Draft, mentions: list[Mention], text: str) -> None:
        self._draft = draft
        # A term's label may hold words that its mention does not: "liners under a restoration".
        self._expressed = {word for fact in draft.facts for word in stems(fact.label)}
        facts = [(fact.start, fact.end) for fact in draft.facts]
        read = [(m.start, m.end) for m in mentions if self._is_read(m)]
        self.text = blank(text, [*read, *facts, *self._left_to_review(text)], _READ)
        self.text = blank(self.text, filter(self._is_harmless, parentheses(self.text)))
        self.text = blank(self.text, self._explanations())

    def _is_read(self, mention: Mention) -> bool:
        """Whether the draft has what the mention says, or a sibling clause states its own rule."""
        draft = self._draft
        if any(mention.start < f.end and f.start < mention.end for f in draft.facts):
            return True
        is_own = draft.clause.start <= mention.start < draft.clause.end
        if mention.label in SERVICE_ROLES:
            return not is_own or mention.start in draft.stand_ins
        return (
            mention.label.startswith(("type", "covered_only"))
            or mention.label.endswith("_age")
            or ((draft.by_model or not is_own) and mention.label.startswith(("max_", "per")))
        )

    def _left_to_review(self, text: str) -> Iterator[Place]:
        """What follows "unless medically necessary" is for the person who reviews the claim."""
        clause = self._draft.clause
        for fact in self._draft.get("unless", "requires"):
            is_checked = fact.condition == "requires" and fact.value == "prior_authorization"
            if fact.value == "medical_necessity" and (aim := _AN_AIM.match(text, fact.end)):
                yield aim.span()
            openings = list(OPENS_CLAUSE.finditer(text, clause.start, fact.end))
            is_the_condition = openings and len(text[openings[-1].end() : fact.start].split()) < 2
            if openings and (is_the_condition or not is_checked) and fact.start < clause.end:
                is_last = all(other.start <= fact.start for other in clause.facts)
                yield openings[-1].start(), clause.end if is_last else fact.end

    def _is_harmless(self, place: Place) -> bool:
        aside = self.text[slice(*place)]
        return (
            bool(_HARMLESS_ASIDE.match(aside))
            and not _IS_EXCEPTION.search(aside)
            and _READ not in aside
        )

    def _explanations(self) -> list[Place]:
        found = [
            (clause.start + match.start(), clause.start + match.end())
            for clause in (self._draft.clause, *self._draft.sources)
            for harmless in (_EXPLANATION, NARROWS_NOTHING)
            for match in harmless.finditer(self.text[clause.start : clause.end])
        ]
        if self._draft.get(*CAPS):
            harmless = (_GLOSS, BESIDE_CLEANINGS)
            found += [match.span() for words in harmless for match in words.finditer(self.text)]
        return found

    def qualifiers(self, clause: Clause) -> Iterator[Place]:
        """Stretches that say something, each from the word that introduces it."""
        end = clause.end
        own = self._draft.clause
        is_beside = clause.segment is own.segment or clause.segment.cell is not None
        if clause is not own and is_beside:
            # Of an earlier clause or another cell, only the subject is shared.
            end = next((m.start() for m in _MAIN_VERB.finditer(self.text, clause.start, end)), end)
        for stretch in _STRETCH.finditer(self.text, clause.start, end):
            if (start := self._start_of_qualifier(stretch)) is not None:
                yield stretch.start() + start, stretch.end()

    def _start_of_qualifier(self, stretch: re.Match[str]) -> int | None:
        words, draft = stretch[0], self._draft
        if reference := _CROSS_REFERENCE.search(words):
            return reference.start()
        marker = MARKER.search(words)
        start = marker.start() if marker else len(words)
        if any(fact.end == stretch.start() for fact in draft.get(*SERVICE_ROLES)):
            adjacent = re.match(r"[\s,(]*[\w-]*", words)
            start = 0 if adjacent and not self.says_nothing(adjacent[0]) else start
        read_until = len(self.text) - len(self.text[stretch.end() :].lstrip(_READ))
        following = within(draft.facts, stretch.end(), read_until)
        if any(self._introduces(words[start:], fact) for fact in following):
            return None
        is_unmet = _IS_EXCEPTION.search(words) and not draft.get(*_NEGATIVE_FACTS, "requires")
        is_unmet = is_unmet or (
            OPENS_CLAUSE.search(words) and not following and self._is_last(stretch)
        )
        is_unmet = is_unmet or (
            draft.type == "non_coverage"
            and OPENS_CLAUSE.search(words)
            and not draft.get(*_NEGATIVE_FACTS, *SCOPES)
        )
        if draft.type == "non_coverage" and (narrower := _NARROWS_A_REFUSAL.search(words)):
            return min(start, narrower.start())
        return start if is_unmet or not self.says_nothing(words[start:]) else None

    def _is_last(self, stretch: re.Match[str]) -> bool:
        """Whether a condition that opens here is stated elsewhere, as in a list below."""
        return self._draft.type != "service_limitation" and stretch[0].rstrip().endswith(":")

    def _introduces(self, words: str, fact: Fact) -> bool:
        """As "for residents of a" does a place, or "unless billed with" a waiving modifier."""
        if fact.condition == "requires":
            return words.strip().lower() in ("without", "without a", "without an")
        if fact.condition == "period" and self._draft.get("max_units"):
            return words.strip().lower() in ("unless", "until")
        if fact.condition not in (*SCOPES, *EXCEPTIONS, *DATES, "min_units"):
            return False
        if fact.condition == "unless" and _A_RELATIVE_CLAUSE.match(words):
            return False
        is_short = len(words.split()) <= _LONGEST_INTRODUCTION and not re.search(
            r"\b(?:and|or)\b", words
        )
        if fact.condition.endswith("_age"):
            return is_short and not re.search(r"\bwith\b", words)
        return is_short and bool(_NEGATES.search(words)) <= (fact.condition in _NEGATIVE_FACTS)

    def says_nothing(self, words: str) -> bool:
        return not self._telling(words)

    def unexplained(self) -> int:
        clause = self._draft.clause
        return len(self._telling(without_parentheses(self.text[clause.start : clause.end])))

    def _telling(self, words: str) -> list[str]:
        common = stems(_NAME_OR_CITATION.sub(" ", words))
        return [word for word in common if not is_filler(word) and word not in self._expressed]
