"""Reads a dental plan's yearly maximum, which names no service."""

from collections.abc import Iterator
from dataclasses import replace

from ..linking.in_context import ContextLinker
from ..linking.words import stems
from ..mention import Mention
from ..segments import Segment
from ..values.ages import find_ages
from ..values.dates import DAY_OF_YEAR
from ..values.numbers import MONEY
from ..values.periods import PERIOD
from ..wording import blank, pattern
from .clauses import Clause
from .draft import Draft
from .facts import Fact, having, read_facts
from .maximum_classes import SOME_CLASSES, THREE_CLASSES
from .vocabulary import is_filler
from .whole_plan import WHOLE_PLAN, YEARS, as_excluded, braces, services_in, whole_plan

_BOUND = pattern(r"\b(?:max(?:imums?)?|up to|exceed|limit(?:ed)?|the most|more than)\b")
_OF_THE_PLAN = pattern(r"\b(?:max|plan|fund|we\b|benefit|payment|reimburs)")
_MONEY = pattern(MONEY)
_LEFT_OUT = pattern(
    r"""\b(?:except(?: for)?|excluding|excludes|other than) (?P<it>[^.;()|$]*\w)
    |(?<=\()(?P<before>[\w\s]+) (?:excluded|not included)"""
)
_A_YEAR = pattern(
    rf"{PERIOD.pattern}|\b(?:calendar|plan|benefit|policy|contract)[\s-](?:year|period)"
)
_FIRST_AND_LAST_DAY = pattern(rf"\({DAY_OF_YEAR}\s?(?:[-–]|to|through)\s?{DAY_OF_YEAR}\)")
_EVERY_SERVICE = pattern(r"\bpreventive and comprehensive\b|\ball classes\b")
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
_COLUMN_FOR_BRACES = pattern(r"orthodonti")
_OF_BENEFITS = pattern(r"\bbenefit maximum|\bmaximum benefit")
_COSTLY = pattern(r"\b(?:II|B|2|basic)\b.*\b(?:III|C|3|major)\b")
_ADULTS = pattern(r"\badults?\b")
_OF_CHILDREN = pattern(r"\bchild")
_FOR_EACH_CHILD = pattern(r"\b(?:per|each) child")
_YOU_PAY = pattern(r"you pay")
_THE_PLAN_PAYS = pattern(r"\b(?:plan|fund|we) (?:will\s)?pays?\b")
_FOR_ALL = pattern(r"\b(?:for|on) all (?:covered\s|dental\s){0,2}services")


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
        if any(_FOR_SOME.search(cell.column) for cell in parts[1:]):
            continue
        if facts and not _is_for_some(parts[0], bool(having(facts, "min_age")), linker):
            whole = [
                Fact("service", term_id, *bound.span(), name=WHOLE_PLAN, label=WHOLE_PLAN)
                for term_id in whole_plan(linker.linker)
            ]
            if for_braces and (title := for_braces[0].header):
                facts += as_excluded(braces(linker.linker), title.start, title.end)
            main = next(part for part in reversed(parts) if part.start <= facts[0].start)
            clause = Clause(main, main.start, main.end, facts)
            yield from [Draft(clause, facts + whole, is_beyond_the_model=True)] if whole else []


def _stated(start: int, end: int, text: str, linker: ContextLinker) -> list[Fact]:
    """The amount, the year and what is left out; nothing if any other word has a meaning."""
    amounts = [found.span() for found in _MONEY.finditer(text, start, end)]
    years = [found.span() for found in _A_YEAR.finditer(text, start, end)]
    left_out = list(_LEFT_OUT.finditer(text, start, end))
    classes = [found.span() for found in THREE_CLASSES.finditer(text, start, end)]
    # Which classes these leave out is settled with the notes.
    costly = [m.span() for m in SOME_CLASSES.finditer(text, start, end) if _COSTLY.search(m[0])]
    adults = [found.span() for found in _ADULTS.finditer(text, start, end)][:1]
    bounds = [found.span() for found in _FIRST_AND_LAST_DAY.finditer(text, start, end)]
    read = [*bounds, *amounts, *years, *classes, *costly, *(found.span() for found in left_out)]
    rest = blank(text, read)[start:end]
    if _OF_CHILDREN.search(rest) and not (adults or _FOR_EACH_CHILD.search(rest)):
        return []
    adults = [] if _OF_CHILDREN.search(rest) else adults
    if not all(is_filler(word) or word in _FRAME for word in stems(_EVERY_SERVICE.sub("", rest))):
        return []
    caps = read_facts([Mention("max_amount", *place) for place in amounts], text, linker)
    periods = read_facts([Mention("period", *place) for place in years], text, linker)
    is_yearly = periods and all(
        p.value and p.value[0] == 1 and p.value[1] in YEARS for p in periods
    )
    if not caps or not is_yearly:
        return []
    # A maximum starts afresh each plan year, so "annual" does not roll.
    period = max(periods, key=lambda fact: fact.value[1] != "year")
    period = replace(period, value=(1, "plan_year")) if period.value[1] == "year" else period
    excluded = [
        Mention("excluded_service", *f.span("it" if f["it"] else "before")) for f in left_out
    ]
    apart = [fact for place in classes for fact in as_excluded(braces(linker.linker), *place)]
    highest = max(caps, key=lambda cap: cap.value or 0)
    mentions = [*excluded, *(Mention("min_age", *place) for place in adults)]
    mentions += [
        Mention("period_start", *place) for place in bounds if period.value[1] == "plan_year"
    ]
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
        services_in(parent.text, 0, len(parent.text), linker) for parent in above
    )


def _is_of_some(words: str) -> bool:
    return bool(_FOR_SOME.search(words) or _YOU_PAY.search(words))
