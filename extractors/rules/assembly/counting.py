"""What a cap counts together and apart, where its words only imply it."""

from dataclasses import replace

from ....ontology.term import is_billable_code
from ..linking.codes import stated_codes
from ..linking.words import head
from ..values.parts import PAIRED_PART
from ..wording import overlap, pattern
from .draft import Draft
from .facts import Fact
from .vocabulary import FOR_EXAMPLE

_CLINICIAN = r"(?:physician|practitioner|therapist|dentist|surgeon)"
_APART = {
    "side": pattern(rf"\bipsilateral(?: \w+)?\b|\bsame {PAIRED_PART}\b"),
    "tooth": pattern(r"\bper (?:\w+\s){0,2}(?:pre)?molar\b|\bfor each [^.;]{0,60}molar\b"),
    "rendering_provider": pattern(rf"\ban? (?:\w+\s)?{_CLINICIAN}(?= may (?:report|bill))"),
    "provider": pattern(
        rf"""\b(?:an? single|the same) {_CLINICIAN}|\bby the {_CLINICIAN} (?:performing|who perf)
        |\b(?-i:The|An?) (?:{_CLINICIAN}|provider|office|practice) (?:who|that)
        \s(?:(?:originally\s)?\w+ed|made|did)\b(?! not)"""
    ),
    "code": pattern(
        r"\beach of these (?:codes|services|procedures)\b|(?<=,\s)each(?= (?:\d per|once|twice))"
        r"|\bof each(?= (?:in|per|every|a)\b)"
    ),
}
# An edit on units is set for each code.
_OF_EACH_CODE = pattern(r"\bMUEs?\b|\bunits? of service\b|(?-i:These) codes\b")
_ONE_OF_THEM = pattern(r"\b(?:any|one|either) (?:\w+\s){0,3}?(?:of|from) (?:these|this|the)\b")
_UNITS_ALONE = pattern(r"\s(?:units?|UOS)\b(?!(?:\sof service)?\s(?:per|for each))")
_ONE_TIME = pattern(r"(?:one[-\s]time|once) only(?=[).;,])|one baseline\b")
_ON_ONE_LINE = pattern(r"\b(?:reported|billed)(?= (?:with|as) (?:(?:only|(?:no\s)?more than)\s)?$)")
_POOLED = pattern(
    r"\b(?:combin\w+|total\w*|together|aggregate|shared?|between them|all|any of the)\b"
)
_ONE_KIND = pattern(r"\b(?:one|1) (?:such|of (?:these|any|either))\b")
_AND = pattern(r"\b(and)\s(?:\w+\s)?$")
_EXAMPLES = pattern(FOR_EXAMPLE)
_FILMS = pattern(r"\)?\s(?:bitewings|(?:bitewing\s)?(?:films|images))\b")
_REPLACEMENT = pattern(r"replace")
_BOTH_ARCHES = pattern(
    r"\b(?:upper|maxillary) (?:\w+\s){0,2}and (?:\w+\s){0,2}(?:lower|mandibular)\b"
)
_ONE_FOR_EACH_ARCH = pattern(r"\b(one|1) (?:upper|maxillary) and \1 (?:lower|mandibular)\b")
# Work on a quadrant or a tooth is billed as one unit for each.
_BILLED_SINGLY = pattern(r"quad(?:rant)?s?|teeth")
_BOTH_SIDES = pattern(r"\b(?:left and right|right and left)\b")


def settle_counting(draft: Draft, text: str) -> None:
    _replace_for_a_reason(draft, text)
    _keep_counts_apart(draft, text)
    _imply_period(draft, text)
    # "Films every six months" is one set of them, and not one film.
    is_a_set = any(is_implied(cap, draft) for cap in draft.get("max_units"))
    if is_a_set or all(map(_BILLED_SINGLY.fullmatch, draft.values("counted_item"))):
        draft.drop("counted_item")


def is_implied(cap: Fact, draft: Draft) -> bool:
    """Whether the cap has no words but those of its period."""
    return any(overlap(cap, period) for period in draft.get("period"))


def _keep_counts_apart(draft: Draft, text: str) -> None:
    """ "Exams and cleanings twice a year" allows two of each, not two in all."""
    if draft.values("per") & {"surface", "tooth"} == {"surface"}:
        # Else the same surfaces of two teeth would count together.
        draft.facts += [replace(f, value="tooth") for f in draft.get("per") if f.value == "surface"]
    for per, wording in _APART.items():
        found = wording.search(text, _start_of_case(draft, text), draft.clause.end)
        is_a_pair = per in ("side", "provider") and draft.type == "mutual_exclusion"
        is_said = any(known.endswith(per) for known in draft.values("per") if known)
        if found and (draft.get("max_units") or is_a_pair) and not is_said:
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
    examples = _EXAMPLES.search(text, start, last.start)
    joint = None if examples else _AND.search(text, start, last.start)
    is_pooled = _POOLED.search(sentence.text) or _ONE_KIND.search(text, start, draft.clause.end)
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


def without_sizes_of_sets(drafts: list[Draft], text: str) -> list[Draft]:
    """In "up to four films, twice a year", four are one set."""

    def is_a_size(draft: Draft) -> bool:
        is_of_films = any(_FILMS.match(text, count.end) for count in draft.get("max_units"))
        return is_of_films and any(
            other.clause.segment is draft.clause.segment
            and other.get("period") == draft.get("period")
            and any(cap.start > draft.get("max_units")[0].start for cap in other.get("max_units"))
            for other in drafts
        )

    return [draft for draft in drafts if not is_a_size(draft)]


def each_alone(draft: Draft, text: str) -> list[Draft]:
    """ "Crowns and onlays, one per tooth" is a cap on each. By code, a second kind would pass."""
    joints = [
        f for f in draft.get("per") if f.value == "code" and text[f.start : f.end].lower() == "and"
    ]
    names = draft.get("service")
    has_groups = not all(is_billable_code(name.value) for name in names)
    if not (joints and has_groups and "tooth" in draft.values("per")) or draft.problem:
        return [draft]
    shared = [fact for fact in draft.facts if fact not in (*joints, *names)]
    return [
        replace(draft, facts=shared + [name for name in names if name.start == start])
        for start in sorted({name.start for name in names})
    ]
