"""Tells where an age in a table or a list is the only one that a service is covered for."""

from collections import defaultdict
from collections.abc import Sequence

from ...kg.passage import CELL_SEPARATOR, Passage
from .across_passages import with_relatives
from .assembly.age_groups import ALL_AGES
from .assembly.draft import Draft
from .assembly.facts import AGES, CAPS, KINDS_OF_MEMBER, Fact, within
from .assembly.whole_plan import whole_plan
from .linking.linker import Linker
from .reading import Reading
from .wording import pattern, plain

_OPENS_AN_ITEM = pattern(r"(?:(?:[;,|]|\s[-–—])\s|\()(?:\w+\s){0,3}$")
_ENDS_AN_ITEM = pattern(r"\s*(?:[;|.)]|$)")
_AGE_LIMITS = pattern(r"ages?(?: limit\w*| range| covered)?")
_FOR_AN_AGE_GROUP = pattern(r"\b(?:adult|child|pediatric|kids|EPSDT|(?:under|over|ages?) \d)")
_NEAR = 40


def confine_to_listed_ages(readings: Sequence[Reading], linker: Linker) -> None:
    """ "Fluoride | 1 a year; under 14" covers no one older, unless the policy speaks of them."""
    # The ages for a plan's maximum, or for joining the plan, say nothing of any one service.
    on_services = (r for r in readings if not any(draft.get("max_amount") for draft in r.drafts))
    aged = [d for r in on_services for d in (*r.drafts, *r.grants) if d.get(*AGES)]
    whole = set(whole_plan(linker))
    aged = [draft for draft in aged if not draft.values("service") & whole]
    ages_of: dict[str, set[frozenset[int]]] = defaultdict(set)
    for draft in aged:
        # The ages of a row are those of its own code, not of all that share its cap.
        is_shared = draft.clause.segment.cell is not None and _shares_its_cap(draft)
        for service in draft.values("service") if not is_shared else ():
            ages_of[service].add(frozenset(draft.values(*AGES)))
    caps = [d for r in readings for d in r.drafts if d.get("max_units") and not d.get(*AGES)]
    for_any_age = {service for draft in caps for service in draft.values("service")}
    for reading in readings:
        for draft in (draft for draft in reading.drafts if draft.get(*AGES)):
            related = with_relatives(draft, linker.terminology)
            is_alone = for_any_age.isdisjoint(related)
            is_a_limit = draft.get(*CAPS) or _has_a_column_of_ages(draft, reading.passage)
            age = _listed_age(draft, reading.passage, is_alone) if is_a_limit else None
            if age and len({ages for service in related for ages in ages_of[service]}) == 1:
                draft.facts.append(Fact("covered_only", True, age.start, age.end))


def _listed_age(draft: Draft, passage: Passage, is_alone: bool) -> Fact | None:
    """An age that is a cell or an item of its own, in a rule that picks its members by no more.

    Where the service has no other cap, any upper age is as good.
    """
    if draft.get("covered_only", *KINDS_OF_MEMBER) or draft.clause.segment.has_verb:
        return None
    names_its_own = within(draft.get("service"), len(passage.context), len(passage.full_text))
    if not names_its_own and any(line.endswith(":") for line in passage.lead_ins):
        return None  # The other items of its list are for the other ages.
    titles = (ALL_AGES.sub("", line) for line in (*passage.headings, *passage.lead_ins))
    if any(map(_FOR_AN_AGE_GROUP.search, titles)):
        return None  # The other members have a schedule of their own, maybe in another document.
    if passage.columns and _shares_its_cap(draft):
        return None  # The ages are those of the row's own code.
    text = plain(passage.full_text)
    listed = (
        age
        for age in within(draft.get(*AGES), len(passage.context), len(text))
        if (_is_an_item(age, text) or (is_alone and age.condition == "max_age"))
        and any(map(str.isdigit, text[age.start : age.end]))
    )
    return next(listed, None)


def _has_a_column_of_ages(draft: Draft, passage: Passage) -> bool:
    cells = [
        passage.full_text.count(CELL_SEPARATOR, len(passage.context), age.start)
        for age in draft.get(*AGES)
    ]
    titles = [title for cell in cells for title in passage.columns[cell : cell + 1]]
    is_asked = draft.type == "service_limitation" and draft.is_anchored
    return bool(is_asked and titles and all(map(_AGE_LIMITS.fullmatch, titles)))


def _shares_its_cap(draft: Draft) -> bool:
    names, caps = draft.get("service"), draft.get(*CAPS)
    return len(draft.values("service")) > 1 and any(n.start > c.start for n in names for c in caps)


def _is_an_item(age: Fact, text: str) -> bool:
    opening = _OPENS_AN_ITEM.search(text, max(age.start - _NEAR, 0), age.start)
    return bool(opening and _ENDS_AN_ITEM.match(text, age.end))
