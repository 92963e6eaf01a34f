"""What a document defines for all its rules: its plan year, and the names of its codes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...kg.passage import CELL_SEPARATOR, Passage
from ...kg.terminology import Terminology
from ...ontology.term import Term
from .assembly.draft import Draft
from .linking.codes import SERVICE_CODE
from .values.dates import DAY_OF_YEAR, read_day_of_year
from .verbs import has_verb
from .wording import pattern, plain

_YEAR_NAME = r"\b(?:benefit|plan|contract|policy|coverage|fiscal|program) (?:year|period)\b"
_DEFINED_YEAR = pattern(
    rf"""{_YEAR_NAME}["\s]*(?:\(\w+\)\s)?(?:[-–—:|(.,]|is|means|runs|begins|starts|shall \w+
    |which \w+)
    (?:(?!\d|\bend)[^.;]|\b(?:12|twelve)\b){{0,70}}?
    (?:(?P<day>{DAY_OF_YEAR})|(?P<calendar>\bcalendar year))"""
)
_A_BARE_YEAR = pattern(
    r"""(?:^|[.:]\s|")year(?: or yearly)?\b[^.;]{0,30}?\bmeans\b
    (?:(?!\bend)[^.;]){0,50}?\b(?:calendar year|January 1\b)"""
)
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
