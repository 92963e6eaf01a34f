"""Turns mentions into facts: values read from their words, and phrases linked to terms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ....kg.schema import schema
from ....kg.terminology import Terminology
from ..linking.codes import AND, SERVICE_CODE, SERVICE_CODES
from ..linking.in_context import ContextLinker
from ..linking.linker import ACTION
from ..mention import Mention
from ..values.reading import read_age_bounds, read_value
from ..wording import pattern

SERVICE_ROLES = ("service", "not_payable_service", "payable_service")
CAPS = ("max_units", "max_amount")
AGES = ("min_age", "max_age")
SCOPES = (
    *AGES, "body_part", "place", "modifier", "risk_category", "program", "diagnosis",
    "no_diagnosis", "prior_service", "no_prior_service",
)  # fmt: skip
KINDS_OF_MEMBER = ("risk_category", "program", "diagnosis")
OF_MEMBERS = (*AGES, *KINDS_OF_MEMBER)
DATES = ("effective_from", "effective_to")
EXCEPTIONS = ("unless", "unless_modifier", "excluded_service")
# Each of these lets some claims off a rule.
WAIVERS = (*EXCEPTIONS, "no_diagnosis")
# Each of these makes a rule out of a service.
ANCHORS = (*CAPS, "min_units", "requires", "does_not_require", "type")

_SENTENCE_END = re.compile(r"[.;]\s|\n")
_ACTION_ON = pattern(rf"\b{ACTION}s? (?:of|to) (?:an?\s|the\s)?$")
_MORE_THAN = pattern(r"\b(?:more than|in excess of)\s$")
_A_KIND_OF_TOOTH = pattern(r"molar|cuspid|incisor|canine|terior")
_CAPITALISED = re.compile(r"[A-Z][a-z]")
_CODE = re.compile(SERVICE_CODE)
# In a table, "X-rays: bitewing" is one kind of them.
_ITS_KIND = pattern(r"(?::|\s[-–—])\s((?!per|once|twice|not)[a-z]+(?:[\s-][a-z]+){0,2})(?=\s+\|)")
_ITS_CODES = re.compile(rf": ((?:{SERVICE_CODES}{AND}?)+)\.?$")
_GLOSS = re.compile(r" \([^()\d]+\)")
_NEAR, _CONTEXT = 12, 200
_NEVER_IN_A_NAME = ("per", "type", "max_", "min_", "payable", "not_payable")
_BETWEEN_NAMES = pattern(
    r"""(?:[\s,/&()]|\b(?:and|or|nor|a|an|the|e\.g\.|CPT|CDT|HCPCS|codes?|as well as|reported as
    |coded as)(?!\w))*"""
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
    # For a term: the words that name it, with those that it shares with its list, and its label.
    name: str = ""
    label: str = ""


def having(facts: Iterable[Fact], *conditions: str) -> list[Fact]:
    return [fact for fact in facts if fact.condition in conditions]


def follows_more_than(cap: Fact, text: str) -> bool:
    return bool(_MORE_THAN.search(text, 0, cap.start))


def within(facts: Iterable[Fact], start: int, end: int) -> list[Fact]:
    return [fact for fact in facts if start <= fact.start < end]


def term_kind(label: str) -> str | None:
    condition = schema().conditions.get(label)
    return condition.term_kind if condition else None


def complete_names(mentions: Sequence[Mention], text: str, linker: ContextLinker) -> list[Mention]:
    """Extends a service to the longer name of a term that the text goes on to spell out."""
    lexicon = linker.linker.lexicon("service")
    found = list(mentions)
    for mention in sorted(mentions, key=lambda mention: mention.start):
        if mention not in found or term_kind(mention.label) != "service":
            continue
        names = linker.link("service", text[mention.start : mention.end])
        end = max(
            (lexicon.longest_name(text, mention.start + name.start) for name in names), default=0
        )
        end = max(end, _end_of_gloss(mention, text, linker))
        if codes := _ITS_CODES.match(text, mention.end):
            found = [other for other in found if not mention.start <= other.start < codes.end()]
            found.append(replace(mention, start=codes.start(1), end=codes.end(1)))
            continue
        if kind := _ITS_KIND.match(text, mention.end):
            found = [other for other in found if not mention.start <= other.start < kind.end()]
            alone = replace(mention, start=kind.start(1), end=kind.end())
            whole = replace(mention, end=kind.end())
            is_name = _is_linked(alone, text, linker) and not _is_linked(whole, text, linker)
            found.append(alone if is_name else whole)
            continue
        inside = [other for other in found if mention.end <= other.start < end]
        if end > mention.end and not any(
            other.label.startswith(_NEVER_IN_A_NAME) for other in inside
        ):
            found = [
                other
                for other in found
                if other != mention and (other not in inside or other.end > end)
            ]
            found.append(replace(mention, end=end))
    return found


def _end_of_gloss(name: Mention, text: str, linker: ContextLinker) -> int:
    """An unknown name may have the known one after it: "study models (diagnostic casts)"."""
    gloss = _GLOSS.match(text, name.end)
    if not gloss:
        return name.end
    if gloss[0].lower().startswith(" (non"):
        return gloss.end()  # "X-rays (non-routine)" are not all x-rays.
    glossed = replace(name, end=gloss.end())
    is_loose = any(link.loose for link in linker.link("service", text[name.start : gloss.end()]))
    is_no_gain = is_loose and _is_linked(name, text, linker)
    return gloss.end() if _is_linked(glossed, text, linker) and not is_no_gain else name.end


def _is_linked(service: Mention, text: str, linker: ContextLinker) -> bool:
    return linker.is_linked("service", text[service.start : service.end])


def read_facts(mentions: Sequence[Mention], text: str, linker: ContextLinker) -> list[Fact]:
    facts: list[Fact] = []
    for mention in join_lists(mentions, text):
        read = _linked if term_kind(mention.label) else _read
        facts += read(mention, text, linker)
    unique = {(fact.start, fact.condition, str(fact.value)): fact for fact in facts}
    return [unique[key] for key in sorted(unique)]


def _read(mention: Mention, text: str, _: ContextLinker) -> list[Fact]:
    label, words = mention.label, text[mention.start : mention.end]
    before = _SENTENCE_END.split(text[max(mention.start - _CONTEXT, 0) : mention.start])[-1]
    after = _SENTENCE_END.split(text[mention.end : mention.end + _CONTEXT])[0]
    ages = read_age_bounds(label, words, before) if label in AGES else None
    values = ages or {label.partition("=")[0]: read_value(label, words, before, after)}
    return [Fact(*value, mention.start, mention.end, mention.score) for value in values.items()]


def join_lists(mentions: Sequence[Mention], text: str) -> Iterator[Mention]:
    """Names in one list are linked together, as they may share words."""
    yield from (mention for mention in mentions if not term_kind(mention.label))
    for label in dict.fromkeys(mention.label for mention in mentions if term_kind(mention.label)):
        first, *others = sorted((m for m in mentions if m.label == label), key=lambda m: m.start)
        for other in others:
            gap = text[first.end : other.start]
            is_one_name = _ACTION_ON.search(text, first.start, other.start)
            is_after_title = gap == " " and _CAPITALISED.match(text, other.start)
            if (
                "\n" in gap
                or (is_after_title and not _CODE.search(text, first.start, first.end))
                or not (is_one_name or _BETWEEN_NAMES.fullmatch(gap))
            ):
                yield first
                first = other
            else:
                end = max(first.end, other.end)
                first = Mention(label, first.start, end, min(first.score, other.score))
        yield first


def _linked(names: Mention, text: str, linker: ContextLinker) -> list[Fact]:
    kind, phrase = term_kind(names.label) or "", text[names.start : names.end]
    if phrase.count("(") > phrase.count(")") and text[names.end : names.end + 1] == ")":
        phrase += ")"
    facts = []
    for link in linker.link(kind, phrase):
        name = " ".join(link.name.split())
        start, end = names.start + link.start, names.start + link.end
        unlinked = Fact(names.label, name, start, end, names.score, False, link.loose, name)
        label = partial(linker.linker.terminology.label, kind)
        linked = [replace(unlinked, value=i, linked=True, label=label(i)) for i in link.term_ids]
        facts += linked or [unlinked]
    if kind == "body_part" and _A_KIND_OF_TOOTH.search(
        text, max(names.start - _NEAR, 0), names.end
    ):
        return _in_groups(facts, linker.linker.terminology)
    return facts


def _in_groups(teeth: list[Fact], terminology: Terminology) -> list[Fact]:
    """A text that speaks of a kind of tooth is better served by its group than by each number."""
    groups = {
        group: set(terminology.children("body_part", group))
        for tooth in teeth
        for group in terminology.parents("body_part", tooth.value)
    }
    for group in sorted(groups, key=lambda group: (-len(groups[group]), group)):
        members = [tooth for tooth in teeth if tooth.value in groups[group]]
        if len({tooth.value for tooth in members}) == len(groups[group]) > 1:
            label = terminology.label("body_part", group)
            whole = replace(members[0], value=group, end=members[-1].end, label=label)
            teeth = [*(tooth for tooth in teeth if tooth not in members), whole]
    return teeth
