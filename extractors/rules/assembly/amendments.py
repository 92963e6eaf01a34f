"""Statements that change a neighbouring rule: exceptions, extra allowances, shared caps."""

import re
from dataclasses import replace

from ..linking.codes import stated_codes
from ..linking.words import head
from ..values.ages import PERSON
from ..values.numbers import NUMBER, ORDINAL, read_number
from ..values.parts import PAIRED_PART
from ..wording import pattern
from .draft import Draft
from .facts import AGES, ANCHORS, CAPS, OF_MEMBERS, SCOPES, WAIVERS, Fact, follows_more_than

_NEAR_SENTENCES = 4
_OF_THE_RULE = pattern(r"\b(?:this|these|limit|maximum|except|exempt|exclusion|count)")
_NEAR_WORDS = 30
_ALL_AGES = pattern(
    r"\b(?:child|children|pediatric) (?:and|or) adult|\badults? (?:and|or) (?:child|pediatric)"
)
_IS_GRANTED = pattern(
    r"\b(?:is|are|(?:may|will|shall|can)(?: also)? be) (?:covered|granted|approved|allowed|paid)\b"
)
_EXTRA_AFTER = pattern(r"\s(?:additional|extra|more|further)\b")
_EXTRA_BEFORE = pattern(r"\b(?:additional|extra|another|further)\s$")
_ON_TOP_OF = pattern(
    rf"\b(?:in addition to|on top of|beyond|besides) (?:the|their|your)?\s?(?:\w+\s)?({NUMBER})"
)
_ORDINAL = pattern(rf"(?:an?\s)?{ORDINAL}")
_TOTAL = pattern(r"\b(?:total|maximum) of\s$")
_IN_ALL = pattern(rf"\btotal of ({NUMBER})")
_APART = {
    "side": pattern(rf"\bipsilateral(?: \w+)?\b|\bsame {PAIRED_PART}\b"),
    "rendering_provider": pattern(
        r"\ban? (?:\w+\s)?(?:physician|practitioner|therapist|dentist)(?= may (?:report|bill))"
    ),
    "code": pattern(r"\beach of these (?:codes|services|procedures)\b"),
}
# An edit on units is set for each code.
_OF_EACH_CODE = pattern(r"\bMUEs?\b|\bunits? of service\b|(?-i:These) codes\b")
_ONE_OF_THEM = pattern(r"\b(?:any|one|either) (?:\w+\s){0,3}?(?:of|from) (?:these|this|the)\b")
_UNITS_ALONE = pattern(r"\s(?:units?|UOS)\b(?!(?:\sof service)?\s(?:per|for each))")
_ONE_TIME = pattern(r"(?:one[-\s]time|once) only(?=[).;,])")
_ON_ONE_LINE = pattern(r"\b(?:reported|billed)(?= (?:with|as) (?:(?:only|(?:no\s)?more than)\s)?$)")
_POOLED = pattern(r"\b(?:combin\w+|total\w*|together|aggregate|shared?|between them|all)\b")
_AND = pattern(r"\b(and)\s(?:\w+\s)?$")
_THESE_MEMBERS = pattern(rf"\b(?:these|such) {PERSON}\b")
_REPLACEMENT = pattern(r"replace")
_BOTH_ARCHES = pattern(
    r"\b(?:upper|maxillary) (?:\w+\s){0,2}and (?:\w+\s){0,2}(?:lower|mandibular)\b"
)
_ONE_FOR_EACH_ARCH = pattern(r"\b(one|1) (?:upper|maxillary) and \1 (?:lower|mandibular)\b")
_BOTH_SIDES = pattern(r"\b(?:left and right|right and left)\b")


def amend(drafts: list[Draft], text: str) -> list[Draft]:
    kept: list[Draft] = []
    for draft in drafts:
        _prefer_stated_ages(draft, text)
        if _is_exception_alone(draft) and _attach_exception(draft, kept):
            continue
        if _lifts_earlier_cap(draft, kept, text):
            continue
        _settle_counts(draft, kept, text)
        kept.append(draft)
    return kept


def amend_statements(drafts: list[Draft], text: str) -> list[Draft]:
    """As `amend`, for drafts that hold their exceptions already."""
    kept: list[Draft] = []
    for draft in drafts:
        _prefer_stated_ages(draft, text)
        if _is_for_what_passes_a_cap(draft, kept, text):
            continue
        _settle_counts(draft, kept, text)
        kept.append(draft)
        if "utilization_review" in draft.values("unless") and draft.get("max_units"):
            kept.append(_review_beyond(draft))
    return kept


