"""Statements that change a neighbouring rule: exceptions and extra allowances."""

import re
from dataclasses import replace

from ..linking.codes import SERVICE_CODE
from ..patterns.requirements import REFUSED_WITHOUT_APPROVAL
from ..values.ages import PERSON
from ..values.numbers import NUMBER, ORDINAL, read_number
from ..wording import overlap, pattern
from .counting import settle_counting
from .draft import Draft
from .facts import AGES, ANCHORS, CAPS, OF_MEMBERS, SCOPES, WAIVERS, Fact, follows_more_than, within

_NEAR_SENTENCES = 4
_OF_THE_RULE = pattern(r"\b(?:this|these|limit|maximum|except|exempt|exclusion|count)")
_NEAR_WORDS = 30
_ALL_AGES = pattern(
    r"""\b(?:child|children|pediatric|youth|minors?),? (?:and|or) adult
    |\badults? (?:and|or) (?:child|pediatric|youth|minor)"""
)
_A_CODES_NAME = pattern(rf"{SERVICE_CODE} [\w\s]{{3,40}}(?:,|\s[-–—])\s$")
_IS_GRANTED = pattern(
    r"\b(?:is|are|(?:may|will|shall|can)(?: also)? be) (?:covered|granted|approved|allowed|paid)\b"
)
_EXTRA_AFTER = pattern(r"\s(?:additional|extra|more|further)\b")
_EXTRA_BEFORE = pattern(r"\b(?:additional|extra|another|further)\s$")
OPENS_WITH_MORE = pattern(
    r"""(?:an?\s|any\s)?(?:additional|extra|further|earlier|larger|greater|more frequent
    |(?:second|third|fourth)(?! (?:and\s\w+\s)?(?:molar|premolar|opinion|party)))\b"""
)
_WITHOUT = pattern(r"\bwithout (?:[\w-]+\s){0,2}[\w-]+$")
_ON_TOP_OF = pattern(
    rf"\b(?:in addition to|on top of|beyond|besides) (?:the|their|your)?\s?(?:\w+\s)?({NUMBER})"
)
_ORDINAL = pattern(rf"(?:an?\s)?{ORDINAL}")
_TOTAL = pattern(r"\b(?:total|maximum) of\s$")
_IN_ALL = pattern(rf"\btotal of ({NUMBER})")
_PAST_THAT_AGE = pattern(
    rf"""\b(?:after|past|beyond|over|above) (?:that|this) age|\bfor anyone older(?! than)
    |\bolder {PERSON}\b|\bat (?:later|older) ages"""
)
_BELOW_THAT_AGE = pattern(rf"\byounger {PERSON}\b|\bfor anyone younger(?! than)")
_CONTRAST = pattern(r"[;.]\s|\b(?:but|whereas|(?:al)?though|while)\b")
_THAT_YEAR = pattern(r"\b(?:that|the same) year")
_THESE_MEMBERS = pattern(rf"\b(?:these|such) {PERSON}\b")


def amend(drafts: list[Draft], text: str) -> list[Draft]:
    kept: list[Draft] = []
    for draft in drafts:
        _prefer_stated_ages(draft, text)
        if _is_exception_alone(draft) and _attach_exception(draft, kept):
            continue
        if _lifts_earlier_cap(draft, kept, text) or _is_for_what_passes_a_cap(draft, kept, text):
            continue
        _complete(draft, kept, text)
        kept.append(draft)
    return kept


def amend_statements(drafts: list[Draft], text: str) -> list[Draft]:
    """As `amend`, for drafts that hold their exceptions already."""
    kept: list[Draft] = []
    for draft in drafts:
        _prefer_stated_ages(draft, text)
        if _is_for_what_passes_a_cap(draft, kept, text):
            continue
        _complete(draft, kept, text)
        kept.append(draft)
        if "utilization_review" in draft.values("unless") and draft.get("max_units"):
            kept.append(_review_beyond(draft))
    return kept


