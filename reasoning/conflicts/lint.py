"""Finds the problems among the rules of a policy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
    return Linter(terminology).problems(rules)


@dataclass(eq=False, slots=True)
class _Known:
    rule: Rule
    meaning: str
    extent: Extent
    # A rule with unlinked phrases, or one that never applies, can only be another's duplicate.
    is_compared: bool
    own_problems: list[Problem]
    problems_with_others: list[Problem] = field(default_factory=list)
    place: int = 0


class Linter:
    """Compares only rules with a code in common, and again only where one of them has changed."""

    def __init__(self, terminology: Terminology) -> None:
        self._hierarchy = Hierarchy(terminology)
        self._known: dict[str, _Known] = {}
        self._compared: set[_Known] = set()
        self._judging: dict[str, set[_Known]] = defaultdict(set)
        self._caused_by: dict[str, set[_Known]] = defaultdict(set)

    def count_new(self, rules: Sequence[Rule]) -> int:
        return sum(rule.id not in self._known for rule in rules)

    def problems(self, rules: Sequence[Rule]) -> list[Problem]:
        """`rules` are in reading order."""
        self._known = {rule.id: self._recalled(rule) for rule in rules}
        originals: dict[str, _Known] = {}
        found = []
        for known in self._known.values():
            known.place = len(originals)
            if (original := originals.setdefault(known.meaning, known)) is not known:
                found.append(Problem("duplicate", (original.rule, known.rule), "they say the same"))
            else:
                found += known.own_problems
        compared = [known for known in originals.values() if known.is_compared]
        for known in self._follow(set(compared)):
            known.problems_with_others = list(self._with_others(known))
        found += [problem for known in compared for problem in known.problems_with_others]
        current = (replace(p, rules=tuple(self._known[r.id].rule for r in p.rules)) for p in found)
        return sorted(current, key=lambda problem: get_args(Kind).index(problem.kind))

    def _recalled(self, rule: Rule) -> _Known:
        known = self._known.get(rule.id)
        if known and known.rule is rule:
            return known
        # A review changes neither what a rule says nor where it stands among the others.
        if known and (known.meaning, known.rule.passage) == (rule.meaning, rule.passage):
            known.rule = rule
            return known
        extent = Extent.of(rule, self._hierarchy)
        own = list(_by_itself(extent)) if extent.is_understood else []
        can_apply = all(problem.kind != "never_applies" for problem in own)
        return _Known(rule, rule.meaning, extent, extent.is_understood and can_apply, own)

    def _follow(self, compared: set[_Known]) -> set[_Known]:
        """Takes note of the rules that came and went, and returns those that they bear on."""
        changed, self._compared = self._compared ^ compared, compared
        for known in changed:
            update = set.add if known in compared else set.remove
            for code in known.extent.codes:
                update(self._judging[code], known)
            for code in known.extent.payable:
                update(self._caused_by[code], known)
        codes = {code for known in changed for code in known.extent.codes}
        return {known for code in codes for known in self._judging[code]}

    def _with_others(self, known: _Known) -> Iterator[Problem]:
        def in_order(others: set[_Known]) -> list[_Known]:
            return sorted(others - {known}, key=lambda other: other.place)

        extent = known.extent
        wider = self._judging[min(extent.codes)]
        if extent.payable:
            wider = wider & self._caused_by[min(extent.payable)]
        yield from _redundancy(extent, [(o.place < known.place, o.extent) for o in in_order(wider)])
        if extent.rule.type == "non_coverage" or extent.rule.values("does_not_require"):
            for other in in_order(set().union(*(self._judging[code] for code in extent.codes))):
                if why := contradiction(other.extent, extent):
                    shared = sorted(extent.codes & other.extent.codes)
                    codes = ", ".join(shared[:4]) + (", ..." if len(shared) > 4 else "")
                    yield Problem("contradiction", (other.rule, known.rule), f"for {codes}, {why}")


def _by_itself(extent: Extent) -> Iterator[Problem]:
    if why := never_applies(extent):
        yield Problem("never_applies", (extent.rule,), why)
    elif why := lacks_per(extent):
        yield Problem("lacks_per", (extent.rule,), why)
    yield from (Problem("deprecated", (extent.rule,), why) for why in deprecated_terms(extent))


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
