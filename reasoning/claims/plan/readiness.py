"""How much of a rule can run without accusing wrongly, and why the rest cannot.

A part that cannot be read is never dropped. It stays as an unknown, so that it also keeps
other rules from accusing where it might have replaced or excused them.
"""

from dataclasses import dataclass, field

from ....kg.rule import Rule
from ..kernel import truth
from ..kernel.layout import FACETS
from ..results import NotChecked
from .terms import NO_CODES, CodeSet, Resolver

# The kind of term that each list holds. Scope is in the order in which findings name it.
SCOPE_KINDS = {
    "place": "place",
    "diagnosis": "diagnosis",
    "no_diagnosis": "diagnosis",
    "body_part": "body_part",
    "modifier": "modifier",
    "program": "program",
    "risk_category": "risk_category",
    "prior_service": "service",
    "no_prior_service": "service",
}
_SERVICE_LISTS = ("service", "not_payable_service", "payable_service", "excluded_service")
_TERM_KINDS = (
    SCOPE_KINDS | dict.fromkeys(_SERVICE_LISTS, "service") | {"unless_modifier": "modifier"}
)

REQUIREMENTS = {
    "prior_authorization": truth.PRIOR_AUTHORIZATION,
    "medical_necessity": truth.MEDICAL_NECESSITY,
    "documentation": truth.DOCUMENTATION,
    "utilization_review": truth.UTILIZATION_REVIEW,
    "prescription": truth.PRESCRIPTION,
}
_CHOICES = {
    "requires": set(REQUIREMENTS),
    "does_not_require": set(REQUIREMENTS),
    "unless": set(REQUIREMENTS),
    "per": {*FACETS, "line"},
    "direction": {"earlier", "same_or_earlier", "either"},
    "period_unit": {
        *("day", "week", "month", "year", "lifetime"),
        *("calendar_month", "calendar_year", "plan_year"),
    },
}
_EVERY_TYPE = {
    *SCOPE_KINDS,
    *("excluded_service", "min_age", "max_age", "unless", "unless_modifier", "overrides", "per"),
    *("period_amount", "period_unit", "period_start", "effective_from", "effective_to"),
}
_KNOWN = {
    "non_coverage": {*_EVERY_TYPE, "service"},
    "mutual_exclusion": {*_EVERY_TYPE, "payable_service", "not_payable_service", "direction"},
    "service_limitation": {
        *_EVERY_TYPE,
        *("service", "max_units", "min_units", "max_amount", "counted_item", "items_per_unit"),
        *("covered_only", "requires", "does_not_require"),
    },
}
# A rule can run with these read in part, as long as each has something that can be read.
_ALTERNATIVES = {*SCOPE_KINDS, "service", "not_payable_service", "payable_service"}
# Left unread, these can only turn a violation into a review, or leave a requirement unasked.
_HARMLESS = {"unless", "unless_modifier", "requires", "does_not_require"}
_VISITS = ("visit", "visits", "session", "sessions")
UNLINKED = "is not linked to a term"


