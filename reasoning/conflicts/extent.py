"""The claim lines that a rule speaks of, worked out through the hierarchy."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from ...kg.rule import Rule
from ...kg.schema import schema
from ...kg.terminology import Terminology, in_range

# Each lists alternatives, of which a line in scope has one.
_LISTS = ("body_part", "place", "modifier", "risk_category", "program", "diagnosis")
# A line has just one of these, so lists with nothing in common never meet.
_ONE_PER_LINE = ("body_part", "place")
_COMPARED_WHOLE = ("no_diagnosis", "prior_service", "no_prior_service")
_MONTHS = {"month": 1, "year": 12}
_DAYS = {"day": 1, "week": 7}


class Hierarchy:
    def __init__(self, terminology: Terminology) -> None:
        self.terminology = terminology
        self.below = cache(self._below)

    def members(self, rule: Rule, condition: str) -> frozenset[str]:
        """The ids that a condition names, with all that they stand for."""
        kind = schema().conditions[condition].term_kind or ""
        return frozenset().union(*(self.below(kind, one) for one in rule.values(condition)))

    def includes(self, outer: frozenset[str], inner: tuple[str, ...]) -> bool:
        """ICD codes are not listed: `icd9cm:250` takes in `icd9cm:250.01` by its spelling."""
        ranges = [one for one in outer if ":" in one]
        return all(one in outer or any(in_range(one, r) for r in ranges) for one in inner)

    def _below(self, kind: str, term_id: str) -> frozenset[str]:
        found = self.terminology.descendants(kind, term_id)
        ranges = self.terminology.ranges(kind, term_id)
        if kind != "service":
            return frozenset(found | ranges)
        terms = self.terminology.of_kind(kind) if ranges else []
        codes = {term.id for term in terms if any(in_range(term.id, r) for r in ranges)}
        listed = (self.terminology.get(kind, one) for one in found)
        codes |= {term.id for term in listed if term and term.is_billable_service}
        # A range stands for its unlisted codes.
        return frozenset(codes | ranges)


@dataclass(frozen=True, eq=False)
class Extent:
    rule: Rule
    hierarchy: Hierarchy
    # The codes that the rule judges, and for an exclusion those that cause it.
    codes: frozenset[str]
    payable: frozenset[str]

    @classmethod
    def of(cls, rule: Rule, hierarchy: Hierarchy) -> "Extent":
        subject = "not_payable_service" if rule.type == "mutual_exclusion" else "service"
        excluded = hierarchy.members(rule, "excluded_service")
        codes, payable = (
            hierarchy.members(rule, n) - excluded for n in (subject, "payable_service")
        )
        return cls(rule, hierarchy, codes, payable)

    @property
    def is_understood(self) -> bool:
        return not (self.rule.unlinked or self.rule.extra)

    @property
    def states_ages(self) -> bool:
        return self.ages != (0, 130)

    @property
    def ages(self) -> tuple[int, int]:
        return self.rule.get("min_age", 0), self.rule.get("max_age", 130)

    @property
    def dates(self) -> tuple[date, date]:
        return self.rule.get("effective_from", date.min), self.rule.get("effective_to", date.max)

    def scope_contains(self, other: "Extent") -> bool:
        """Whether every line in the other's scope is in this one's, whatever the service."""
        if not (_contains(self.ages, other.ages) and _contains(self.dates, other.dates)):
            return False
        for name in (name for name in _LISTS if name in self.rule.conditions):
            mine = self._members(name)
            theirs = other.rule.values(name)
            if not theirs or not self.hierarchy.includes(mine, theirs):
                return False
        return all(
            self.rule.values(name) == other.rule.values(name) and self.period == other.period
            for name in _COMPARED_WHOLE
            if name in self.rule.conditions
        )

    def scope_meets(self, other: "Extent") -> bool:
        if not (_meets(self.ages, other.ages) and _meets(self.dates, other.dates)):
            return False
        lists = [(self._members(name), other._members(name)) for name in _ONE_PER_LINE]
        return all(not mine or not theirs or mine & theirs for mine, theirs in lists)

    @property
    def period(self) -> tuple[str, int, str | None]:
        """Its unit, length and start, spelled one way: a year is 12 months."""
        default = "day" if self.rule.type == "mutual_exclusion" else "lifetime"
        unit, amount = self.rule.get("period_unit", default), self.rule.get("period_amount", 1)
        for base, sizes in (("month", _MONTHS), ("day", _DAYS)):
            if unit in sizes:
                return base, amount * sizes[unit], None
        return unit, 1 if unit == "lifetime" else amount, self.rule.get("period_start")

    def period_contains(self, other: "Extent") -> bool:
        (unit, length, start), (other_unit, other_length, other_start) = self.period, other.period
        if unit == "lifetime" or other.period == ("day", 1, None):
            return True
        if (unit, other_unit) == ("month", "day"):
            return length * 28 >= other_length
        if unit == "month" and other_unit.endswith("_year"):
            return length >= other_length * 12
        return (unit, start) == (other_unit, other_start) and length >= other_length

    def _members(self, condition: str) -> frozenset[str]:
        return self.hierarchy.members(self.rule, condition)


def _contains(outer: tuple[Any, Any], inner: tuple[Any, Any]) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _meets(first: tuple[Any, Any], second: tuple[Any, Any]) -> bool:
    return first[0] <= second[1] and second[0] <= first[1]