def _is_for_what_passes_a_cap(draft: Draft, earlier: list[Draft], text: str) -> bool:
    """ "Additional crowns need approval" waives the cap before it, and asks none of the first."""
    names, required = draft.get("service"), draft.get("requires")
    if not required or required != draft.get(*ANCHORS) or draft.get(*SCOPES):
        return False
    is_extra = any(_EXTRA_BEFORE.search(text, 0, name.start) for name in names)
    is_extra = is_extra or bool(OPENS_WITH_MORE.match(text, draft.clause.segment.start))
    caps = [d for d in earlier if d.get(*CAPS) and d.values("service") & draft.values("service")]
    if is_extra and not caps:
        draft.withhold("It requires something only beyond a limit that the passage does not state.")
    for cap in caps if is_extra else ():
        cap.facts += [replace(fact, condition="unless") for fact in required]
        if "utilization_review" in cap.values("unless") and cap.get("max_units"):
            earlier.append(_review_beyond(cap))
    return is_extra and bool(caps)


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


def _take_the_other_ages(draft: Draft, earlier: list[Draft], text: str) -> None:
    """ "Older members" are past the age of the statement before, and "younger" ones below it."""
    sides = ((_PAST_THAT_AGE, *AGES, 1), (_BELOW_THAT_AGE, *AGES[::-1], -1))
    for wording, bound, other_bound, step in sides:
        words = wording.search(text, draft.clause.start, draft.clause.end)
        ages = [age.value for other in earlier for age in other.get(other_bound) if age.value]
        is_stated = any(_own(age, draft) and _has_a_number(age, text) for age in draft.get(bound))
        if words and ages and draft.is_anchored and not is_stated:
            said = Fact(bound, ages[-1] + step, *words.span())
            others = [fact for fact in draft.get(*OF_MEMBERS) if overlap(fact, said)]
            draft.facts = [f for f in draft.facts if f.condition not in AGES and f not in others]
            draft.facts.append(said)


def _has_a_number(age: Fact, text: str) -> bool:
    return read_number(text[age.start : age.end]) is not None


def _require_approval(draft: Draft, text: str) -> None:
    """What is "not paid without approval" is paid with it."""
    sentence = draft.clause.segment
    said = REFUSED_WITHOUT_APPROVAL.search(text, sentence.start, sentence.end)
    cues = draft.get("type")
    if said and draft.type == "non_coverage" and within(cues, sentence.start, sentence.end):
        lacking = within(draft.get("risk_category", "unless"), *said.span())
        draft.facts = [f for f in draft.facts if f.condition != "type" and f not in lacking]
        draft.facts.append(Fact("requires", "prior_authorization", *said.span()))


def _allow_more_with_approval(draft: Draft, text: str) -> None:
    """ "Twelve a year without approval" does not refuse a thirteenth that has one."""
    for lifted in draft.get("does_not_require"):
        said = _WITHOUT.search(text, draft.clause.start, lifted.end)
        if said and within(draft.get(*CAPS), draft.clause.start, said.start()):
            draft.facts[draft.facts.index(lifted)] = replace(lifted, condition="unless")


def _complete(draft: Draft, earlier: list[Draft], text: str) -> None:
    _require_approval(draft, text)
    _allow_more_with_approval(draft, text)
    _take_members_spoken_of(draft, earlier, text)
    _take_year_spoken_of(draft, earlier, text)
    _take_the_other_ages(draft, earlier, text)
    _add_extra_allowance(draft, earlier, text)
    settle_counting(draft, text)


def _prefer_stated_ages(draft: Draft, text: str) -> None:
    """ "Children under 6" ends at 5, and "children and adults" at no age."""
    draft.facts = [f for f in draft.facts if f.condition not in AGES or not _is_for_all(f, text)]
    draft.facts = [f for f in draft.facts if f.condition not in AGES or not _names_a_code(f, text)]
    _drop_the_contrasted_group(draft, text)
    ages = draft.get(*AGES)
    implied = [fact for fact in ages if not _has_a_number(fact, text)]
    if len(implied) < len(ages) or len({fact.condition for fact in implied}) > 1:
        stated = {fact.condition for fact in ages if fact not in implied}
        spare = [f for f in implied if f.condition in stated or not stated or _own(f, draft)]
        draft.facts = [fact for fact in draft.facts if fact not in spare]


