"""Tells an approval that is always required from one that only lifts a cap."""

from dataclasses import replace

from ..patterns.requirements import AUTHORIZATION, REFUSED_WITHOUT_APPROVAL
from ..values.numbers import ORDINAL, read_number
from ..wording import pattern
from .draft import Draft
from .facts import ANCHORS, CAPS, SCOPES, Fact, within

EXTRA_BEFORE = pattern(r"\b(?:additional|extra|another|further)\s$")
OPENS_WITH_MORE = pattern(
    r"""(?:an?\s|any\s)?(?:additional|extra|further|earlier|larger|greater|more frequent
    |(?:second|third|fourth)(?! (?:and\s\w+\s)?(?:molar|premolar|opinion|party)))\b"""
)
A_LATER_ONE = pattern(rf"(?:an?\s)?{ORDINAL}")
_APPROVAL = pattern(AUTHORIZATION)
_WITHOUT_IT = pattern(r"[^.;\n]*\bwithout (?:it|one)\b")
_WITHOUT = pattern(r"\bwithout (?:[\w-]+\s){0,2}[\w-]+$")


def require_approval(draft: Draft, text: str) -> None:
    """What is "not paid without approval" is paid with it."""
    sentence = draft.clause.segment
    cues = draft.get("type")
    places = (s for s in (sentence, *sentence.parents) if within(cues, s.start, s.end))
    found = (REFUSED_WITHOUT_APPROVAL.search(text, place.start, place.end) for place in places)
    said = next(filter(None, found), None)
    for cue in (cue for cue in cues if not said and _APPROVAL.search(text, 0, cue.start)):
        said = _WITHOUT_IT.match(text, cue.start)
    if said and draft.type == "non_coverage":
        lacking = within(draft.get("risk_category", "unless"), *said.span())
        draft.facts = [f for f in draft.facts if f.condition != "type" and f not in lacking]
        draft.facts.append(Fact("requires", "prior_authorization", *said.span()))


def allow_more_with_approval(draft: Draft, text: str) -> None:
    """ "Twelve a year without approval" does not refuse a thirteenth that has one."""
    for lifted in draft.get("does_not_require"):
        said = _WITHOUT.search(text, draft.clause.start, lifted.end)
        if said and within(draft.get(*CAPS), draft.clause.start, said.start()):
            draft.facts[draft.facts.index(lifted)] = replace(lifted, condition="unless")


def is_for_what_passes_a_cap(draft: Draft, earlier: list[Draft], text: str) -> bool:
    """ "Additional crowns need approval" waives the cap before it, and asks none of the first."""
    names, required = draft.get("service"), draft.get("requires")
    if not required or required != draft.get(*ANCHORS) or draft.get(*SCOPES):
        return False
    is_extra = any(EXTRA_BEFORE.search(text, 0, name.start) for name in names)
    is_extra = is_extra or bool(OPENS_WITH_MORE.match(text, draft.clause.segment.start))
    caps = [d for d in earlier if d.get(*CAPS) and d.values("service") & draft.values("service")]
    if is_extra and not caps:
        draft.withhold("It requires something only beyond a limit that the passage does not state.")
    for cap in caps if is_extra else ():
        cap.facts += [replace(fact, condition="unless") for fact in required]
    return is_extra and bool(caps)


def is_for_a_later_one(draft: Draft, earlier: list[Draft], text: str) -> bool:
    """ "A third needs approval" waives a cap of two, or else asks approval only beyond two."""
    later = [cap for cap in draft.get("max_units") if A_LATER_ONE.match(text, cap.start, cap.end)]
    needed = [fact for fact in draft.get("requires", "unless") if draft.is_own(fact)]
    if len(later) != 1 or not needed or draft.get(*SCOPES):
        return False
    free = (read_number(text[later[0].start : later[0].end]) or 0) - 1
    if free < 1:
        return False
    caps = [
        cap
        for cap in earlier[-1:]
        if cap.values("max_units") == {free} and draft.values("period") <= cap.values("period")
    ]
    for cap in caps:
        cap.facts += [replace(fact, condition="unless") for fact in needed]
    if not caps and draft.get("requires"):
        draft.facts[draft.facts.index(later[0])] = replace(
            later[0], condition="min_units", value=free
        )
    return bool(caps)


def with_reviews_beyond_caps(drafts: list[Draft]) -> list[Draft]:
    """Review is not only what may waive a cap: it is required of all that goes beyond it."""
    renamed = {"max_units": "min_units", "unless": "requires"}
    found = []
    for cap in drafts:
        found.append(cap)
        if "utilization_review" in cap.values("unless") and cap.get("max_units"):
            facts = [replace(f, condition=renamed.get(f.condition, f.condition)) for f in cap.facts]
            found.append(replace(cap, facts=facts, sources=list(cap.sources)))
    return found
