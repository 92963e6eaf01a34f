"""The teeth that a policy names for sealants are the only ones on which it pays for them."""

from collections import defaultdict
from collections.abc import Sequence

from ...kg.passage import Passage
from .assembly.draft import Draft
from .assembly.facts import AGES, KINDS_OF_MEMBER, SCOPES, Fact
from .reading import Reading
from .wording import pattern

_SEALANTS = pattern(r"\bseal")
_MAY_ALLOW_MORE = pattern(
    r"""\b(?:also|additional|other|premolars?|bicuspids?|primary|except\w*|unless|authoriz\w+
    |approv\w+|necess\w+|risk)\b"""
)
_OF_COSTS = pattern(r"deductible|\$\d")
_SENTENCE = pattern(r"[^.]+")


def confine_sealants(readings: Sequence[Reading], passages: Sequence[Passage]) -> None:
    """ "Once per tooth for molars" would else let a sealant on any other tooth pass in silence."""
    by_document: dict[str, list[Reading]] = defaultdict(list)
    read = {reading.passage.id: reading for reading in readings}
    for passage in passages:
        if _SEALANTS.search(passage.full_text):
            by_document[passage.document].append(read.get(passage.id, Reading(passage)))
    for together in by_document.values():
        said = [d for r in together for d in (*r.drafts, *r.grants) if _is_on_sealants(d)]
        caps = [draft for draft in said if _is_a_cap_on_some_teeth(draft)]
        others = [draft for draft in said if draft not in caps and not _is_a_description(draft)]
        has_other_scopes = any(draft.get(*SCOPES) for draft in others)
        if not has_other_scopes and not any(_may_allow_more(r, caps) for r in together):
            for cap in (cap for cap in caps if not cap.get("covered_only")):
                teeth = cap.get("body_part")[0]
                cap.facts.append(Fact("covered_only", True, teeth.start, teeth.end))


def _is_on_sealants(draft: Draft) -> bool:
    names = draft.get("service")
    return bool(names) and all(_SEALANTS.search(f"{n.name} {n.label}") for n in names)


def _is_a_description(draft: Draft) -> bool:
    """As in "Sealants - to guard back teeth | 80%"."""
    is_a_name = draft.clause.segment.cell == 0 and not draft.is_anchored
    return is_a_name and not draft.get(*AGES, "risk_category", "program")


def _is_a_cap_on_some_teeth(draft: Draft) -> bool:
    is_whole = not draft.problem and all(fact.linked for fact in draft.facts)
    is_for_all = not draft.get(*KINDS_OF_MEMBER, "unless", "requires")
    return bool(is_whole and is_for_all and draft.get("max_units") and draft.get("body_part"))


def _may_allow_more(reading: Reading, caps: list[Draft]) -> bool:
    """Whether a sentence on sealants has such words, apart from the teeth of the caps."""
    text = reading.passage.full_text
    teeth = [fact for cap in caps if cap in reading.drafts for fact in cap.get("body_part")]
    is_all_on_them = any(cap in reading.drafts for cap in caps)
    return any(
        not any(tooth.start <= word.start() < tooth.end for tooth in teeth)
        for sentence in _SENTENCE.finditer(text, len(reading.passage.context))
        if is_all_on_them or _SEALANTS.search(reading.passage.context + sentence[0])
        if not _OF_COSTS.search(sentence[0])
        for word in _MAY_ALLOW_MORE.finditer(text, *sentence.span())
    )