@dataclass(slots=True)
class Reading:
    """A rule with its terms as codes."""

    rule: Rule
    codes: dict[str, CodeSet] = field(default_factory=dict)
    # What could not be read, by condition.
    gaps: dict[str, list[str]] = field(default_factory=dict)
    runs: bool = True
    # False where the rule holds something that may narrow its scope in an unknown way.
    scope_is_known: bool = True
    can_count_units: bool = True

    def states(self, condition: str) -> bool:
        return condition in self.rule.conditions or condition in self.gaps

    def codes_of(self, condition: str) -> CodeSet:
        return self.codes.get(condition, NO_CODES)

    @property
    def subject(self) -> str:
        """The list of the services that the rule judges."""
        return "not_payable_service" if self.rule.type == "mutual_exclusion" else "service"

    @property
    def is_capped(self) -> bool:
        return self.states("max_units") or self.states("max_amount")

    @property
    def counts_visits(self) -> bool:
        item = self.rule.get("counted_item", "").lower()
        return item in _VISITS and not self.rule.get("items_per_unit")

    @property
    def states_ages(self) -> bool:
        return "min_age" in self.rule.conditions or "max_age" in self.rule.conditions

    @property
    def is_coverage(self) -> bool:
        """Whether it means "covered only when"."""
        others = ("max_units", "max_amount", "min_units", "requires", "does_not_require")
        scope_alone = not any(map(self.states, others))
        return self.rule.type == "service_limitation" and (
            scope_alone or bool(self.rule.get("covered_only"))
        )

    def requirements(self, condition: str) -> int:
        return sum(REQUIREMENTS.get(name, 0) for name in set(self.rule.values(condition)))

    def not_checked(self) -> NotChecked | None:
        if not self.gaps:
            return None
        reason = "; ".join(gap for gaps in self.gaps.values() for gap in gaps)
        return NotChecked(self.rule.id, not self.runs, f"{reason[0].upper()}{reason[1:]}.")

    def add_gap(self, condition: str, reason: str) -> None:
        self.gaps.setdefault(condition, []).append(reason)


def read_rule(rule: Rule, resolver: Resolver) -> Reading:
    reading = Reading(rule)
    _read_conditions(reading, resolver)
    for name in reading.gaps:
        if name in _ALTERNATIVES and name in _KNOWN.get(rule.type, ()):
            reading.runs &= bool(reading.codes_of(name))
        elif name not in _HARMLESS or name not in _KNOWN.get(rule.type, ()):
            reading.runs = reading.scope_is_known = False
    _check_completeness(reading)
    return reading


def _read_conditions(reading: Reading, resolver: Resolver) -> None:
    rule = reading.rule
    known = _KNOWN.get(rule.type, set())
    for name, value in rule.conditions.items():
        if name not in known:
            reading.add_gap(name, f"the engine does not know {name} on a {rule.type} rule")
        if name in _TERM_KINDS:
            reading.codes[name], empty = resolver.resolve(_TERM_KINDS[name], rule.values(name))
            for term_id in empty:
                reading.add_gap(name, f'{_words(name)} "{term_id}" has no code that a claim shows')
        elif name in _CHOICES:
            for choice in value if isinstance(value, tuple) else [value]:
                if choice not in _CHOICES[name]:
                    reading.add_gap(name, f'the engine does not know {name} "{choice}"')
    for name in rule.extra:
        reading.add_gap(name, f"the engine does not know the condition {name}")
    for name, phrases in rule.unlinked.items():
        for phrase in phrases:
            reading.add_gap(name, f'{_words(name)} "{phrase}" {UNLINKED}')


def _words(condition: str) -> str:
    return condition.replace("_", " ")


def _check_completeness(reading: Reading) -> None:
    rule = reading.rule
    faults = {}
    for name in (reading.subject, *(["payable_service"] * (rule.type == "mutual_exclusion"))):
        if not reading.states(name):
            faults[name] = f"it names no {name}"
    if reading.states("period_amount") and not reading.states("period_unit"):
        faults["period_unit"] = "its period has a length but no unit"
    if reading.states("min_units") and not reading.states("requires"):
        faults["min_units"] = "it has min_units but requires nothing"
    if rule.type == "mutual_exclusion" and "line" in rule.values("per"):
        faults["per"] = "an exclusion per line has no other line to look at"
    for name, fault in faults.items():
        reading.add_gap(name, fault)
        reading.runs = False

    if rule.get("counted_item") and not (rule.get("items_per_unit") or reading.counts_visits):
        reason = f"it counts {rule.get('counted_item')}, with no items_per_unit for a billing unit"
        reading.add_gap("counted_item", reason)
        reading.can_count_units = False
    if reading.gaps and rule.type == "service_limitation":
        counts = reading.can_count_units
        reading.runs &= bool(
            reading.is_coverage
            or reading.states("max_amount")
            or (reading.states("max_units") and counts)
            or (reading.requirements("requires") and (counts or not reading.states("min_units")))
            or reading.requirements("does_not_require")
        )
