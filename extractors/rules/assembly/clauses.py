"""Splits a sentence into clauses, each of which can state one rule."""

import re
from dataclasses import dataclass

from ..segments import Segment
from ..verbs import VERB, has_verb
from ..wording import blank, pattern
from .facts import ANCHORS, CAPS, SERVICE_ROLES, Fact, having, within

_CONJUNCTION = pattern(r";|\b(?:and|or|but|plus|then|whereas|while|however)\b")
_COMMA = pattern(
    r"[,(]|\s[-–—]\s|\b(?:up to|with an?(?= (?:\w+\s){0,2}(?:max|limit|cap|total))|not to exceed)\b"
)
_STARTS_WITH_VERB = pattern(rf"\W*(?:(?:and|but|or|however|it|they|also|then)\W+)*{VERB}")
_CONTRAST = pattern(r"\W*(?:;|but|however|whereas)")
_SUBORDINATE = pattern(r"\b(?:when|if|unless|where|who|whose|that|because|since|except)\b[^,;]*$")


@dataclass(slots=True)
class Clause:
    segment: Segment
    start: int
    end: int
    facts: list[Fact]


def split_clauses(segment: Segment, facts: list[Fact], text: str) -> list[Clause]:
    whole = Clause(segment, segment.start, segment.end, within(facts, segment.start, segment.end))
    if not whole.facts:
        return [whole]
    parts = _split(whole, _CONJUNCTION, text, by_grammar=True)
    return [clause for part in parts for clause in _split(part, _COMMA, text, by_grammar=False)]


def _split(whole: Clause, joint: re.Pattern[str], text: str, *, by_grammar: bool) -> list[Clause]:
    free = blank(text, _unbreakable(whole.facts, text), "_")
    cuts = [match.start() for match in joint.finditer(free, whole.start + 1, whole.end)]
    clauses: list[Clause] = []
    for start, end in zip([whole.start, *cuts], [*cuts, whole.end], strict=True):
        part = Clause(whole.segment, start, end, within(whole.facts, start, end))
        last = clauses[-1] if clauses else None
        if not last or _clash(last, part) or (by_grammar and _starts_anew(last, part, text)):
            clauses.append(part)
        else:
            last.end, last.facts = end, last.facts + part.facts
    return clauses


def _unbreakable(facts: list[Fact], text: str) -> list[tuple[int, int]]:
    """The words of each fact, and the conjunctions between the values of one list."""
    spans = [(fact.start, fact.end) for fact in facts]
    ends: dict[str, int] = {}
    for fact in facts:
        end = ends.get(fact.condition, fact.start)
        gap = text[end : fact.start]
        if fact.condition not in (*CAPS, "period") and re.fullmatch(
            r"(?:[\s,)/]|and|or|an?|the|CPT|HCPCS|codes?)+", gap
        ):
            spans.append((end, fact.start))
        ends[fact.condition] = fact.end
    return spans


def _clash(earlier: Clause, later: Clause) -> bool:
    """Whether the two parts say what cannot be in one rule."""

    def values(clause: Clause, *conditions: str) -> set[object]:
        return {fact.value for fact in having(clause.facts, *conditions)}

    counts = ("max_units", "min_units")
    if any(values(earlier, *same) and values(later, *same) for same in (counts, ("max_amount",))):
        return True
    periods = values(earlier, "period"), values(later, "period")
    if all(periods) and periods[0] != periods[1]:
        return True
    both_anchored = values(earlier, *ANCHORS) and values(later, *ANCHORS)
    opposed = values(earlier, "requires", "does_not_require") & values(
        later, "requires", "does_not_require"
    ) and values(earlier, "requires") != values(later, "requires")
    return bool(both_anchored and (opposed or values(earlier, "type") != values(later, "type")))


def _starts_anew(earlier: Clause, later: Clause, text: str) -> bool:
    before, words = text[earlier.start : earlier.end], text[later.start : later.end]
    if not (has_verb(before) or having(earlier.facts, *ANCHORS)):
        return False
    is_anchored = bool(having(later.facts, *ANCHORS))
    if _SUBORDINATE.search(before) and not is_anchored and not _CONTRAST.match(words):
        return False
    if _STARTS_WITH_VERB.match(words) or (_CONTRAST.match(words) and has_verb(words)):
        return True
    has_subject = having(later.facts, "service", "not_payable_service")
    return bool(
        has_subject and having(earlier.facts, *SERVICE_ROLES) and (is_anchored or has_verb(words))
    )
