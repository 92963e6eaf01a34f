"""A rule as the fields of a form, which the ontology and the shapes define, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData

from ....kg.constraints import Constraint, constraints
from ....kg.rule import Rule
from ....kg.rules import terms_of
from ....kg.schema import Condition, schema
from ....kg.terminology import Terminology
from ....kg.terms import read_labels
from ....ontology.term import is_billable_code
from ...facade import BenefitGraph
from ..views import term_name


@dataclass(frozen=True, slots=True)
class Field:
    condition: Condition
    constraint: Constraint
    # Each value as a form sends it, and as people read it.
    values: dict[str, str]
    phrases: tuple[str, ...]

    @property
    def is_stated(self) -> bool:
        return bool(self.values or self.phrases)

    @property
    def groups(self) -> dict[str, str]:
        """The values that stand for codes which the reviewer does not see."""
        is_service = self.condition.term_kind == "service"
        return {
            i: name for i, name in self.values.items() if is_service and not is_billable_code(i)
        }

    @property
    def wording(self) -> str:
        return "; ".join([*self.values.values(), *(f"“{p}” (unlinked)" for p in self.phrases)])


def all_fields(graph: BenefitGraph, rule: Rule) -> list[Field]:
    labels = _labels(graph, [rule])
    return [_field(rule, condition, labels) for condition in schema().conditions.values()]


def stated_fields(graph: BenefitGraph, rules: Sequence[Rule]) -> dict[str, list[Field]]:
    """By rule id."""
    labels, conditions = _labels(graph, rules), schema().conditions.values()
    return {
        rule.id: [
            _field(rule, condition, labels)
            for condition in conditions
            if condition.name in rule.conditions or condition.name in rule.unlinked
        ]
        for rule in rules
    }


def read_changes(form: FormData) -> dict[str, Any]:
    """Every field, in the exchange format. One that the type of rule cannot have is emptied."""
    rule_type = form.get("type")
    changes: dict[str, Any] = {"type": rule_type, "unlinked": {}}
    for name, condition in schema().conditions.items():
        applies = rule_type in condition.rule_types
        stated = [text for value in form.getlist(name) if (text := str(value).strip())]
        changes[name] = stated if applies and stated else None
        if applies and (phrases := form.getlist(f"unlinked.{name}")):
            changes["unlinked"][name] = phrases
    return changes


def _labels(graph: BenefitGraph, rules: Sequence[Rule]) -> Terminology:
    with graph:
        return read_labels(graph.workspace.store, terms_of(rules))


def _field(rule: Rule, condition: Condition, labels: Terminology) -> Field:
    def worded(value: Any) -> tuple[str, str]:
        if isinstance(value, bool):
            return str(value).lower(), "yes" if value else "no"
        if term := condition.term_kind and labels.get(condition.term_kind, value):
            return value, term_name(term)
        choice = condition.choices.get(value)
        return str(value), choice.label if choice else str(value)

    stated = rule.get(condition.name, ())
    values = dict(map(worded, stated if isinstance(stated, tuple) else [stated]))
    phrases = rule.unlinked.get(condition.name, ())
    return Field(condition, constraints()[condition.name], values, phrases)
