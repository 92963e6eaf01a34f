"""Withholds a draft on a whole dental plan or class, where its own service was plainly lost.

Such a rule would accuse most claims.
"""

from ..linking.in_context import ContextLinker
from ..wording import pattern
from .draft import Draft
from .facts import CAPS, DATES, SCOPES, within
from .reasons import NO_SERVICE
from .whole_plan import whole_plan

_SOME_SERVICES = pattern(
    r"\b(?:these|those|such|other|above|certain|some|listed) (?:\w+\s)?(?:services|procedures)"
)
_A_CLASS = pattern(r"(?:(?:all|diagnostic|preventive|restorative|and|dental)\s)+(?:services|care)")
_A_FIELD = pattern(r"(?:\w+\s)?(?:prosthodontics|periodontics|endodontics)|oral surgery")
_OF_ALL = pattern(r"\ball\b")


def check_width(drafts: list[Draft], linker: ContextLinker) -> None:
    for draft in drafts if linker.in_dental_document else ():
        if draft.values("service") & set(whole_plan(linker.linker)):
            _check_whole_plan(draft)
        classes = [name for name in draft.get("service") if _A_CLASS.fullmatch(name.label)]
        sentence = draft.clause.segment
        if classes and _is_outright(draft):
            draft.withhold("It refuses a whole class of care, and to whom or when was not read.")
        is_uncounted = draft.values("max_units") == {1} and not draft.get("per")
        if is_uncounted and any(_A_FIELD.fullmatch(name.label) for name in draft.get("service")):
            draft.withhold("It allows one of a whole field, and of which services was not read.")
        if draft.get("max_units") and classes != within(classes, sentence.start, sentence.end):
            draft.withhold(NO_SERVICE)


def _is_outright(draft: Draft) -> bool:
    return draft.type == "non_coverage" and not draft.get(*SCOPES, *DATES)


def _check_whole_plan(draft: Draft) -> None:
    words = draft.clause.segment.text
    if _is_outright(draft):
        draft.withhold("It refuses all dental services, and to whom or when was not read.")
    if not draft.get(*CAPS) and _SOME_SERVICES.search(words):
        draft.withhold("It speaks of services that another passage names.")
    if draft.get("requires") and not any(map(draft.is_own, draft.get("service"))):
        draft.withhold("It states a requirement, but not for which services.")
    # Such a maximum is nearly always that for orthodontics.
    if (1, "lifetime") in draft.values("period") and not _OF_ALL.search(words):
        draft.withhold(NO_SERVICE)
