"""Everyday services that a statement names only as examples, or for one purpose."""

from dataclasses import replace

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..verbs import VERB
from ..wording import pattern
from .draft import Draft
from .facts import Fact, read_facts, within
from .vocabulary import FOR_EXAMPLE

_OPENING = pattern(rf",?\s\(?{FOR_EXAMPLE}[,:]?\s")
_LIST = pattern(rf"(?:(?!{VERB})[^.;:()\n|])+")
# These are given for many reasons, so as an example each is meant for one reason alone.
EVERYDAY = pattern(
    r"""(?:(?:the\s)?(?:initial\s)?placement of\s)?
    (?:(?:dental|oral|general|local|physical|speech|bone|fixed|partial|diagnostic|prescription
    |office|lab\w*|endodontic|root canal)\s)?
    (?:x-rays?|radiographs?|imag(?:es|ing)|exam\w*|evaluations?|visits?|consultations?|tests?
    |extractions?|crowns?|bridges?|pontics?|dentures?|partials|fillings?|restorations?|[io]nlays?
    |implants?|grafts?|root canals?|anesthesia|sedation|surgery|therapy|drugs?|medications?)"""
)
_ITS_PARTS = pattern(r"(?:any|all) (?:necessary|related|associated)\b|any\b")
_TO_REPLACE = pattern(r"\b(?:pay|payable|paid|cover\w*) to replace (?:an?\s|the\s)?$")
_AN_ADJECTIVE = pattern(r"[\w-]+(?:al|ic|ive)")
_ON_IMPLANTS = pattern(r"\b(?:by|on|over) implants$")
_A_NEW_ITEM = pattern(r";|, (?:and|or)\b")
_QUALIFIED = pattern(r"\w (?:of|for|to|on|in|that|which|whose|when|used|done)\s|^replacing")
_RELATED = pattern(r"\b(related|associated) (?:[\w-]+,? (?:(?:and|or)\s)?){1,4}$")
_A_CLASS = pattern(r"\b(?:major|basic|prosth\w+|restorative|class \w+)(?: \w+){0,2}$")


def spare_everyday_services(draft: Draft, text: str) -> None:
    """ "Fillings or appliances used for splinting" does not refuse all fillings."""
    sentence = draft.clause.segment
    names = within(draft.get("service"), sentence.start, sentence.end)
    everyday = [name for name in names if name.linked and _may_be_narrower(name, text)]
    if draft.type != "non_coverage" or not everyday:
        return
    is_replaced = any(_TO_REPLACE.search(text, sentence.start, name.start) for name in everyday)
    qualified = [name for name in names if _is_qualified(name)]
    if is_replaced and not draft.get("prior_service"):
        draft.withhold("It refuses to replace a service, and when was not read.")
    elif qualified:
        # Which of its neighbours a qualifier is for, the words do not show.
        first = min(name.start for name in (*everyday, *qualified))
        apart = [joint.end() for joint in _A_NEW_ITEM.finditer(text, sentence.start, first)]
        names = within(names, max(apart, default=0), sentence.end)
        start, end = min(name.start for name in names), max(name.end for name in names)
        whole = " ".join(text[start:end].split())
        draft.facts = [fact for fact in draft.facts if fact not in names]
        draft.facts.append(Fact("service", whole, start, end, linked=False, name=whole))


def spare_related_services(draft: Draft, text: str) -> None:
    """ "Implants and related surgery or restoration" refuses no filling."""
    for name in draft.get("service") if draft.type == "non_coverage" else ():
        related = _RELATED.search(text, draft.clause.start, name.start)
        if related and name.linked and EVERYDAY.fullmatch(name.name):
            phrase = f"{related[1]} {name.name}"
            draft.facts[draft.facts.index(name)] = replace(name, value=phrase, linked=False)


def _is_qualified(service: Fact) -> bool:
    return bool((_ON_IMPLANTS if service.linked else _QUALIFIED).search(service.name))


def _may_be_narrower(service: Fact, text: str) -> bool:
    """So may one that takes its noun from the next: "surgical or other care of the jaw"."""
    words = text[service.start : service.end]
    is_cut_short = _AN_ADJECTIVE.fullmatch(words) or service.name.startswith(f"{words} ")
    is_cut_short = bool(is_cut_short) and " " not in words
    # Plans do refuse all implants.
    return is_cut_short or bool(EVERYDAY.fullmatch(service.name) and "implant" not in service.name)


def _end_name_before_examples(draft: Draft, end: int, text: str) -> None:
    for name in draft.get("service") if draft.type == "non_coverage" else ():
        if (
            not name.linked
            and name.start < end < name.end
            and name.value == text[name.start : name.end]
        ):
            words = text[name.start : end]
            draft.facts[draft.facts.index(name)] = replace(name, value=words, name=words, end=end)


def settle_examples(draft: Draft, text: str, linker: ContextLinker) -> None:
    """ "Braces, including x-rays" is not about all x-rays. Those examples stay phrases."""
    sentence = draft.clause.segment
    opening = _OPENING.search(text, sentence.start, sentence.end)
    listed = _LIST.match(text, opening.end(), sentence.end) if opening else None
    if not opening or not listed:
        return
    _end_name_before_examples(draft, opening.start(), text)
    wider = within(draft.get(draft.subject), sentence.start, opening.start())
    is_unknown = any(not name.linked and name.end == opening.start() for name in wider)
    if is_unknown and draft.type == "non_coverage" and not within(draft.facts, *listed.span()):
        examples = read_facts([Mention("service", *listed.span())], text, linker)
        draft.facts += examples if all(example.linked for example in examples) else []
    if _A_CLASS.search(text, sentence.start, opening.start()):
        return
    kind = " ".join(
        text[min((n.start for n in wider), default=sentence.start) : opening.start()].split()
    )
    for example in within(draft.get(draft.subject), *listed.span()):
        above = linker.linker.terminology.ancestors("service", example.value)
        is_a_kind_of_it = any(name.value in above for name in wider)
        is_a_part = EVERYDAY.fullmatch(example.name) or _ITS_PARTS.match(listed[0])
        if example.linked and is_a_part and not is_a_kind_of_it:
            phrase = replace(example, value=f"{example.name} as part of {kind}", linked=False)
            draft.facts[draft.facts.index(example)] = phrase
