"""Which classes of service use up a dental plan's yearly maximum."""

import re
from dataclasses import replace

from ....kg.passage import Passage
from ..linking.in_context import ContextLinker
from ..linking.linker import Linker
from ..wording import pattern
from .draft import Draft
from .facts import Fact, within
from .whole_plan import (
    YEARS,
    as_excluded,
    braces,
    checkups,
    is_on_whole_plan,
    services_in,
    whole_plan,
)

# Preventive, basic and major care. The fourth class is orthodontics.
THREE_CLASSES = pattern(
    r"\b(?:class(?:es)?|types?|groups|categories)\s"
    r"(?:(?:I, II|A, B|1, 2),? (?:and|&)|(?:I|A|1) to)\s"
    r"(?:III|C|3)\b(?: expenses)?"
)
_NUMERAL = r"(?-i:[IVX]+|[A-D1-4])\b"
_CLASS = r"(?:class(?:es)?|types?)"
_CLASS_NAME = r"(?:preventive|diagnostic|basic|major|orthodontic)"
_AND = r"(?:,|,? and|\s&)"
SOME_CLASSES = pattern(
    rf"""\b{_CLASS} {_NUMERAL}(?:{_AND} (?:{_CLASS}\s)?{_NUMERAL})+
    |\b{_CLASS_NAME}(?:{_AND} {_CLASS_NAME})+(?= services| care)"""
)
_USUAL_CLASSES = {
    "preventive dental services": {"i", "a", "1", "preventive", "diagnostic"},
    "orthodontics": {"iv", "d", "4", "orthodontic"},
}
_THE_REST = pattern(r"(?:covered\s)?comprehensive (?:dental\s)?(?:services|care|benefits)")
_THE_FIRST_CLASS = pattern(r"(?:class|type) (?-i:[IA1])(?: services)?")
_SENTENCE = re.compile(r"[^.\n]+")
_A_SUM_FOR_LIFE = pattern(r"^(?=.*\$)(?=.*\blifetime\b).*\b(?:max|up to|total|limit)")


def widen_to_whole_plan(draft: Draft, text: str, linker: Linker) -> None:
    """Three classes that the document does not list are all but orthodontics.

    "Comprehensive services" are those less the check-ups, which are the first class.
    """
    names = draft.get("service")
    for phrase in draft.get("excluded_service") if draft.get("max_amount") else ():
        if not phrase.linked and _THE_FIRST_CLASS.fullmatch(phrase.value):
            kinds = checkups(linker)
            draft.facts.remove(phrase)
            draft.facts += [replace(phrase, value=i, linked=True) for i in kinds] or [phrase]
    if not (names and draft.get("max_amount") and whole_plan(linker)):
        return
    for wording, left_out in ((THREE_CLASSES, ()), (_THE_REST, checkups(linker))):
        said = wording.search(text, draft.clause.start, draft.clause.end)
        if said and not any(n.linked for n in names) and names == within(names, *said.span()):
            others = (*braces(linker), *left_out)
            draft.drop("service")
            draft.facts += [Fact("service", i, *said.span()) for i in whole_plan(linker)]
            draft.facts += as_excluded(others, *said.span())


def leave_out_own_maximums(
    drafts: list[Draft], passage: Passage, text: str, linker: ContextLinker
) -> None:
    """A service with a lifetime maximum of its own does not use up the yearly one."""
    for draft in (draft for draft in drafts if draft.get("max_amount") and not draft.problem):
        is_yearly = any(period and period[1] in YEARS for period in draft.values("period"))
        if not is_yearly or not is_on_whole_plan(draft, linker):
            continue
        lexicon = linker.linker.lexicon("service")
        start = max(0, *(text.rfind(mark, 0, draft.clause.start) for mark in (". ", "\n")))
        is_a_row = draft.clause.segment.cell is not None
        end = len(passage.context) + len(passage.text) if is_a_row else draft.clause.end
        leave_out_other_classes(draft, start, end, text, linker)
        # What a plan calls preventive takes in its exams and x-rays.
        draft.facts += [
            replace(fact, value=wider)
            for fact in draft.get("excluded_service")
            if fact.value in lexicon.find("preventive dental services", exact=True)
            for wider in lexicon.find("diagnostic dental services", exact=True)
        ]
        for sentence in _SENTENCE.finditer(text, len(passage.context)):
            if not _A_SUM_FOR_LIFE.search(sentence[0]):
                continue
            # One that names no service is that for orthodontics.
            own = services_in(text, *sentence.span(), linker) or as_excluded(
                braces(linker.linker), *sentence.span()
            )
            draft.facts += [f for f in own if f.value not in draft.values("excluded_service")]


def leave_out_other_classes(
    draft: Draft, start: int, end: int, text: str, linker: ContextLinker
) -> bool:
    """A maximum on "Class II and III" is not on preventive care, nor on orthodontics."""
    classes = SOME_CLASSES.search(text, start, end)
    if not classes:
        return False
    draft.facts = [f for f in draft.facts if f.linked or not within([f], *classes.span())]
    named = set(re.findall(r"\w+", classes[0].lower()))
    for name, ways in _USUAL_CLASSES.items():
        term_ids = linker.linker.lexicon("service").find(name, exact=True)
        left_out = set(term_ids) - draft.values("excluded_service") if not named & ways else ()
        draft.facts += as_excluded(sorted(left_out), *classes.span())
    return True
