"""What a document defines for all its rules: its years, its age groups and its codes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...kg.passage import CELL_SEPARATOR, Passage
from ...kg.terminology import Terminology
from ...ontology.term import Term
from .assembly.draft import Draft
from .linking.codes import SERVICE_CODE
from .linking.in_context import dental_documents
from .values.ages import find_ages, read_ages
from .values.dates import DAY_OF_YEAR, read_day_of_year
from .verbs import has_verb
from .wording import pattern, plain

_YEAR_NAME = r"\b(?:benefit|plan|contract|policy|coverage|fiscal|program) (?:year|period)\b"
_DEFINED_YEAR = pattern(
    rf"""{_YEAR_NAME}(?: (?:benefits?\s)?maximum(?= \(\w+ \d))?["\s]*
    (?:\(\w+\)\s)?(?:[-–—:|(.,]|is|means|runs|begins|starts|shall \w+
    |which \w+)
    (?:(?!\d|\bend)[^.;]|\b(?:12|twelve)\b){{0,70}}?
    (?:(?P<day>{DAY_OF_YEAR})|(?P<calendar>\bcalendar year))"""
)
_A_BARE_YEAR = pattern(
    r"""(?:^|[.:]\s|"(?:an?\s|per\s|each\s)?)year(?: or yearly)?\b
    (?:[^.;]{0,30}?\b(?:means?|refers to)\b|"?\s?[-–—:]\s)
    (?:(?!\bend)[^.;]){0,50}?\b(?:calendar year|January 1\b)
    |\b(?:limit|frequenc)\w* (?:\w+\s)?"?per year"? (?:run|are|is) (?:\w+\s){1,3}(?:calendar year
    |January 1\b)"""
)
_AN_AGE_GROUP = r"\b(?P<group>adult|child|pediatric)(?:s|ren)?(?: \w+)?"
_DEFINED_GROUP = pattern(
    rf"""(?:^|[.:]\s)(?:\(\w+\)\s|an?\s)?"?{_AN_AGE_GROUP}"? (?:means|is an?|is any\w*)
    (?P<ages>\s[^.;]+)"""
)
_TITLED_GROUP = pattern(rf"{_AN_AGE_GROUP}\s?(?P<ages>\([^()]+\))")
_ADULT_FROM = range(18, 27)
_CODE_AND_NAME = (
    re.compile(
        rf"^\W*({SERVICE_CODE})(?:\s\|\s|\s?[-–—:]\s|\s)([A-Za-z][^|\n]{{3,200}}?)\s*(?:\||$)"
    ),
    re.compile(rf"\bcode ({SERVICE_CODE}) \(((?:[^()]|\([^()]*\)){{4,200}})\)"),
    re.compile(rf'\bcode ({SERVICE_CODE}) (?:describes|is defined as) "([^"]{{4,200}})"'),
)
_CODE_COLUMN = pattern(r"\b(?:codes?|CDT|CPT|HCPCS|procedure)\b")
_NOT_A_NAME = re.compile(
    rf"{SERVICE_CODE}|^(?:e\.g|i\.e|see|or|and|which|if|per)\b|\b(?:once|twice)\b"
)


def plan_year_start(passages: Sequence[Passage]) -> str | None:
    """None unless the documents define their year, and define it in one way."""
    starts = {
        read_day_of_year(match["day"]) if match["day"] else "01-01"
        for passage in passages
        for match in _DEFINED_YEAR.finditer(_after_its_name(passage))
    }
    return starts.pop() if len(starts) == 1 else None


def means_calendar_years(passages: Sequence[Passage]) -> set[str]:
    """The documents that define a bare "year" as the calendar year."""
    return {p.document for p in passages if _A_BARE_YEAR.search(_after_its_name(p))}


def defined_age_groups(passages: Sequence[Passage]) -> dict[tuple[str, str], int]:
    """By document, the `min_age` of its adults and the `max_age` of its children.

    A manual of many programmes may define them anew for each, so only dental policies count.
    """
    dental = dental_documents(passages)
    stated: dict[tuple[str, str], set[int]] = defaultdict(set)
    for passage in (passage for passage in passages if passage.document in dental):
        titles = plain("\n".join((*passage.headings, *passage.columns)))
        defined = _DEFINED_GROUP.finditer(plain(passage.text))
        for found in (*defined, *_TITLED_GROUP.finditer(titles)):
            bound = "min_age" if found["group"].lower() == "adult" else "max_age"
            for start, end in find_ages(found["ages"]):
                age = read_ages(found["ages"][start:end]).get(bound, 0)
                if age + (bound == "max_age") in _ADULT_FROM:
                    stated[passage.document, bound].add(age)
    return {key: min(ages) for key, ages in stated.items() if len(ages) == 1}


def _after_its_name(passage: Passage) -> str:
    """A glossary gives the name as a heading or a lead-in, and the meaning below it."""
    above = (*passage.headings, *passage.lead_ins)
    return plain(": ".join((*above[-1:], passage.text)))


def settle_year(draft: Draft) -> None:
    """A year with a stated first day is a plan year, and no other period has a first day."""
    if not draft.get("period_start"):
        return
    draft.facts = [
        replace(fact, value=(fact.value[0], "plan_year"))
        if fact.condition == "period" and fact.value and fact.value[1] == "year"
        else fact
        for fact in draft.facts
    ]
    if not any(period and period[1] == "plan_year" for period in draft.values("period")):
        draft.drop("period_start")


def defined_terms(passages: Sequence[Passage], terminology: Terminology) -> list[tuple[Term, str]]:
    """The codes that no term holds yet and that a passage names."""
    found: dict[str, tuple[Term, str]] = {}
    for passage in passages:
        for code, name in _named_codes(passage):
            if code not in found and not terminology.get("service", code):
                found[code] = (Term("service", code, name), passage.id)
    return list(found.values())


def _named_codes(passage: Passage) -> Iterator[tuple[str, str]]:
    text = plain(passage.text)
    for index, wanted in enumerate(_CODE_AND_NAME):
        for code, words in wanted.findall(text):
            name = " ".join(words.split()).strip(" .,;")
            # Five digits at the start of a line may be a postal code or an amount.
            is_code = index or not code.isdigit() or _CODE_COLUMN.search(passage.context)
            is_sentence = not index and CELL_SEPARATOR not in text and has_verb(name)
            if is_code and not is_sentence and not _NOT_A_NAME.search(name):
                yield code, name
