"""Settles which services a draft is on: a finder may take too many names, or too few."""

from ..linking.codes import AND, SERVICE_CODES, stated_codes
from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..verbs import VERB
from ..wording import pattern
from .draft import Draft
from .facts import CAPS, SERVICE_ROLES, Fact, read_facts, within
from .vocabulary import FOR_EXAMPLE, says_what, sounds_like_a_service

_NO_NAME = pattern(r"replacements?|(?:one|1) (?:upper|lower)")
_THE_FOLLOWING = pattern(r"\bthe following\s(?:(?:[\w-]+,?\s){1,5}(?:and|or)\s|types of\s)?$")
_OPEN_END = pattern(r"[^.:\n]*:")
_AS_FOLLOWS = pattern(r",? (?:as follows|listed below):")
_BEFORE_ANOTHER_NUMBER = pattern(
    r"(?-i:[a-z], [A-Z]{2}|Box|Plan|Form|Group|Policy)(?: (?:No\.|number|code|#))?:?\s$"
)
_PAYS = pattern(r"\s(?:allows|covers|pays|reimburses|(?:will|does)(?: not)? (?:allow|cover|pay))\b")
_COMBINED_WITH = pattern(r"\b(?:combined|in combination|shared) with (?P<it>[^.;:()|]*\w)")
_INCLUDING = pattern(
    r",?\s\(?including (?P<it>[^.;:()|]*?\w)(?: (?:following|after) [^.;:()|]*)?\)?\W*$"
)
_COUNTS_TOO = pattern(
    rf"""[\s;,]*(?:and\s)?(?P<it>\w(?:(?!{VERB}|\b(?:counts?|contributes?|counted|both|all|also)\b)[^.;:|\n])*\w)
    (?:\s(?!not\b|never\b)[\w-]+){{0,10}}?
    \s(?:(?:count(?:s|\(s\))? (?:towards?|against)|contribute(?:s|\(s\))? to)
    \s(?:this|the same|that|these|the cleaning)
    |count(?:ed|s)? as)\b"""
)
_ANY_COMBINATION = pattern(
    r"\W*(?:in\s)?any combination of (?P<it>[^.;:|\n]*?[\w)])(?: counts? toward[^.]*)?(?:\.|$)"
)
_WITH_ANOTHER = pattern(r"[;,] w/\s?(?P<it>[a-z][a-z\s]*[a-z])(?= [•|]|\W*$)")
_OPENING_CODES = pattern(rf"(?:{SERVICE_CODES}(?:{AND}|\s))+(?:[-–—:]\s)?")
_AMONG_OTHERS = pattern(rf"{FOR_EXAMPLE}|\bother\b")
_AFTER_A_LABEL = pattern(r"(?:[\w/-]+\s){0,2}[\w/-]+: (?!all\b|any\b)(?P<it>\w[^.]*\w)")
_NEAR = 50


def names_a_service(draft: Draft, text: str) -> bool:
    """Also drops the unlinked phrases that cannot be services."""
    is_weak = not draft.get(*CAPS, "type") and "prior_authorization" not in draft.values("requires")
    # To the patterns, much that is no service "must be documented" or "is covered only" for some.
    is_in_doubt = is_weak and not draft.by_model and not any(f.linked for f in draft.get("service"))
    is_service = sounds_like_a_service if is_in_doubt else says_what
    draft.facts = [
        fact
        for fact in draft.facts
        if fact.condition not in SERVICE_ROLES
        or (
            (fact.linked or (is_service(fact.value) and not _names_the_plan(fact, draft, text)))
            and not _announces_a_list(fact, text)
            and not _is_another_number(fact, text)
        )
    ]
    if any(fact.linked for fact in draft.get(draft.subject)):
        draft.facts = [f for f in draft.facts if f.linked or not _NO_NAME.fullmatch(f.value)]
    return bool(draft.get(draft.subject))


def _is_another_number(name: Fact, text: str) -> bool:
    """A postal code or a plan's number may look like the code of a service."""
    before = _BEFORE_ANOTHER_NUMBER.search(text, max(name.start - _NEAR, 0), name.start)
    return bool(before and stated_codes("service", name.name))


def _announces_a_list(name: Fact, text: str) -> bool:
    """ "The following equipment:" is not all equipment."""
    before = text[max(name.start - _NEAR, 0) : name.start]
    is_announced = _THE_FOLLOWING.search(before) and _OPEN_END.match(text, name.end)
    return bool(is_announced or _AS_FOLLOWS.match(text, name.end))


def _names_the_plan(name: Fact, draft: Draft, text: str) -> bool:
    """An unknown name that pays, or that is taken from the document's title, is the insurer's."""
    sentence = draft.clause.segment
    titles = [above for above in sentence.parents if above.kind == "heading" and not above.own]
    if titles and name.end <= titles[0].end:
        is_spelled_out = name.value.lower() in sentence.text.lower()
        is_vague = len(titles) > 1 and not sounds_like_a_service(name.value)
        return not is_spelled_out and (sentence.cell is not None or is_vague)
    return (
        name.condition == "service" and name.value.istitle() and bool(_PAYS.match(text, name.end))
    )


