"""Compiles a policy's rules into a plan."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

import numpy as np

from ....kg.mappings import Matches
from ....kg.rule import Rule
from ....kg.sentence import statement
from ....kg.terminology import Terminology
from ..kernel import layout, truth
from ..kernel.layout import CELLS, DAWN, FACETS, NEVER, NONE
from ..results import CheckOptions, NotChecked
from .answers import Answers
from .limits import ages_of, period_of
from .readiness import SCOPE_KINDS, Reading, read_rule
from .sites import Site
from .steps import COUNTS_PER_RULE, CodeSteps, steps_of
from .terms import CodeIndex, Resolver, Services

_DIRECTIONS = {"earlier": layout.EARLIER, "either": layout.EITHER}
# The cell that a condition reads, and the doubt when it is unknown.
_ON_LINE = {
    "place": ("place", truth.PLACE),
    "body_part": ("site", truth.BODY_PART),
    "modifier": ("modifiers", truth.MODIFIERS),
    "program": ("programs", truth.PROGRAMS),
    "risk_category": ("risk_categories", truth.RISK_CATEGORIES),
}
_PER_CODE = 1 << FACETS.index("code")


class Plan:
    """All that checking a batch needs. It can be pickled, and shared between threads.

    A code's steps are worked out when a claim first has that code, so the cost of a run follows
    the rules that its lines touch.
    """

    def __init__(
        self,
        rules: Iterable[Rule],
        terminology: Terminology,
        *,
        plan_year_start: str | None = None,
        options: CheckOptions | None = None,
        edited_matches: Matches | None = None,
    ) -> None:
        self.terminology = terminology
        self.plan_year_start = plan_year_start
        self.options = options or CheckOptions()
        self._resolver = Resolver(terminology)
        self.readings = [read_rule(rule, self._resolver) for rule in rules]
        self.answers = Answers(self._resolver, edited_matches or {})
        self.overridden_by: dict[str, list[int]] = defaultdict(list)
        # Each is a set of services, with the facets that split it and a test of modifiers.
        self.watches: list[tuple[Services, int, int]] = []
        self._watch_ids: dict[tuple[Services, int, int], int] = {}
        self._watch_index: CodeIndex[int] = CodeIndex()
        self._rule_index: CodeIndex[int] = CodeIndex()
        self._exclusions: dict[int, tuple[int, int]] = {}
        self._steps: dict[str, CodeSteps] = {}
        self._statements: dict[int, str] = {}

        conditions: list[tuple] = []
        rows = [self._compile(n, reading, conditions) for n, reading in enumerate(self.readings)]
        self.rules: layout.Rows = np.array(rows, layout.RULE)
        self.counts_visits = np.array([reading.counts_visits for reading in self.readings], bool)
        self.conditions = np.array(conditions, layout.CONDITION)
        # Owners are numbered: watches, their waived lines, and then the rules' counts.
        apart = enumerate(self.watches, len(self.watches))
        self.watch_rows = np.array([(*watch[1:], owner) for owner, watch in apart], layout.WATCH)
        self.first_count = 2 * len(self.watches)
        self.owner_count = self.first_count + COUNTS_PER_RULE * len(rows)
        used = np.bitwise_or.reduce(self.rules["facets"], initial=0)
        self.facets_used = {name for bit, name in enumerate(FACETS) if used >> bit & 1}

    @property
    def not_checked(self) -> tuple[NotChecked, ...]:
        return tuple(filter(None, (reading.not_checked() for reading in self.readings)))

    def steps(self, code: str) -> CodeSteps:
        if code not in self._steps:
            self._steps[code] = steps_of(self, code)
        return self._steps[code]

    def statement(self, rule: int) -> str:
        if rule not in self._statements:
            self._statements[rule] = statement(self.readings[rule].rule, self.terminology)
        return self._statements[rule]

    def rules_naming(self, code: str) -> list[int]:
        found = sorted(self._rule_index.find(code))
        return [n for n in found if not self._takes_out(self.readings[n], code)]

    def watches_entered_by(self, code: str) -> list[int]:
        return [n for n in sorted(self._watch_index.find(code)) if code in self.watches[n][0]]

    def exclusion_watches(self, rule: int, code: str) -> tuple[int, int]:
        """The watches on earlier and on later payable lines.

        Of two lines that are each in both lists, the earlier does not see the later.
        """
        payable, only_payable = self._exclusions[rule]
        return payable, only_payable if code in self.watches[payable][0] else payable

    def site_of(self, code: str) -> Site:
        """The body part that a code names; empty if none."""
        term = self.terminology.get("service", code)
        if not term or not term.body_part:
            return frozenset()
        return self._resolver.resolve("body_part", (term.body_part,))[0].codes

    def _takes_out(self, reading: Reading, code: str) -> bool:
        excludes = "excluded_service" in reading.codes
        return excludes and code not in self._services(reading, reading.subject)

    def _services(self, reading: Reading, name: str) -> Services:
        excluded = reading.rule.values("excluded_service")
        if not excluded:
            return Services(reading.codes_of(name))
        if reading.rule.type == "mutual_exclusion":
            # What one list names outright is being taken out of the other.
            excluded = tuple(each for each in excluded if each not in reading.rule.values(name))
        return Services(reading.codes_of(name), (self._resolver.resolve("service", excluded)[0],))

    def _watch(self, services: Services, facets: int, waiver: int = NONE) -> int:
        watch = self._watch_ids.setdefault((services, facets, waiver), len(self.watches))
        if watch == len(self.watches):
            self.watches.append((services, facets, waiver))
            self._watch_index.add(services.named, watch)
        return watch

    def _compile(self, index: int, reading: Reading, conditions: list[tuple]) -> tuple:
        """A row of layout.RULE. Adds the rule to the indexes, and its scope to `conditions`."""
        rule = reading.rule
        per = rule.values("per")
        facets = sum(1 << FACETS.index(name) for name in set(per) if name in FACETS)
        self._rule_index.add(reading.codes_of(reading.subject), index)
        for overridden in rule.values("overrides"):
            self.overridden_by[overridden].append(index)
        modifiers = reading.codes_of("unless_modifier")
        waiver = self.answers.test("modifier", modifiers) if modifiers else NONE
        if rule.type == "mutual_exclusion":
            self._exclusions[index] = self._watch_payable(reading, facets, waiver)
        start = len(conditions)
        conditions += [self._condition(reading, name, facets) for name in scope_of(reading)]
        unread = "unless" in reading.gaps or "unless_modifier" in reading.gaps
        unless = reading.requirements("unless")
        return (
            self._day(rule.get("effective_from"), DAWN),
            self._day(rule.get("effective_to"), NEVER),
            *(ages_of(reading) if reading.states_ages else (NONE, NONE)),
            start,
            len(conditions),
            0 if reading.scope_is_known else truth.UNCHECKED_RULE,
            *period_of(reading, self.plan_year_start),
            facets,
            "line" in per,
            bool(unless & truth.PRIOR_AUTHORIZATION),
            waiver,
            unless & truth.RECORDS | (truth.UNCHECKED_RULE if unread else 0),
            _DIRECTIONS.get(rule.get("direction"), layout.SAME_OR_EARLIER),
        )

    def _watch_payable(self, reading: Reading, facets: int, waiver: int) -> tuple[int, int]:
        payable = self._services(reading, "payable_service")
        refused = self._services(reading, "not_payable_service")
        watch = self._watch(payable, facets, waiver)
        named, other = payable.named, refused.named
        if not named.ranges and not other.ranges and named.codes.isdisjoint(other.codes):
            return watch, watch
        return watch, self._watch(Services(named, (*payable.excluded, refused)), facets, waiver)

    def _condition(self, reading: Reading, name: str, facets: int) -> tuple:
        """A row of layout.CONDITION."""
        codes, kind = reading.codes_of(name), SCOPE_KINDS[name]
        if name in _ON_LINE:
            cell, doubt = _ON_LINE[name]
            test = (layout.ON_LINE, self.answers.test(kind, codes), CELLS.index(cell), doubt)
        elif kind == "diagnosis":
            lenient = _clears_by_absence(reading, name)
            test = (layout.DIAGNOSED, self.answers.test(kind, codes, lenient=lenient), NONE, 0)
        else:
            test = (layout.HAD_SERVICE, self._watch(Services(codes), facets & ~_PER_CODE), NONE, 0)
        within_period = reading.states("period_unit") and not reading.is_capped
        return (*test, name.startswith("no_"), name in reading.gaps, within_period)

    def _day(self, day: date | None, default: int) -> int:
        return default if day is None or self.options.ignore_dates else (day - layout.EPOCH).days


def _clears_by_absence(reading: Reading, name: str) -> bool:
    """Whether a member who lacks the diagnosis can only be better off under this rule."""
    refuses = reading.rule.type in ("non_coverage", "mutual_exclusion")
    clears = refuses if name == "diagnosis" else reading.is_coverage and not reading.is_capped
    return clears and not reading.states("overrides")


def scope_of(reading: Reading) -> list[str]:
    """The rule's conditions other than age, in the order in which the kernel has them."""
    return [name for name in SCOPE_KINDS if name in reading.codes or name in reading.gaps]
