"""Finds the problems among the rules of a policy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ...kg.rule import Rule
from ...kg.terminology import Terminology
from .extent import Extent, Hierarchy
from .pairs import contradiction, makes_redundant
from .singles import deprecated_terms, lacks_per, never_applies

# The gravest first.
Kind = Literal[
    "contradiction", "never_applies", "lacks_per", "deprecated", "duplicate", "redundant"
]


@dataclass(frozen=True, slots=True)
class Problem:
    kind: Kind
    # One rule or two, in the order in which the explanation speaks of them.
    rules: tuple[Rule, ...]
    explanation: str


def lint(rules: Sequence[Rule], terminology: Terminology) -> list[Problem]:
    """Rules with unlinked phrases are compared only for being the same."""
    hierarchy = Hierarchy(terminology)
    originals: dict[str, Rule] = {}
    problems, extents = [], []
    for rule in rules:
        if (original := originals.setdefault(rule.meaning, rule)) is not rule:
            problems.append(Problem("duplicate", (original, rule), "they say the same"))
        elif (extent := Extent.of(rule, hierarchy)).is_understood:
            extents.append(extent)
            problems += _by_itself(extent)
    problems += _between([extent for extent in extents if not never_applies(extent)])
    return sorted(problems, key=lambda problem: get_args(Kind).index(problem.kind))


def _by_itself(extent: Extent) -> Iterator[Problem]:
    if why := never_applies(extent):
        yield Problem("never_applies", (extent.rule,), why)
    elif why := lacks_per(extent):
        yield Problem("lacks_per", (extent.rule,), why)
    yield from (Problem("deprecated", (extent.rule,), why) for why in deprecated_terms(extent))


def _between(extents: list[Extent]) -> Iterator[Problem]:
    """Compares only rules with a code in common, so that large tables stay quick."""
    judging: dict[str, set[int]] = defaultdict(set)
    caused_by: dict[str, set[int]] = defaultdict(set)
    for number, extent in enumerate(extents):
        for code in extent.codes:
            judging[code].add(number)
        for code in extent.payable:
            caused_by[code].add(number)
    for number, extent in enumerate(extents):
        wider = judging[min(extent.codes)]
        if extent.payable:
            wider = wider & caused_by[min(extent.payable)]
        yield from _redundancy(extent, [(n < number, extents[n]) for n in sorted(wider - {number})])
        if extent.rule.type == "non_coverage" or extent.rule.values("does_not_require"):
            for other in sorted(set().union(*(judging[code] for code in extent.codes)) - {number}):
                if why := contradiction(extents[other], extent):
                    shared = sorted(extent.codes & extents[other].codes)
                    codes = ", ".join(shared[:4]) + (", ..." if len(shared) > 4 else "")
                    yield Problem(
                        "contradiction", (extents[other].rule, extent.rule), f"for {codes}, {why}"
                    )


def _redundancy(extent: Extent, others: list[tuple[bool, Extent]]) -> Iterator[Problem]:
    """One problem at most. Of two equal rules, the later is the duplicate."""
    for is_earlier, other in others:
        pair = other.rule, extent.rule
        if extent.rule.id in other.rule.values("overrides"):
            if extent.codes <= other.codes and other.scope_contains(extent):
                yield Problem("never_applies", pair, "the first overrides the second on every line")
                return
        elif makes_redundant(other, extent):
            if not makes_redundant(extent, other):
                yield Problem("redundant", pair, "the second adds nothing to the first")
                return
            if is_earlier:
                yield Problem("duplicate", pair, "they say the same of the same codes")
                return
