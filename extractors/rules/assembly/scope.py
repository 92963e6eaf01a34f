"""Reads the words around a scope, which may deny it, except it or give it as an example."""

from dataclasses import replace

from ..values.ages import PERSON, read_ages
from ..values.numbers import NUMBER
from ..values.parts import TOOTH_DAMAGE
from ..wording import parentheses, pattern
from .draft import Draft
from .facts import AGES, ANCHORS, CAPS, KINDS_OF_MEMBER, SCOPES, Fact, having, within
from .reasons import depends_on
from .unread import EXCEPTION

_DENIED = pattern(
    rf"""\b(?:not|no|non(?!-{TOOTH_DAMAGE})|without|outside)\b
    (?:[\s-](?!cover|pay|paid|more|exceed|reimb
    |allow)\w+){{0,4}}[\s-]$"""
)
_AFFIRMATIVE_SCOPES = (
    "risk_category",
    "program",
    "diagnosis",
    "place",
    "body_part",
    "prior_service",
)
_GLOSSES = pattern(r"\((?:or|such as|including|generally|this means|for example|e\.g)\b")
_EXCEPTS = pattern(r"\b(?:except|excluding|but not)\b")
_NEGATION = pattern(r"\b(?:not?|never|cannot|excluded|denied)\b|n't")
_EXEMPT = pattern(r"\bnot apply to (?:\w+\s){0,3}$")
_ANOTHER_COUNT = pattern(rf"\((?:or\s)?{NUMBER} (?:if|for|when)\b")
_OR_ANOTHER = pattern(r", or (?:once|twice|every)\b")
_AMONG_OTHERS = pattern(r"\b(?:including|even) (?:those\s|\w+ who are\s)(?:\w+\s)?$")
_WHETHER = pattern(r"[,(]\s?whether\b[^,;.()]*$")
_NOT_FOUND = pattern(r"\s(?:has|have|is|was) (?:not|never) (?:been\s)?(?:diagnosed|found|present)")
_A_TIER = pattern(r"(?:\w+\s)?(?:level|tier) (?:[IV]+|\d)\s?[-–—:]")
_OPENS_DENIED = pattern(r"(?:not|outside|without)\b")
_EXCEPTED = pattern(rf"\b{EXCEPTION}\b(?:[^,;.()\n]|, or\b)*$")
_CONFINED = pattern(
    rf"""\b(?:limited|restricted) to (?:(?:(?!{NUMBER}|once|twice)[\w-]+\s){{0,7}}{PERSON}\s)?
    (?:who are\s)?$"""
)
_NEAR, _FAR = 50, 120


def settle_scope(draft: Draft, text: str) -> None:
    _drop_mere_glosses(draft, text)
    _refuse_the_excepted(draft, text)
    _leave_out_the_excepted(draft, text)
    _keep_denials(draft, text)
    if draft.get(*CAPS):
        _leave_out_those_of_another_cap(draft, text)
    if draft.get(*CAPS, "requires"):
        _confine_to_scope(draft, text)


def _leave_out_those_of_another_cap(draft: Draft, text: str) -> None:
    for fact in draft.get(*_AFFIRMATIVE_SCOPES, *AGES):
        if exempt := _EXEMPT.search(text, max(fact.start - _NEAR, 0), fact.start):
            draft.withhold(depends_on(text[exempt.start() : fact.end]))
    sentence = draft.clause.segment
    tier = _A_TIER.match(text, (sentence.lead_in or sentence).start)
    tier = tier or _A_TIER.match(text, sentence.start)
    if tier and not within(draft.get(*SCOPES), *tier.span()):
        draft.withhold(depends_on(tier[0].rstrip(" -–—:")))
    for start, end in parentheses(text):
        # "Two a year (three if pregnant)" is no cap of two on the pregnant.
        inside = within(draft.facts, start, end)
        is_of_the_aside = having(inside, *SCOPES) and not having(inside, *CAPS)
        if is_of_the_aside and _ANOTHER_COUNT.match(text, start):
            draft.withhold(depends_on(text[start:end]))
    for cap in draft.get(*CAPS):
        rival = _OR_ANOTHER.search(text, cap.end, draft.clause.end)
        if rival and not within(draft.get(*CAPS, "period"), rival.start(), draft.clause.end):
            # "Every ten years, or every two for smokers": the smokers are those of the other cap.
            theirs = within(draft.get(*SCOPES), rival.end(), draft.clause.end)
            draft.facts = [fact for fact in draft.facts if fact not in theirs]


