"""What the rules ask of the lines of one code, and how they bear on each other there."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..kernel import layout
from ..kernel.layout import (
    AUTHORIZATION,
    COVERED_ONLY,
    EXCLUDED,
    MONEY_CAP,
    NONE,
    NOT_COVERED,
    PAPERWORK,
    UNIT_CAP,
)
from ..kernel.truth import NO, PRIOR_AUTHORIZATION, RECORDS, UNCHECKED_RULE, YES
from .limits import cap_condition, is_special, limit_of
from .readiness import Reading

if TYPE_CHECKING:
    from .compiling import Plan

# A rule can keep a count for each kind of step from AUTHORIZATION on.
COUNTS_PER_RULE = MONEY_CAP - AUTHORIZATION + 1

_ONE_KIND = {"non_coverage": NOT_COVERED, "mutual_exclusion": EXCLUDED}


@dataclass(frozen=True, slots=True)
class CodeSteps:
    steps: np.ndarray
    links: np.ndarray
    watches: np.ndarray
    # The most entries that one line adds to counts and watches.
    entries: int


class _Link(NamedTuple):
    relation: int
    rule: int
    certainty: int
    lifts: int = 0


def steps_of(plan: "Plan", code: str) -> CodeSteps:
    naming = plan.rules_naming(code)
    relations = _Relations(plan, naming)
    steps, links, tallied = [], [], set()
    for group, (kind, rules) in enumerate(_groups(plan, naming)):
        for rule in rules:
            reading = plan.readings[rule]
            limit, asks = _demand(reading, kind)
            counts = kind >= UNIT_CAP or (asks and reading.states("min_units"))
            runs = reading.runs and not (counts and limit == NONE)
            owner, later_watch = _owners(plan, rule, kind, code)
            start = len(links)
            links += relations.bearing_on(rule, kind, rules)
            first = runs and rule not in tallied
            flags = runs, reading.counts_visits and kind != MONEY_CAP, first
            steps.append(
                (limit, kind, rule, owner, later_watch, group, asks, start, len(links), *flags)
            )
            if runs:
                tallied.add(rule)
    watches = plan.watches_entered_by(code)
    return CodeSteps(
        np.array(steps, layout.STEP),
        np.array([tuple(link) for link in links], layout.LINK),
        np.array(watches, np.int64),
        len(watches) + sum(step[0] != NONE for step in steps),
    )


def _groups(plan: "Plan", naming: list[int]) -> list[tuple[int, list[int]]]:
    """The rules that are judged together, with their kind of step, in the order of the rounds."""
    groups: dict[tuple[int, object], list[int]] = defaultdict(list)
    for rule in naming:
        reading = plan.readings[rule]
        if reading.rule.type in _ONE_KIND:
            groups[_ONE_KIND[reading.rule.type], rule].append(rule)
            continue
        if reading.is_coverage:
            groups[COVERED_ONLY, reading.codes_of("service")].append(rule)
        for kind in (AUTHORIZATION, PAPERWORK):
            if _demand(reading, kind)[1]:
                groups[kind, rule].append(rule)
        for kind in (UNIT_CAP, MONEY_CAP):
            if reading.states(cap_condition(kind)):
                groups[kind, None].append(rule)
    return sorted(((kind, rules) for (kind, _), rules in groups.items()), key=lambda g: g[0])


def _demand(reading: Reading, kind: int) -> tuple[int, int]:
    """A step's limit, and the requirements that it asks for."""
    if kind < AUTHORIZATION:
        return NONE, 0
    if kind >= UNIT_CAP:
        return limit_of(reading, cap_condition(kind)), 0
    asked = PRIOR_AUTHORIZATION if kind == AUTHORIZATION else RECORDS
    return limit_of(reading, "min_units"), reading.requirements("requires") & asked


def _owners(plan: "Plan", rule: int, kind: int, code: str) -> tuple[int, int]:
    if kind == EXCLUDED:
        return plan.exclusion_watches(rule, code)
    return plan.first_count + rule * COUNTS_PER_RULE + max(0, kind - AUTHORIZATION), NONE


class _Relations:
    def __init__(self, plan: "Plan", naming: list[int]) -> None:
        self._plan = plan
        self._naming = set(naming)
        readings = [(rule, plan.readings[rule]) for rule in naming]
        limitations = [pair for pair in readings if pair[1].rule.type == "service_limitation"]
        self._aged = [rule for rule, reading in limitations if reading.states_ages]
        self._lifting = [pair for pair in limitations if pair[1].states("does_not_require")]

    def bearing_on(self, rule: int, kind: int, group: list[int]) -> list[_Link]:
        links = self._overriding(rule)
        if kind == COVERED_ONLY:
            rivals = (other for other in self._aged if other not in group)
            links += [_Link(layout.CONTRADICTS, other, YES) for other in rivals]
        elif kind in (AUTHORIZATION, PAPERWORK):
            links += self._lifts(rule)
        elif kind >= UNIT_CAP:
            readings, start = self._plan.readings, self._plan.plan_year_start
            for other in (other for other in group if other != rule):
                special = is_special(readings[other], readings[rule], kind, start)
                links += [_Link(layout.REPLACES, other, special)] if special != NO else []
        return links

    def _overriding(self, rule: int) -> list[_Link]:
        links = []
        for other in self._plan.overridden_by.get(self._plan.readings[rule].rule.id, ()):
            reading = self._plan.readings[other]
            if other in self._naming:
                links.append(_Link(layout.REPLACES, other, YES))
            elif reading.subject in reading.gaps:  # the service that cannot be read may be this
                links.append(_Link(layout.REPLACES, other, UNCHECKED_RULE))
        return links

    def _lifts(self, rule: int) -> list[_Link]:
        links = []
        for other, reading in self._lifting:
            if other != rule:
                links.append(
                    _Link(layout.LIFTS, other, YES, reading.requirements("does_not_require"))
                )
                if "does_not_require" in reading.gaps:
                    links.append(_Link(layout.LIFTS, other, UNCHECKED_RULE, NONE))
        return links
