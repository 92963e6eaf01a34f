"""Turns mentions into facts: values read from their words, and phrases linked to terms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ....kg.schema import schema
from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..values.ages import read_ages
from ..values.reading import read_value
from ..wording import pattern

SERVICE_ROLES = ("service", "not_payable_service", "payable_service")
CAPS = ("max_units", "max_amount")
AGES = ("min_age", "max_age")
SCOPES = (
    *AGES, "body_part", "place", "modifier", "risk_category", "program", "diagnosis",
    "no_diagnosis", "prior_service", "no_prior_service",
)  # fmt: skip
DATES = ("effective_from", "effective_to")
EXCEPTIONS = ("unless", "unless_modifier", "excluded_service")
# Each of these makes a rule out of a service.
ANCHORS = (*CAPS, "min_units", "requires", "does_not_require", "type")

_BETWEEN_NAMES = pattern(
    r"""(?:[\s,/&()]|\b(?:and|or|nor|a|an|the|e\.g\.|CPT|CDT|HCPCS|codes?|as well as)(?!\w))*"""
)


@dataclass(frozen=True, slots=True)
class Fact:
    """One value of one condition. `period` and `type` count as conditions here."""

    condition: str
    # A term id, an unlinked phrase, a number and so on. None: the words could not be read.
    value: Any
    start: int
    end: int
    score: float = 1.0
    linked: bool = True
    # See `Link.loose`.
    loose: bool = False


def having(facts: Iterable[Fact], *conditions: str) -> list[Fact]:
    return [fact for fact in facts if fact.condition in conditions]


def within(facts: Iterable[Fact], start: int, end: int) -> list[Fact]:
    return [fact for fact in facts if start <= fact.start < end]


def term_kind(label: str) -> str | None:
    condition = schema().conditions.get(label)
    return condition.term_kind if condition else None


def read_facts(mentions: Sequence[Mention], text: str, linker: ContextLinker) -> list[Fact]:
    facts: list[Fact] = []
    for mention in mentions:
        words = text[mention.start : mention.end]
        if mention.label in AGES:
            # Which end of a range the words give is surer from them than from the finder.
            values = read_ages(words) or {mention.label: None}
        elif not term_kind(mention.label):
            sentence = _sentence_around(text, mention)
            values = {mention.label.partition("=")[0]: read_value(mention.label, words, sentence)}
        else:
            continue
        facts += [
            Fact(*value, mention.start, mention.end, mention.score) for value in values.items()
        ]
    for names in _lists(mentions, text):
        facts += _linked(names, text, linker)
    unique = {(fact.start, fact.condition, str(fact.value)): fact for fact in facts}
    return [unique[key] for key in sorted(unique)]


def _sentence_around(text: str, mention: Mention) -> str:
    start = max(text.rfind(". ", 0, mention.start), text.rfind("\n", 0, mention.start), 0)
    return text[start : mention.end] + re.split(r"\.\s|\n", text[mention.end :], maxsplit=1)[0]


def _lists(mentions: Sequence[Mention], text: str) -> Iterator[Mention]:
    """Names in one list are linked together, as they may share words."""
    for label in dict.fromkeys(mention.label for mention in mentions if term_kind(mention.label)):
        first, *others = sorted((m for m in mentions if m.label == label), key=lambda m: m.start)
        for other in others:
            gap = text[first.end : other.start]
            if "\n" in gap or not _BETWEEN_NAMES.fullmatch(gap):
                yield first
                first = other
            else:
                end = max(first.end, other.end)
                first = Mention(label, first.start, end, min(first.score, other.score))
        yield first


def _linked(names: Mention, text: str, linker: ContextLinker) -> Iterator[Fact]:
    phrase = text[names.start : names.end]
    if phrase.count("(") > phrase.count(")") and text[names.end : names.end + 1] == ")":
        phrase += ")"
    for link in linker.link(term_kind(names.label) or "", phrase):
        place = (names.start + link.start, names.start + link.end, names.score)
        if not link.term_ids:
            yield Fact(names.label, " ".join(link.name.split()), *place, linked=False)
        for term_id in link.term_ids:
            yield Fact(names.label, term_id, *place, loose=link.loose)
