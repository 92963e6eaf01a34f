"""Statements that change a neighbouring rule: exceptions and extra allowances."""

import re
from dataclasses import replace

from ..values.ages import PERSON
from ..values.numbers import NUMBER, read_number
from ..wording import pattern
from .age_groups import prefer_stated_ages, take_the_other_ages
from .approvals import (
    A_LATER_ONE,
    EXTRA_BEFORE,
    allow_more_with_approval,
    is_for_a_later_one,
    is_for_what_passes_a_cap,
    require_approval,
    with_reviews_beyond_caps,
)
from .counting import settle_counting
from .draft import Draft
from .facts import CAPS, OF_MEMBERS, SCOPES, WAIVERS, Fact, follows_more_than
from .reasons import ADDS_TO_ANOTHER

_NEAR_SENTENCES = 4
_OF_THE_RULE = pattern(r"\b(?:this|these|limit|maximum|except|exempt|exclusion|count)")
_IS_GRANTED = pattern(
    r"\b(?:is|are|(?:may|will|shall|can)(?: also)? be) (?:covered|granted|approved|allowed|paid)\b"
)
_EXTRA_AFTER = pattern(r"\s(?:additional|extra|more|further)\b")
_EXTRA = pattern(r"\b(?:additional|further)\b")
_ON_TOP_OF = pattern(
    rf"\b(?:in addition to|on top of|beyond|besides) (?:the|their|your)?\s?(?:\w+\s)?({NUMBER})"
)
_TOTAL = pattern(r"\b(?:total|maximum) of\s$")
_IN_ALL = pattern(rf"\btotal of ({NUMBER})")
_THAT_YEAR = pattern(r"\b(?:that|the same) year")
_THESE_MEMBERS = pattern(rf"\b(?:these|such) {PERSON}\b")


def amend(drafts: list[Draft], text: str) -> list[Draft]:
    kept: list[Draft] = []
    for draft in drafts:
        prefer_stated_ages(draft, text)
        if _is_exception_alone(draft) and _attach_exception(draft, kept):
            continue
        if _lifts_earlier_cap(draft, kept, text) or is_for_what_passes_a_cap(draft, kept, text):
            continue
        _complete(draft, kept, text)
        kept.append(draft)
    return with_reviews_beyond_caps(kept)


def amend_statements(drafts: list[Draft], text: str) -> list[Draft]:
    """As `amend`, for drafts that hold their exceptions already."""
    kept: list[Draft] = []
    for draft in drafts:
        prefer_stated_ages(draft, text)
        if is_for_a_later_one(draft, kept, text) or is_for_what_passes_a_cap(draft, kept, text):
            continue
        _complete(draft, kept, text)
        kept.append(draft)
    return with_reviews_beyond_caps(kept)


def _take_members_spoken_of(draft: Draft, earlier: list[Draft], text: str) -> None:
    """ "For these members" are those of the statement before."""
    these = _THESE_MEMBERS.search(text, draft.clause.start, draft.clause.end)
    before = next((d.get(*OF_MEMBERS) for d in reversed(earlier) if d.get(*OF_MEMBERS)), [])
    if these and not draft.get(*OF_MEMBERS):
        draft.facts += before


def _take_year_spoken_of(draft: Draft, earlier: list[Draft], text: str) -> None:
    """ "A third that year" is in the kind of year that the statement before counts in."""
    years = [p for d in earlier for p in d.get("period") if p.value and p.value[1].endswith("year")]
    for period in draft.get("period") if years else ():
        if _THAT_YEAR.search(text, period.start, period.end):
            draft.facts[draft.facts.index(period)] = replace(period, value=(1, years[-1].value[1]))


def _complete(draft: Draft, earlier: list[Draft], text: str) -> None:
    require_approval(draft, text)
    allow_more_with_approval(draft, text)
    _take_members_spoken_of(draft, earlier, text)
    _take_year_spoken_of(draft, earlier, text)
    take_the_other_ages(draft, earlier, text)
    _add_extra_allowance(draft, earlier, text)
    settle_counting(draft, text)


def _is_exception_alone(draft: Draft) -> bool:
    return not draft.is_anchored and any(draft.is_own(fact) for fact in draft.get(*WAIVERS))


