"""Joins the exceptions in a passage's notes to its rules, or withholds the rules."""

from ....kg.passage import Passage
from ..linking.in_context import ContextLinker
from ..linking.words import EMPTY_WORDS, stems
from ..mention import Mention
from ..patterns.requirements import AUTHORIZATION, is_clinical
from ..wording import pattern
from .draft import Draft
from .facts import CAPS, SCOPES, WAIVERS, Fact, read_facts, within
from .reasons import makes_an_exception

_RELAXES = pattern(
    r"""\bnot (?:apply|count|subject)|\b(?:exempt|waive|exceeded|exception|notwithstanding)
    |(?<!not\s)\b(?:additional|extra|another|earlier|sooner|more (?:often|frequent))
    |\b(?:may|can|will|would|shall|do|is|are|we) (?:(?!not\b|never\b)\w+\s){0,2}(?:cover|pa[iy]|reimburs
    |allow|approv|authoriz|replac|report|bill|exceed|get|have|receive)"""
)
_EXEMPT = (
    pattern(
        r"""(?<![^\n\]*†‡])\s?(?P<it>\w[^.\n]*?) (?:(?:is|are) (?:exempt|not subject to)
        |do(?:es)? not count)"""
    ),
    pattern(r"\bnot apply to (?:the\s)?(?:treatment of\s|\w+ (?:with|who have)\s)?(?P<it>[^.\n]+)"),
)
_APPROVAL = pattern(rf"{AUTHORIZATION}|\b(?:may|can) (?:be\s)?(?:approv|authoriz)\w+|\bin advance")
_OF_CAPS = pattern(r"\b(?:limits?|maximums?|caps?|frequenc\w+)\b")


def heed_notes(drafts: list[Draft], passage: Passage, text: str, linker: ContextLinker) -> None:
    for start, end in passage.note_places:
        if not _RELAXES.search(text, start, end):
            continue
        own = [draft for draft in drafts if start <= draft.clause.start < end]
        for draft in _spoken_of([d for d in drafts if d not in own], text[start:end]):
            if within(draft.get(*WAIVERS), start, end) or any(_replaces(d, draft) for d in own):
                continue
            waivers = _waivers(start, end, text, linker)
            draft.facts += waivers
            if not waivers:
                draft.withhold(makes_an_exception(text[start:end]))


def _spoken_of(drafts: list[Draft], note: str) -> list[Draft]:
    """Of a passage's rules, those that the note names by their kind, service or number."""
    drafts = [draft for draft in drafts if not draft.get("does_not_require") or draft.get(*CAPS)]
    if _OF_CAPS.search(note):
        drafts = [draft for draft in drafts if draft.get(*CAPS)] or drafts
    said = set(stems(note)) - EMPTY_WORDS
    by_number = [d for d in drafts if said & {str(cap) for cap in d.values(*CAPS) - {1}}]
    by_name = [d for d in drafts if any(said & set(stems(f.name)) for f in d.get(d.subject))]
    return by_number or by_name or drafts


def _replaces(special: Draft, general: Draft) -> bool:
    """A cap for some members takes the place of the general one, for them alone."""
    conditions = {fact.condition for fact in special.get(*SCOPES) if fact.linked}
    is_for_some = conditions - {fact.condition for fact in general.facts}
    return bool(not special.problem and special.get(*CAPS) and general.get(*CAPS) and is_for_some)


def _waivers(start: int, end: int, text: str, linker: ContextLinker) -> list[Fact]:
    for exempt in filter(None, (wording.search(text, start, end) for wording in _EXEMPT)):
        for label in ("no_diagnosis", "excluded_service"):
            facts = read_facts([Mention(label, *exempt.span("it"))], text, linker)
            is_known = any if label == "excluded_service" else all
            if facts and is_known(fact.linked for fact in facts):
                return facts
    facts = []
    if approval := _APPROVAL.search(text, start, end):
        facts.append(Fact("unless", "prior_authorization", *approval.span()))
    if is_clinical(text[start:end].rstrip(":")):
        facts.append(Fact("unless", "medical_necessity", start, end))
    return facts