def prefer_own_names(draft: Draft, linker: ContextLinker) -> None:
    """In "X-rays | Bitewings: two a year" and "X-rays, bitewings", the first is only the kind."""
    names, sentence = draft.get(draft.subject), draft.clause.segment
    own = [name for name in within(names, sentence.start, sentence.end) if name.linked]
    if len(own) == 2 and own[1].start - own[0].end == len(", "):
        own = own[1:]
    above = {i for n in own for i in linker.linker.terminology.ancestors("service", n.value)}
    kinds = [name for name in names if name.value in above - {n.value for n in own}]
    draft.facts = [f for f in draft.facts if f not in kinds or f.start > own[0].start]


def prefer_counted_name(draft: Draft, text: str, linker: ContextLinker) -> None:
    """ "Up to four cleanings" counts those, whatever the sentence before it names."""
    sentence, names = draft.clause.segment, draft.get("service")
    caps = within(draft.get("max_units"), sentence.start, sentence.end)
    if not caps or within(names, sentence.start, sentence.end) or sentence.cell is not None:
        return
    start = caps[0].end + len(" ")
    end = linker.linker.lexicon("service").longest_name(text, start)
    counted = read_facts([Mention("service", start, end)], text, linker) if end > start else []
    terms = linker.linker.terminology
    is_a_kind = any(terms.covers("service", c.value, n.value) for c in counted for n in names)
    if counted and all(name.linked for name in (*counted, *names)) and not is_a_kind:
        draft.drop("service")
        draft.facts += counted


def take_names_after_label(draft: Draft, text: str, linker: ContextLinker) -> None:
    """Among exclusions, "Diagnostic: cone beam imaging" refuses that, and not all diagnostics."""
    item = draft.clause.segment
    listed = _AFTER_A_LABEL.match(text, item.start, item.end)
    is_an_item = draft.type == "non_coverage" and not within(
        draft.get("type"), item.start, item.end
    )
    if listed and is_an_item and within(draft.get("service"), item.start, listed.start("it")):
        label = within(draft.facts, item.start, listed.start("it"))
        draft.facts = [fact for fact in draft.facts if fact not in label]
        if not draft.get("service"):
            draft.facts += read_facts([Mention("service", *listed.span("it"))], text, linker)


def drop_idle_exceptions(draft: Draft, text: str, linker: ContextLinker) -> None:
    """An unknown kind of a service that the rule is not on would only keep it from running."""
    lexicon, below = linker.linker.lexicon("service"), linker.linker.terminology.descendants
    names = draft.get(draft.subject)
    phrases = [fact for fact in draft.get("excluded_service") if not fact.linked]
    for phrase in phrases if all(name.linked for name in names) else ():
        kinds = lexicon.find(text[phrase.start : lexicon.longest_name(text, phrase.start)])
        judged = {i for name in names for i in below("service", name.value)}
        if kinds and not any(below("service", kind) & judged for kind in kinds):
            draft.facts.remove(phrase)


def read_shared_cap(draft: Draft, text: str, linker: ContextLinker) -> None:
    """ "Twice a year, combined with D0150" counts those too."""
    shared = _COMBINED_WITH.search(text, draft.clause.start, draft.clause.end)
    stated_until = max((f.end for f in draft.get(*CAPS, "period")), default=draft.clause.end)
    ends = (stated_until, draft.clause.end)
    shared = shared or _INCLUDING.match(text, stated_until, draft.clause.end)
    pooled = _ANY_COMBINATION.match(text, draft.clause.end)
    shared = shared or pooled
    shared = shared or next(filter(None, (_COUNTS_TOO.match(text, end) for end in ends)), None)
    shared = shared or _WITH_ANOTHER.match(text, stated_until)
    if shared and draft.get("max_units") and draft.get("service"):
        others = read_facts([Mention("service", *shared.span("it"))], text, linker)
        if all(other.linked for other in others):
            theirs = within(draft.facts, shared.start("it"), shared.end())
            theirs += [per for per in draft.get("per") if pooled and per.value == "code"]
            draft.facts = [f for f in draft.facts if f not in theirs]
            draft.facts += [other for other in others if other.value not in draft.values("service")]


def prefer_stated_codes(draft: Draft, text: str, linker: ContextLinker) -> None:
    """ "D2930 Steel crown, primary tooth" is that code, and not every steel crown."""
    sentence = draft.clause.segment
    names = within(draft.get(draft.subject), sentence.start, sentence.end)
    opening = _OPENING_CODES.match(text, sentence.start)
    if names and opening and opening.end() == min(name.start for name in names):
        names += read_facts([Mention(draft.subject, *opening.span())], text, linker)
    codes = [name for name in names if stated_codes("service", name.name)]
    if not codes or _AMONG_OTHERS.search(sentence.text):
        return
    above = linker.linker.terminology.ancestors
    groups = {i for code in codes for i in above("service", code.value)} - {c.value for c in codes}
    draft.facts = [f for f in draft.facts if f not in names or f.value not in groups]
    draft.facts += [code for code in codes if code not in draft.facts]
