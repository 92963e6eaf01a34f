"""Makes "one additional cleaning in pregnancy" a cap that can take the general one's place."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from ...kg.terminology import Terminology
from .across_passages import with_relatives
from .assembly.draft import Draft
from .assembly.facts import KINDS_OF_MEMBER, Fact
from .assembly.reasons import ADDS_TO_ANOTHER
from .linking.linker import Linker
from .reading import Reading
from .values.periods import days_in
from .wording import pattern

_ENDS_IN_A_CONDITION = pattern(r"^(?!.*\b(?:not?|without)\b).*\b(?:during|with|for) (\w+)$")


def add_to_general_caps(readings: Sequence[Reading], terminology: Terminology) -> None:
    """As a cap of their own, the total keeps the general one from accusing those members."""
    drafts = [(reading.passage.source, draft) for reading in readings for draft in reading.drafts]
    caps = [(source, draft) for source, draft in drafts if _is_a_general_cap(draft)]
    for source, extra in drafts:
        if extra.problem == ADDS_TO_ANOTHER and _is_for_known_members(extra):
            related = with_relatives(extra, terminology)
            bases = [cap for own, cap in caps if own == source and cap.values("service") & related]
            if bases:
                _add(extra, bases)


def link_those_allowed_more(readings: Sequence[Reading], linker: Linker) -> None:
    """Unlinked, a higher cap would not run. "In care during pregnancy" becomes all pregnancy."""
    for reading in readings:
        general = list(filter(_is_a_general_cap, reading.drafts))
        for draft in reading.drafts:
            is_higher = draft.get("max_units") and any(
                cap.values("service") == draft.values("service")
                and max(cap.values("max_units")) < max(n or 0 for n in draft.values("max_units"))
                for cap in general
            )
            for kind in draft.get(*KINDS_OF_MEMBER) if is_higher else ():
                named = None if kind.linked else _ENDS_IN_A_CONDITION.search(kind.value)
                found = linker.lexicon("diagnosis").find(named[1], exact=True) if named else ()
                linked = [replace(kind, condition="diagnosis", value=i, linked=True) for i in found]
                draft.facts = [f for f in draft.facts if f is not kind or not linked] + linked


def _is_a_general_cap(draft: Draft) -> bool:
    is_counted = draft.get("max_units") and draft.get("period") and not draft.problem
    return bool(is_counted) and not draft.get(*KINDS_OF_MEMBER, "counted_item")


def _is_for_known_members(extra: Draft) -> bool:
    is_whole = extra.get("max_units") and all(fact.value is not None for fact in extra.facts)
    return bool(is_whole) and any(kind.linked for kind in extra.get(*KINDS_OF_MEMBER))


def _add(extra: Draft, bases: list[Draft]) -> None:
    count = extra.get("max_units")[0]
    if not extra.get("period"):
        shortest = min((base.get("period")[0].value for base in bases), key=days_in)
        extra.facts.append(Fact("period", shortest, count.start, count.end))
    days = days_in(extra.get("period")[0].value)
    usual = max(
        max(base.values("max_units")) * ceil(round(days / days_in(base.get("period")[0].value), 1))
        for base in bases
    )
    extra.facts[extra.facts.index(count)] = replace(count, value=count.value + usual)
    extra.problem = None
