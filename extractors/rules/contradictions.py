"""Settles rules that another passage of their document contradicts.

A policy does not both ration a service and refuse it to all, so the refusal has lost the words that
narrow it. And what it says of one kind of a service comes before what it says of them all.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...kg.passage import Passage
from ...kg.terminology import Terminology
from .assembly.draft import Draft
from .assembly.examples import EVERYDAY
from .assembly.facts import CAPS, DATES, SCOPES, Fact
from .reading import Reading
from .values.periods import days_in

_FOR_LIFE = (1, "lifetime")

# By a service and by each group above it: the service, the limit on it and that limit's passage.
Limits = dict[str, list[tuple[str, Draft, Passage]]]


def settle_contradictions(readings: Sequence[Reading], terminology: Terminology) -> None:
    by_document: dict[str, list[Reading]] = defaultdict(list)
    for reading in readings:
        by_document[reading.passage.source].append(reading)
    for together in by_document.values():
        limits = _limits(together, terminology)
        for reading in together:
            for draft in [draft for draft in reading.drafts if not draft.problem]:
                if draft.type == "non_coverage" and not draft.get(*SCOPES, *DATES):
                    reading.drafts += _spare_the_rationed(draft, limits)
                elif draft.get("max_units"):
                    _leave_out_those_allowed_more(draft, limits)
                elif draft.get("max_amount"):
                    _leave_out_sums_for_life(draft, limits)


def _limits(readings: list[Reading], terminology: Terminology) -> Limits:
    limits: Limits = defaultdict(list)
    for reading in readings:
        for draft in reading.drafts:
            is_a_limit = draft.get(*CAPS) and not draft.problem and not draft.get(*DATES)
            for name in (name for name in draft.get("service") if is_a_limit and name.linked):
                for group in terminology.ancestors("service", name.value):
                    limits[group].append((name.value, draft, reading.passage))
    return limits


def _spare_the_rationed(refusal: Draft, limits: Limits) -> Iterator[Draft]:
    """Takes those services out of the refusal, and gives a withheld draft for each."""
    is_plain = not refusal.unexplained and all(fact.linked for fact in refusal.facts)
    names = refusal.get("service")
    for name in names:
        rationed = [
            (service, passage)
            for service, _, passage in limits.get(name.value, ())
            if service not in refusal.values("excluded_service")
        ]
        if (
            is_plain
            and not EVERYDAY.fullmatch(name.name)
            and all(service != name.value for service, _ in rationed)
        ):
            refusal.facts += [_excluded(name, service) for service, _ in rationed]
        elif rationed:
            place = f" ({rationed[0][1].place})" if rationed[0][1].place else ""
            problem = f'It refuses "{name.name}", which the policy pays within a limit{place}.'
            if refusal.get("service") == [name]:
                refusal.withhold(problem)
            else:
                yield replace(refusal, facts=list(refusal.facts), problem=problem)
                refusal.facts.remove(name)


def _leave_out_those_allowed_more(general: Draft, limits: Limits) -> None:
    """Beside "bitewings twice a year", "x-rays once in three years" is for the other x-rays."""

    def case(draft: Draft) -> set[tuple[str, object]]:
        return {(f.condition, f.value) for f in draft.get(*SCOPES, "per", "counted_item")}

    for name in general.get("service"):
        general.facts += [
            _excluded(name, service)
            for service, special, _ in limits.get(name.value, ())
            if service not in general.values("service")
            and case(special) == case(general)
            and _days_for_one(special) < _days_for_one(general)
            and max(special.values("max_units")) >= max(general.values("max_units"))
        ]


def _leave_out_sums_for_life(yearly: Draft, limits: Limits) -> None:
    """Orthodontics is paid from its own lifetime maximum, wherever the policy states that."""
    for name in yearly.get("service") if _FOR_LIFE not in yearly.values("period") else ():
        yearly.facts += [
            _excluded(name, service)
            for service, own, _ in limits.get(name.value, ())
            if own.get("max_amount")
            and _FOR_LIFE in own.values("period")
            and service not in yearly.values("service", "excluded_service")
        ]


def _days_for_one(cap: Draft) -> float:
    days = days_in(min(cap.values("period") or {_FOR_LIFE}))
    units = float(max(cap.values("max_units"), default=0))
    return days / units if units else float("inf")


def _excluded(name: Fact, service: str) -> Fact:
    return replace(name, condition="excluded_service", value=service)
