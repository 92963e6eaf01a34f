"""What a count is of, where a claim bills that in other units."""

from dataclasses import replace
from decimal import Decimal

from ..linking.words import stems
from ..values.numbers import NUMBER, read_number
from ..wording import pattern
from .counting import is_implied
from .draft import Draft
from .facts import Fact

_BEFORE_ITS_NOUN = r"\)?[\s-](?:(?!per\b|each\b|every\b|an?\b|times?\b|units?\b|in\b)[\w/-]+\s)"
_VISITS = pattern(rf"(?:{_BEFORE_ITS_NOUN}(?:[\w/-]+\s){{0,3}}?|\)?[\s-])(?P<it>visit|session)s?\b")
_TITLES_VISITS = pattern(r"\b(?P<it>visit|session)s?\b")
_UNITS = pattern(r"\)?\s(?:[\w-]+\s)?units?\b")
_PAIRS = pattern(r"\)?\s(?:\w+\s)?(?P<it>pairs?)\b")
_PACKAGES = pattern(r"\)?\s(?:box|pack|package|case|carton|unit)(?:e?s)?\b")
_UNIT_HOLDS = pattern(
    rf"""\bunit(?: of service)? (?:is|=|equals) (?:an? \w+ of\s)?(?P<it>{NUMBER})"""
)
_TIMED_UNIT = pattern(r"\b(?P<it>\d+)-minute units?\b")
_MINUTES_IN = {"minute": 1, "hour": 60}
_BILLED_BY_TIME = pattern(r"(?<!speech\s)(?<!language\s)therap|rehab|\b97\d{3}\b")
_BILLED_EACH = pattern(
    r"\b(?:lens|contacts|bifocal|trifocal|shoe|insert|stocking|sleeve|orthos|orthotic|hearing aid)"
)
_BILLED_AS_A_PAIR = pattern(r"glasses|frames?\b|crutches")
_WHOLE_SERVICES = frozenset(stems("series set course"))


def settle_units(draft: Draft, text: str, is_dental: bool) -> None:
    """Counted as units of a claim, a visit or a pair would use up several of a cap."""
    counts = draft.get("max_units", "min_units")
    if len(counts) != 1 or draft.problem or is_implied(counts[0], draft):
        return
    (count,) = counts
    named = " ".join(f"{name.name} {name.label}" for name in draft.get("service"))
    if draft.get("items_per_unit") and _PACKAGES.match(text, count.end):
        draft.drop("counted_item", "items_per_unit")
    elif pairs := _PAIRS.match(text, count.end):
        _count_pairs(draft, Fact("counted_item", "pairs", *pairs.span("it")), named)
    elif draft.get("counted_item") and _is_the_service(draft, count, named):
        draft.drop("counted_item", "items_per_unit")
    elif draft.get("counted_item"):
        _take_size_of_unit(draft, text)
    elif not is_dental and (visits := _visits(draft, count, text)):
        # One visit a day is one unit, unless the units are of time.
        is_daily = draft.values("period") == {(1, "day")}
        draft.facts += [visits] if not is_daily or _BILLED_BY_TIME.search(named) else []


def _visits(draft: Draft, count: Fact, text: str) -> Fact | None:
    found, header = _VISITS.match(text, count.end), draft.clause.segment.header
    if not found and header and not _UNITS.match(text, count.end):
        found = _TITLES_VISITS.search(text, header.start, header.end)
    return Fact("counted_item", f"{found['it'].lower()}s", *found.span("it")) if found else None


def _count_pairs(draft: Draft, pairs: Fact, named: str) -> None:
    """How other things are billed is not known, which leaves their count unchecked."""
    draft.drop("counted_item", "items_per_unit")
    named = f"{named} {draft.clause.segment.text}" if not _BILLED_AS_A_PAIR.search(named) else named
    if _BILLED_EACH.search(named):
        draft.facts += [pairs, replace(pairs, condition="items_per_unit", value=Decimal("0.5"))]
    elif not _BILLED_AS_A_PAIR.search(named):
        draft.facts.append(pairs)


def _is_the_service(draft: Draft, count: Fact, named: str) -> bool:
    """ "One walker" is one unit, whereas "200 strips" come in boxes."""
    item = {word for value in draft.values("counted_item") for word in stems(value)}
    return item <= _WHOLE_SERVICES or (count.value == 1 and item <= set(stems(named)))


def _take_size_of_unit(draft: Draft, text: str) -> None:
    if draft.get("items_per_unit"):
        return
    place = text, draft.clause.start, draft.clause.end
    (item, *_) = stems(draft.get("counted_item")[0].value) or [""]
    minutes = next((n for word, n in _MINUTES_IN.items() if item in stems(word)), None)
    found = (_TIMED_UNIT if minutes else _UNIT_HOLDS).search(*place)
    if found and (size := read_number(found["it"])):
        is_of_the_item = minutes or item in stems(text[found.end() : draft.clause.end])[:2]
        held = Decimal(size) / (minutes or 1)
        draft.facts += [Fact("items_per_unit", held, *found.span("it"))] if is_of_the_item else []