def _confine_to_scope(draft: Draft, text: str) -> None:
    """ "Needs approval, and is limited to members under 21" is not covered for the others."""
    for fact in draft.get(*AGES, "body_part"):
        if confined := _CONFINED.search(text, max(fact.start - _FAR, 0), fact.start):
            draft.facts.append(Fact("covered_only", True, *confined.span()))


def _refuse_the_excepted(draft: Draft, text: str) -> None:
    """ "Covered except on molars" refuses molars. As a scope, it would refuse all other teeth."""
    sentence = draft.clause.segment
    excepted = _EXCEPTS.search(text, sentence.start, sentence.end)
    if (
        draft.is_anchored
        or not excepted
        or _NEGATION.search(text, sentence.start, excepted.start())
    ):
        return
    # An age after "except" was read as its opposite already.
    after = within(draft.get(*_AFFIRMATIVE_SCOPES), excepted.start(), sentence.end)
    if after == draft.get(*SCOPES) and len({fact.condition for fact in after}) == 1:
        draft.facts.append(Fact("type", "non_coverage", *excepted.span()))
    elif after:
        draft.withhold(depends_on(text[excepted.start() : sentence.end]))


def _leave_out_the_excepted(draft: Draft, text: str) -> None:
    """ "Once a year, except for smokers" is a cap on everyone else, and never on smokers."""
    anchors = draft.get(*CAPS, "type")
    # An age that follows "except" closely was read as its opposite already.
    ages = [
        age
        for age in draft.get(*AGES)
        if read_ages(text[age.start : age.end]) == {age.condition: age.value}
    ]
    for fact in (*draft.get(*_AFFIRMATIVE_SCOPES), *ages) if anchors else ():
        excepted = _EXCEPTED.search(text, max(fact.start - _FAR, 0), fact.start)
        is_fronted = excepted and excepted.start() == draft.clause.segment.start
        if excepted and (is_fronted or all(one.start < excepted.start() for one in anchors)):
            draft.facts.remove(fact)
            if not draft.get("unless"):
                draft.withhold(depends_on(text[excepted.start() : fact.end]))


def _drop_mere_glosses(draft: Draft, text: str) -> None:
    """ "Those who qualify (such as smokers)" are not smokers alone."""
    for fact in draft.get(*SCOPES):
        is_either = _WHETHER.search(text, draft.clause.segment.start, fact.start)
        if is_either or _AMONG_OTHERS.search(text, max(fact.start - _NEAR, 0), fact.start):
            draft.facts.remove(fact)
    if draft.type != "service_limitation" or not draft.is_anchored:
        return
    asides = [aside for aside in parentheses(text) if _GLOSSES.match(text, aside[0])]
    for fact in draft.get(*KINDS_OF_MEMBER):
        if any(start < fact.start < end for start, end in asides):
            draft.facts.remove(fact)


def _keep_denials(draft: Draft, text: str) -> None:
    """ "Not at high risk" must not become "high risk". No term means it, so it stays a phrase."""
    for index, fact in enumerate(draft.facts):
        if fact.condition == "diagnosis" and _NOT_FOUND.match(text, fact.end):
            draft.facts[index] = replace(fact, condition="no_diagnosis")
            continue
        denied = _DENIED.search(text, max(fact.start - _NEAR, 0), fact.start)
        if fact.condition not in _AFFIRMATIVE_SCOPES or not denied:
            continue
        if not any(cue.start <= denied.start() < cue.end for cue in draft.get(*ANCHORS)):
            phrase = " ".join(text[denied.start() : fact.end].split())
            draft.facts[index] = Fact(
                fact.condition, phrase, denied.start(), fact.end, linked=False
            )
    # "Outside A or B" may deny both. As two values, either would be enough.
    for condition in _AFFIRMATIVE_SCOPES:
        names = sorted(draft.get(condition), key=lambda name: name.start)
        is_denied = [bool(_OPENS_DENIED.match(text, name.start)) for name in names]
        if len(names) > 1 and is_denied[0] and not all(is_denied):
            start, end = names[0].start, names[-1].end
            draft.drop(condition)
            draft.facts.append(Fact(condition, text[start:end], start, end, linked=False))
