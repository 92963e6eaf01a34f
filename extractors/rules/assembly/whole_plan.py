"""The terms for a whole dental plan, and for the classes that it treats apart."""

import re
from collections.abc import Iterable

from ..linking.in_context import ContextLinker
from ..linking.linker import Linker
from ..mention import Mention
from .draft import Draft
from .facts import Fact, read_facts

WHOLE_PLAN = "all dental services"
_BRACES = "orthodontics"
_CHECKUPS = ("preventive dental services", "diagnostic dental services")
YEARS = ("year", "calendar_year", "plan_year")
_WORD_START = re.compile(r"\b\w")


def whole_plan(linker: Linker) -> tuple[str, ...]:
    return linker.lexicon("service").find(WHOLE_PLAN, exact=True)


def checkups(linker: Linker) -> list[str]:
    return [term_id for name in _CHECKUPS for term_id in linker.lexicon("service").find(name)]


def braces(linker: Linker) -> tuple[str, ...]:
    return linker.lexicon("service").find(_BRACES)


def as_excluded(term_ids: Iterable[str], start: int, end: int) -> list[Fact]:
    return [Fact("excluded_service", term_id, start, end) for term_id in term_ids]


def is_on_whole_plan(draft: Draft, linker: ContextLinker) -> bool:
    linked = {name.value for name in draft.get("service") if name.linked}
    return bool(linked) and linked == set(whole_plan(linker.linker))


def services_in(text: str, start: int, end: int, linker: ContextLinker) -> list[Fact]:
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
