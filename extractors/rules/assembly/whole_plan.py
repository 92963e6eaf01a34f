"""Statements on a whole dental plan, above all its yearly maximum, which names no service."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....kg.passage import Passage
from ..linking.in_context import ContextLinker
from ..linking.linker import Linker
from ..linking.words import stems
from ..mention import Mention
from ..segments import Segment
from ..values.ages import find_ages
from ..values.numbers import MONEY
from ..values.periods import PERIOD
from ..wording import blank, pattern
from .clauses import Clause
from .draft import Draft
from .facts import Fact, having, read_facts, within
from .vocabulary import is_filler

_WHOLE_PLAN = "all dental services"
_BRACES = "orthodontics"
_CHECKUPS = ("preventive dental services", "diagnostic dental services")
_BOUND = pattern(r"\b(?:max(?:imum)?|up to|exceed|limit(?:ed)?|the most|more than)\b")
_OF_THE_PLAN = pattern(r"\b(?:max|plan|fund|we\b|benefit|payment|reimburs)")
_MONEY = pattern(MONEY)
_LEFT_OUT = pattern(
    r"""\b(?:except(?: for)?|excluding|excludes|other than) (?P<it>[^.;()|$]*\w)
    |(?<=\()(?P<before>[\w\s]+) (?:excluded|not included)"""
)
_A_YEAR = pattern(
    rf"{PERIOD.pattern}|\b(?:calendar|plan|benefit|policy|contract)[\s-](?:year|period)"
)
_EVERY_SERVICE = pattern(r"\bpreventive and comprehensive\b|\ball classes\b")
# Preventive, basic and major care. The fourth class is orthodontics.
_THREE_CLASSES = pattern(
    r"\b(?:class(?:es)?|types?|groups|categories)\s"
    r"(?:(?:I, II|A, B|1, 2),? (?:and|&)|(?:I|A|1) to)\s"
    r"(?:III|C|3)\b(?: expenses)?"
)
_NUMERAL = r"(?-i:[IVX]+|[A-D1-4])\b"
_CLASS = r"(?:class(?:es)?|types?)"
_CLASS_NAME = r"(?:preventive|diagnostic|basic|major|orthodontic)"
_AND = r"(?:,|,? and|\s&)"
_SOME_CLASSES = pattern(
    rf"""\b{_CLASS} {_NUMERAL}(?:{_AND} (?:{_CLASS}\s)?{_NUMERAL})+
    |\b{_CLASS_NAME}(?:{_AND} {_CLASS_NAME})+(?= services| care)"""
)
_USUAL_CLASSES = {
    "preventive dental services": {"i", "a", "1", "preventive", "diagnostic"},
    "orthodontics": {"iv", "d", "4", "orthodontic"},
}
_FRAME = frozenset(
    stems(
        """year max overall ll network non-network one everything expense incurred fund according
        fee schedule"""
    )
)
_FOR_SOME = pattern(r"\b(?:adult|child|pediatric|waiver)|out-of-pocket|deductible|rollover")
_BESIDE_DEDUCTIBLES = pattern(
    r"(?<=maximums\s)(?:and|&) deductibles?|deductibles? (?:and|&)(?= max)"
)
_A_DEDUCTIBLE = pattern(r"^(?:annual\s)?deductibles?(?::|\s*$)")
_THE_REST = pattern(r"(?:covered\s)?comprehensive (?:dental\s)?(?:services|care|benefits)")
_COLUMN_FOR_BRACES = pattern(r"orthodonti")
_OF_BENEFITS = pattern(r"\bbenefit maximum|\bmaximum benefit")
_COSTLY = pattern(r"\b(?:II|B|2|basic)\b.*\b(?:III|C|3|major)\b")
_ADULTS = pattern(r"\badults?\b")
_OF_CHILDREN = pattern(r"\bchild")
_FOR_EACH_CHILD = pattern(r"\b(?:per|each) child")
_THE_FIRST_CLASS = pattern(r"(?:class|type) (?-i:[IA1])(?: services)?")
_YOU_PAY = pattern(r"you pay")
_THE_PLAN_PAYS = pattern(r"\b(?:plan|fund|we) (?:will\s)?pays?\b")
_FOR_ALL = pattern(r"\b(?:for|on) all (?:covered\s|dental\s){0,2}services")
_YEARS = ("year", "calendar_year", "plan_year")
_SENTENCE = re.compile(r"[^.\n]+")
_A_SUM_FOR_LIFE = pattern(r"^(?=.*\$)(?=.*\blifetime\b).*\b(?:max|up to|total|limit)")
_WORD_START = re.compile(r"\b\w")


def plan_maximums(segments: list[Segment], text: str, linker: ContextLinker) -> Iterator[Draft]:
    """Only statements that say nothing else. Of several networks' amounts, the highest is taken."""
    own = [segment for segment in segments if segment.own]
    row = [segment for segment in own if segment.cell is not None]
    for_braces = [cell for cell in row if _COLUMN_FOR_BRACES.match(cell.column)]
    row = [cell for cell in row if cell not in for_braces]
    statements = [row] if row else [[segment] for segment in own if segment.kind != "lead_in"]
    for parts in statements if linker.in_dental_document else ():
        start, end = parts[0].start, parts[-1].end
        bound = _BOUND.search(text, start, end)
        if not bound or not _OF_THE_PLAN.search(text, start, end) or "$" not in text[start:end]:
            continue
        is_said = _FOR_ALL.search(text, bound.end(), end) and not _is_of_some(text[start:end])
        facts = _stated(bound.start() if is_said and not row else start, end, text, linker)
        if facts and not _is_for_some(parts[0], bool(having(facts, "min_age")), linker):
            whole = [
                Fact("service", term_id, *bound.span(), name=_WHOLE_PLAN, label=_WHOLE_PLAN)
                for term_id in whole_plan(linker.linker)
            ]
            titles = [cell.header for cell in for_braces[:1] if cell.header]
            facts += [
                Fact("excluded_service", i, t.start, t.end)
                for t in titles
                for i in braces(linker.linker)
            ]
            main = next(part for part in reversed(parts) if part.start <= facts[0].start)
            clause = Clause(main, main.start, main.end, facts)
            yield from [Draft(clause, facts + whole, is_beyond_the_model=True)] if whole else []


def whole_plan(linker: Linker) -> tuple[str, ...]:
    return linker.lexicon("service").find(_WHOLE_PLAN, exact=True)


def checkups(linker: Linker) -> list[str]:
    return [term_id for name in _CHECKUPS for term_id in linker.lexicon("service").find(name)]


def braces(linker: Linker) -> tuple[str, ...]:
    return linker.lexicon("service").find(_BRACES)


def _stated(start: int, end: int, text: str, linker: ContextLinker) -> list[Fact]:
    """The amount, the year and what is left out; nothing if any other word has a meaning."""
    amounts = [found.span() for found in _MONEY.finditer(text, start, end)]
    years = [found.span() for found in _A_YEAR.finditer(text, start, end)]
    left_out = list(_LEFT_OUT.finditer(text, start, end))
    classes = [found.span() for found in _THREE_CLASSES.finditer(text, start, end)]
    # Which classes these leave out is settled with the notes.
    costly = [m.span() for m in _SOME_CLASSES.finditer(text, start, end) if _COSTLY.search(m[0])]
    adults = [found.span() for found in _ADULTS.finditer(text, start, end)][:1]
    read = [*amounts, *years, *classes, *costly, *(found.span() for found in left_out)]
    rest = blank(text, read)[start:end]
    if _OF_CHILDREN.search(rest) and not (adults or _FOR_EACH_CHILD.search(rest)):
        return []
    adults = [] if _OF_CHILDREN.search(rest) else adults
    if not all(is_filler(word) or word in _FRAME for word in stems(_EVERY_SERVICE.sub("", rest))):
        return []
    caps = read_facts([Mention("max_amount", *place) for place in amounts], text, linker)
    periods = read_facts([Mention("period", *place) for place in years], text, linker)
    is_yearly = periods and all(
        p.value and p.value[0] == 1 and p.value[1] in _YEARS for p in periods
    )
    if not caps or not is_yearly:
        return []
    # A maximum starts afresh each plan year, so "annual" does not roll.
    period = max(periods, key=lambda fact: fact.value[1] != "year")
    period = replace(period, value=(1, "plan_year")) if period.value[1] == "year" else period
    excluded = [
        Mention("excluded_service", *f.span("it" if f["it"] else "before")) for f in left_out
    ]
    apart = [Fact("excluded_service", i, *at) for at in classes for i in braces(linker.linker)]
    highest = max(caps, key=lambda cap: cap.value or 0)
    mentions = [*excluded, *(Mention("min_age", *place) for place in adults)]
    return [highest, period, *apart, *read_facts(mentions, text, linker)]


def _is_for_some(statement: Segment, is_for_adults: bool, linker: ContextLinker) -> bool:
    """Whether what stands above it names a service or some of the members."""
    above = [parent for parent in statement.parents if parent.kind != "column"][-1:]
    titles = [p.text for p in statement.parents if not (p.own and " no " in p.text)]
    titles = [_BESIDE_DEDUCTIBLES.sub("", title) for title in titles]
    titles = [_ADULTS.sub("", title) if is_for_adults else title for title in titles]
    if _THE_PLAN_PAYS.search(statement.text) or _OF_BENEFITS.search(statement.text):
        titles = [_A_DEDUCTIBLE.sub("", _YOU_PAY.sub("", title)) for title in titles]
    return any(_is_of_some(title) or any(find_ages(title)) for title in titles) or any(
        _services_in(parent.text, 0, len(parent.text), linker) for parent in above
    )


def _is_of_some(words: str) -> bool:
    return bool(_FOR_SOME.search(words) or _YOU_PAY.search(words))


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
    for wording, left_out in ((_THREE_CLASSES, (_BRACES,)), (_THE_REST, (_BRACES, *_CHECKUPS))):
        said = wording.search(text, draft.clause.start, draft.clause.end)
        if said and not any(n.linked for n in names) and names == within(names, *said.span()):
            others = [i for name in left_out for i in linker.lexicon("service").find(name)]
            draft.drop("service")
            draft.facts += [Fact("service", i, *said.span()) for i in whole_plan(linker)]
            draft.facts += [Fact("excluded_service", i, *said.span()) for i in others]


def leave_out_own_maximums(
    drafts: list[Draft], passage: Passage, text: str, linker: ContextLinker
) -> None:
    """A service with a lifetime maximum of its own does not use up the yearly one."""
    for draft in (draft for draft in drafts if draft.get("max_amount") and not draft.problem):
        is_yearly = any(period and period[1] in _YEARS for period in draft.values("period"))
        if not is_yearly or not is_on_whole_plan(draft, linker):
            continue
        lexicon = linker.linker.lexicon("service")
        start = max(0, *(text.rfind(mark, 0, draft.clause.start) for mark in (". ", "\n")))
        leave_out_other_classes(draft, start, draft.clause.end, text, linker)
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
            own = _services_in(text, *sentence.span(), linker) or [
                Fact("excluded_service", i, *sentence.span()) for i in braces(linker.linker)
            ]
            draft.facts += [f for f in own if f.value not in draft.values("excluded_service")]


def is_on_whole_plan(draft: Draft, linker: ContextLinker) -> bool:
    linked = {name.value for name in draft.get("service") if name.linked}
    return bool(linked) and linked == set(whole_plan(linker.linker))


def leave_out_other_classes(
    draft: Draft, start: int, end: int, text: str, linker: ContextLinker
) -> bool:
    """A maximum on "Class II and III" is not on preventive care, nor on orthodontics."""
    classes = _SOME_CLASSES.search(text, start, end)
    if not classes:
        return False
    draft.facts = [f for f in draft.facts if f.linked or not within([f], *classes.span())]
    named = set(re.findall(r"\w+", classes[0].lower()))
    for name, ways in _USUAL_CLASSES.items():
        term_ids = linker.linker.lexicon("service").find(name, exact=True)
        left_out = set(term_ids) - draft.values("excluded_service") if not named & ways else ()
        draft.facts += [Fact("excluded_service", i, *classes.span()) for i in sorted(left_out)]
    return True


def _services_in(text: str, start: int, end: int, linker: ContextLinker) -> list[Fact]:
    """The known services that the words name, short of the whole plan, as excluded ones."""
    lexicon = linker.linker.lexicon("service")
    starts = [word.start() for word in _WORD_START.finditer(text, start, end)]
    names = [Mention("excluded_service", at, lexicon.longest_name(text, at)) for at in starts]
    facts = [f for name in names if name.end > name.start for f in read_facts([name], text, linker)]
    return list(
        {
            f.value: f for f in facts if f.linked and f.value not in whole_plan(linker.linker)
        }.values()
    )
