"""A rule as a plain sentence."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from ..ontology.term import is_billable_code
from .nodes import parse_node, short
from .rule import Rule
from .schema import schema
from .terminology import Terminology

_SCOPES = {
    "body_part": "on {}",
    "place": "when the place of service is {}",
    "modifier": "with {}",
    "risk_category": "for members in the risk category {}",
    "program": "for members of {}",
    "diagnosis": "with a diagnosis of {}",
    "no_diagnosis": "with no diagnosis of {}",
    "prior_service": "after {}",
    "no_prior_service": "with no earlier {}",
}
_DIRECTIONS = {
    "same_or_earlier": "on or after the date of",
    "earlier": "after the date of",
    "either": "before or after",
}


def sentence(rule: Rule, terminology: Terminology) -> str:
    """Says every condition, so that a reviewer who reads only this accepts nothing unseen."""
    words = _Words(rule, terminology)
    subject = "not_payable_service" if rule.type == "mutual_exclusion" else "service"
    services = words.values(subject, "and") or "(no service)"
    if excluded := words.values("excluded_service", "and"):
        services += f", except {excluded}"
    return f"{services[0].upper()}{services[1:]}: {statement(rule, terminology)}."


def statement(rule: Rule, terminology: Terminology) -> str:
    """What the rule says of its services, such as "at most 1 unit in any 6 months"."""
    words = _Words(rule, terminology)
    if rule.type == "mutual_exclusion":
        said = words.exclusion()
    elif rule.type == "non_coverage":
        said = _spaced("not covered", words.scope(), words.look_back())
    else:
        said = words.limitation()
    return ", ".join([said, *words.qualifiers()])


class _Words:
    def __init__(self, rule: Rule, terminology: Terminology) -> None:
        self._rule = rule
        self._terminology = terminology

    def values(self, name: str, conjunction: str = "or") -> str:
        condition = schema().conditions[name]
        if kind := condition.term_kind:
            names = [self._term(kind, term_id) for term_id in self._rule.values(name)]
        else:
            choices = condition.choices
            names = [choices[v].label if v in choices else v for v in self._rule.values(name)]
        names += [f'"{phrase}" (unlinked)' for phrase in self._rule.unlinked.get(name, ())]
        return _listed(names, conjunction)

    def limitation(self) -> str:
        terms = [self._caps(), self._requirement()]
        if lifted := self.values("does_not_require"):
            terms.append(f"does not require {lifted}")
        stated, scope = "; ".join(filter(None, terms)), self.scope()
        is_counted = self._caps() or self._rule.get("min_units") is not None
        look_back = "" if is_counted else self.look_back()
        if not stated or (scope and self._rule.get("covered_only")):
            return "; ".join(filter(None, [_spaced("covered only", scope, look_back), stated]))
        return ", ".join(filter(None, [stated, _spaced(scope, look_back)]))

    def exclusion(self) -> str:
        other = self.values("payable_service") or "(no service)"
        unit, amount = self._rule.get("period_unit", "day"), self._rule.get("period_amount", 1)
        direction = self._rule.get("direction", "same_or_earlier")
        if (unit, amount) == ("day", 1) and direction != "earlier":
            when = f"on the same date as {other}"
        else:
            when = f"{_DIRECTIONS[direction]} {other}, {self._within()}"
        return _spaced("not payable", when, self._same(), self.scope())

    def scope(self) -> str:
        stated = [form.format(v) for name, form in _SCOPES.items() if (v := self.values(name))]
        return " ".join(filter(None, [self._ages(), *stated]))

    def look_back(self) -> str:
        return _spaced(self._within() if self._rule.get("period_unit") else "", self._same())

    def qualifiers(self) -> list[str]:
        rule = self._rule
        stated = {
            "unless there is": self.values("unless"),
            "unless billed with": self.values("unless_modifier"),
            "from": rule.get("effective_from"),
            "through": rule.get("effective_to"),
            "in place of rule": self.values("overrides", "and"),
            **{
                f"where {iri} is": _listed((short(parse_node(value)) for value in values), "or")
                for iri, values in rule.extra.items()
            },
        }
        return [f"{lead} {value}" for lead, value in stated.items() if value]

    def _term(self, kind: str, term_id: str) -> str:
        label = self._terminology.label(kind, term_id)
        code = term_id.rpartition(":")[2]
        if kind == "modifier" and len(code) == 2:
            return f"modifier {code}"
        is_code = kind != "body_part" and (is_billable_code(term_id) or ":" in term_id)
        if len(label) > 1 and label[1].islower():
            label = label[0].lower() + label[1:]
        return f"{label} ({code})" if is_code and code not in label else label

    def _caps(self) -> str:
        units, amount = self._rule.get("max_units"), self._rule.get("max_amount")
        caps = [self._count(units)] if units is not None else []
        caps += [_dollars(amount)] if amount is not None else []
        return f"at most {' and '.join(caps)} {self._per()}" if caps else ""

    def _requirement(self) -> str:
        required, free = self.values("requires", "and"), self._rule.get("min_units")
        beyond = f"beyond {self._count(free)} {self._per()}" if free is not None else ""
        return _spaced(required and f"requires {required}", beyond)

    def _count(self, count: int | Decimal) -> str:
        item, size = self._rule.get("counted_item"), self._rule.get("items_per_unit")
        counted = f"{count} {item or ('unit' if count == 1 else 'units')}"
        return _spaced(counted, f"({size} to a billing unit)" if size else "")

    def _per(self) -> str:
        labels = schema().conditions["per"].choices
        parts = [f"per {labels[part].label}" for part in self._rule.values("per")]
        unit, amount = self._rule.get("period_unit", "lifetime"), self._rule.get("period_amount", 1)
        if unit == "lifetime":
            return _spaced(*parts, "" if "line" in self._rule.values("per") else "per lifetime")
        return _spaced(*parts, "per" if amount == 1 else "in any", self._period())

    def _within(self) -> str:
        unit, amount = self._rule.get("period_unit", "day"), self._rule.get("period_amount", 1)
        if unit == "lifetime":
            return "at any time"
        if amount != 1:
            return f"within {self._period()}"
        return f"within {'the same' if '_' in unit else '1'} {self._period()}"

    def _period(self) -> str:
        unit, amount = self._rule.get("period_unit", "day"), self._rule.get("period_amount", 1)
        label = schema().conditions["period_unit"].choices[unit].label
        start = self._rule.get("period_start")
        return _spaced(label if amount == 1 else f"{amount} {label}s", start and _starting(start))

    def _same(self) -> str:
        parts = self.values("per", "and")
        return parts and f"for the same {parts}"

    def _ages(self) -> str:
        low, high = self._rule.get("min_age"), self._rule.get("max_age")
        if high is None:
            return "" if low is None else f"from age {low}"
        return f"through age {high}" if low is None else f"from age {low} through {high}"


def _starting(month_and_day: str) -> str:
    try:
        day = date.fromisoformat(f"2000-{month_and_day}")
    except ValueError:
        return f"(from {month_and_day})"
    return f"(from {day:%B} {day.day})"


def _dollars(amount: int | Decimal) -> str:
    return f"${amount:,}" if isinstance(amount, int) else f"${amount:,.2f}"


def _spaced(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def _listed(names: Iterable[str], conjunction: str) -> str:
    *first, last = [*names] or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last