def _is_for_what_passes_a_cap(draft: Draft, earlier: list[Draft], text: str) -> bool:
    """ "Any additional crowns need approval" waives the cap before it, and asks none of the first."""
    names, required = draft.get("service"), draft.get("requires")
    if not required or required != draft.get(*ANCHORS) or draft.get(*SCOPES):
        return False
    is_extra = any(_EXTRA_BEFORE.search(text, 0, name.start) for name in names)
    caps = [d for d in earlier if d.get(*CAPS) and d.values("service") & draft.values("service")]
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


def _settle_counts(draft: Draft, earlier: list[Draft], text: str) -> None:
    _take_members_spoken_of(draft, earlier, text)
    _add_extra_allowance(draft, earlier, text)
    _replace_for_a_reason(draft, text)
    _keep_counts_apart(draft, text)
    _imply_period(draft, text)


def _prefer_stated_ages(draft: Draft, text: str) -> None:
    """ "Children under 6" ends at 5, and "children and adults" at no age."""
    draft.facts = [f for f in draft.facts if f.condition not in AGES or not _is_for_all(f, text)]
    ages = draft.get(*AGES)
    implied = [fact for fact in ages if read_number(text[fact.start : fact.end]) is None]
    if len(implied) < len(ages) or len({fact.condition for fact in implied}) > 1:
        stated = {fact.condition for fact in ages if fact not in implied}
        spare = [f for f in implied if f.condition in stated or not stated or _own(f, draft)]
        draft.facts = [fact for fact in draft.facts if fact not in spare]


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


def _keep_counts_apart(draft: Draft, text: str) -> None:
    """ "Exams and cleanings twice a year" allows two of each, not two in all."""
    if draft.values("per") & {"surface", "tooth"} == {"surface"}:
        # Else the same surfaces of two teeth would count together.
        draft.facts += [replace(f, value="tooth") for f in draft.get("per") if f.value == "surface"]
    for per, wording in _APART.items():
        found = wording.search(text, _start_of_case(draft, text), draft.clause.end)
        counts = draft.get("max_units") or (per == "side" and draft.type == "mutual_exclusion")
        if found and counts and per not in draft.values("per"):
            draft.facts.append(Fact("per", per, *found.span()))
    services = sorted(draft.get("service"), key=lambda fact: fact.start)
    if not services or not draft.get("max_units"):
        return
    start, last = services[0].start, services[-1]
    sentence = draft.clause.segment
    each = _OF_EACH_CODE.search(text, sentence.start, sentence.end)
    is_shared = _ONE_OF_THEM.search(sentence.text) or _POOLED.search(sentence.text)
    if each and not is_shared and (len(services) > 1 or "-" in services[0].name):
        draft.facts.append(Fact("per", "code", *each.span()))
    for both, per in ((_BOTH_ARCHES, "arch"), (_BOTH_SIDES, "side")):
        if found := both.search(text, start, last.end):
            draft.facts.append(Fact("per", per, *found.span()))
    if found := _ONE_FOR_EACH_ARCH.search(text, sentence.start, sentence.end):
        draft.facts.append(Fact("per", "arch", *found.span()))
    nouns = {head(fact.name) for fact in services if fact.linked} or {
        head(fact.name) for fact in services
    }
    joint = _AND.search(text, start, last.start)
    is_pooled = _POOLED.search(draft.clause.segment.text)
    if joint and len(nouns) > 1 and not is_pooled and not any(map(_is_code, services)):
        draft.facts.append(Fact("per", "code", *joint.span(1)))


def _start_of_case(draft: Draft, text: str) -> int:
    """An example is of the case that the sentence before it states."""
    sentence = draft.clause.segment
    if not sentence.text.startswith("For example"):
        return draft.clause.start
    return max(text.rfind(mark, 0, sentence.start - len(". ")) for mark in (". ", "\n")) + 1


def _imply_period(draft: Draft, text: str) -> None:
    """ "Is billed with one unit" limits the line alone, and "one time only" is for life."""
    for cap in draft.get("max_units") if not draft.get("period", "per") else ():
        if ever := _ONE_TIME.match(text, cap.start):
            draft.facts.append(Fact("period", (1, "lifetime"), *ever.span()))
        billed = _ON_ONE_LINE.search(text, draft.clause.segment.start, cap.start)
        if billed and _UNITS_ALONE.match(text, cap.end):
            draft.facts.append(Fact("per", "line", *billed.span()))


def _is_code(service: Fact) -> bool:
    return bool(stated_codes("service", service.name))


def _replace_for_a_reason(draft: Draft, text: str) -> None:
    """A cap for one diagnosis would not count the first denture, which had another."""
    caps = draft.get("max_units")
    has_reason = any(fact.linked for fact in draft.get("diagnosis"))
    if has_reason and caps and _REPLACEMENT.match(text, caps[0].start) and draft.get("period"):
        draft.drop("max_units")
        draft.facts.append(Fact("type", "non_coverage", caps[0].start, caps[0].end))
        draft.facts += [replace(f, condition="prior_service") for f in draft.get("service")]