def _attach_exception(exception: Draft, earlier: list[Draft]) -> bool:
    """ "More are allowed with prior approval" belongs to the limits before it."""
    anchored = [draft for draft in earlier if draft.is_anchored]
    # An exception speaks of what was said just before it.
    sentences = list(dict.fromkeys(draft.clause.segment for draft in earlier))[-_NEAR_SENTENCES:]
    is_far = any(not fact.linked for fact in exception.get(*WAIVERS))
    if is_far and not _OF_THE_RULE.search(exception.clause.segment.text):
        return False
    anchored = [d for d in anchored if d.clause.segment in sentences[-1 if is_far else 0 :]]
    limits = [d for d in anchored if d.get(*CAPS) or d.type != "service_limitation"] or anchored
    named = {fact.value for fact in exception.get("service") if exception.is_own(fact)}
    for draft in [d for d in limits if d.values(d.subject) & named] or limits:
        draft.facts += [
            fact
            for fact in exception.get(*WAIVERS)
            if fact not in draft.facts and exception.is_own(fact)
        ]
    return bool(limits)


def _lifts_earlier_cap(draft: Draft, earlier: list[Draft], text: str) -> bool:
    """ "More than two are allowed when ..." makes what passes the cap of two a case for review."""
    beyond = [cap for cap in draft.get("max_units") if follows_more_than(cap, text)]
    granted = _IS_GRANTED.search(text, draft.clause.start, draft.clause.end)
    if not beyond or not granted or re.search(r"(?i)\bnot? more", text[: beyond[0].start][-20:]):
        return False
    caps = [other for other in earlier if other.values("max_units") == {beyond[0].value}]
    for cap in caps:
        cap.facts.append(Fact("unless", "medical_necessity", granted.start(), draft.clause.end))
    return bool(caps)


def _add_extra_allowance(draft: Draft, earlier: list[Draft], text: str) -> None:
    """An allowance in addition to another becomes their total."""
    caps = draft.get(*CAPS)
    totals = [cap for cap in caps if _TOTAL.search(text, 0, cap.start)]
    if totals and len(caps) > len(totals) and len(draft.values("period")) < 2:
        draft.facts = [fact for fact in draft.facts if fact not in caps or fact in totals]
    if totals or len(caps) != 1 or caps[0].value is None:
        return
    (cap,) = caps
    if A_LATER_ONE.fullmatch(text, cap.start, cap.end):
        return  # "A third" is the total already.
    stated = _ON_TOP_OF.search(text, draft.clause.start, draft.clause.end)
    # "Four additional periapicals" are four of a code that is billed for each further one.
    is_named_so = any(_EXTRA.search(name.label) for name in draft.get("service"))
    is_extra = _EXTRA_AFTER.match(text, cap.end) and not is_named_so
    is_extra = is_extra or EXTRA_BEFORE.search(text, 0, cap.start)
    if not (stated or is_extra or re.search("additional|extra", text[cap.start : cap.end])):
        return
    bases = [
        base
        for other in earlier
        if other.values("service") == draft.values("service")
        and draft.values("period") <= other.values("period")
        for base in other.get(cap.condition, "period")
    ]
    base = read_number(stated[1]) if stated and stated.start(1) != cap.start else None
    base = base or next((f.value for f in reversed(bases) if f.condition == cap.condition), None)
    if total := _IN_ALL.search(text, cap.end, draft.clause.segment.end):
        base = (read_number(total[1]) or cap.value) - cap.value
    if base is None:
        draft.withhold(ADDS_TO_ANOTHER)
    elif draft.get(*SCOPES, "requires", "unless"):
        if not draft.get(*SCOPES, "requires"):
            # What is allowed with approval lifts the first cap, up to the total.
            for other in (other for other in earlier if set(other.get(*CAPS)) & set(bases)):
                other.facts += draft.get("unless")
            draft.drop("unless")
        draft.facts[draft.facts.index(cap)] = replace(cap, value=cap.value + base)
        draft.facts += [] if draft.get("period") else [f for f in bases if f.condition == "period"]
    else:
        problem = "It allows more in circumstances that were not understood."
        for other in (draft, *earlier):
            if other.values("service") == draft.values("service"):
                other.withhold(problem)
