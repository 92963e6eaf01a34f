"""The roles that a span can hold, derived from the ontology."""

from ....kg.schema import schema
from ..mention import CAVEAT

PERIOD = "period"
_PERIOD_PARTS = ("period_amount", "period_unit")
# A reviewer supplies this; no words of a passage state it.
_NOT_IN_TEXT = ("overrides",)


def label_of(condition: str, value: str | None = None) -> str:
    """The label for words that state a value. Only a choice or a rule type is part of it."""
    if condition in (PERIOD, *_PERIOD_PARTS):
        return PERIOD
    if condition == "type" or (condition != CAVEAT and schema().conditions[condition].choices):
        return f"{condition}={value}"
    return condition


def ontology_labels() -> list[str]:
    labels = {CAVEAT, *(label_of("type", name) for name in schema().rule_types)}
    for name, condition in schema().conditions.items():
        if name not in _NOT_IN_TEXT:
            labels.update(label_of(name, choice) for choice in condition.choices or [None])
    return sorted(labels)