def _drop_the_contrasted_group(draft: Draft, text: str) -> None:
    """ "Not for adults, although children have it" is for adults, and not for all."""
    groups = sorted(draft.get(*AGES), key=lambda age: age.start)
    if len({group.condition for group in groups if not _has_a_number(group, text)}) < len(AGES):
        return
    if contrast := _CONTRAST.search(text, groups[0].end, groups[-1].start):
        is_after = draft.get(*ANCHORS) == within(draft.get(*ANCHORS), contrast.end(), len(text))
        others = [group for group in groups if (group.start < contrast.start()) == is_after]
        draft.facts = [fact for fact in draft.facts if fact not in others]


def _names_a_code(age: Fact, text: str) -> bool:
    """The "adult" of "D1110 Prophylaxis - adult" is any age at which the code is billed."""
    return text[age.start : age.end].isalpha() and bool(_A_CODES_NAME.search(text, 0, age.start))


def _is_for_all(age: Fact, text: str) -> bool:
    near = _ALL_AGES.finditer(text, max(age.start - _NEAR_WORDS, 0), age.end + _NEAR_WORDS)
    return any(both.start() <= age.start < both.end() for both in near)


def _own(fact: Fact, draft: Draft) -> bool:
    return draft.clause.start <= fact.start < draft.clause.end


def _is_exception_alone(draft: Draft) -> bool:
    return not draft.is_anchored and any(_own(fact, draft) for fact in draft.get(*WAIVERS))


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
    named = {fact.value for fact in exception.get("service") if _own(fact, exception)}
    for draft in [d for d in limits if d.values(d.subject) & named] or limits:
        draft.facts += [
            fact
            for fact in exception.get(*WAIVERS)
            if fact not in draft.facts and _own(fact, exception)
        ]
        if "utilization_review" in exception.values("unless") and draft.get("max_units"):
            earlier.append(_review_beyond(draft))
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


def _review_beyond(cap: Draft) -> Draft:
    """Review is not only what may waive a cap: it is required of all that goes beyond it."""
    renamed = {"max_units": "min_units", "unless": "requires"}
    facts = [replace(f, condition=renamed.get(f.condition, f.condition)) for f in cap.facts]
    return replace(cap, facts=facts, sources=list(cap.sources))


def _add_extra_allowance(draft: Draft, earlier: list[Draft], text: str) -> None:
    """An allowance in addition to another becomes their total."""
    caps = draft.get(*CAPS)
    totals = [cap for cap in caps if _TOTAL.search(text, 0, cap.start)]
    if totals and len(caps) > len(totals) and len(draft.values("period")) < 2:
        draft.facts = [fact for fact in draft.facts if fact not in caps or fact in totals]
    if totals or len(caps) != 1 or caps[0].value is None:
        return
    (cap,) = caps
    if _ORDINAL.fullmatch(text, cap.start, cap.end):
        return  # "A third" is the total already.
    stated = _ON_TOP_OF.search(text, draft.clause.start, draft.clause.end)
    is_extra = _EXTRA_AFTER.match(text, cap.end) or _EXTRA_BEFORE.search(text, 0, cap.start)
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
        draft.withhold("It adds to an allowance that the passage does not state.")
    elif draft.get(*SCOPES, "requires"):
        draft.facts[draft.facts.index(cap)] = replace(cap, value=cap.value + base)
        draft.facts += [] if draft.get("period") else [f for f in bases if f.condition == "period"]
    else:
        problem = "It allows more in circumstances that were not understood."
        for other in (draft, *earlier):
            if other.values("service") == draft.values("service"):
                other.withhold(problem)
