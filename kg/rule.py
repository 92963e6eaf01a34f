"""A benefit rule, and what an extractor proposes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from ..ontology.term import Term
from .passage import Passage

# A condition with many values is a sorted tuple. Whole numbers are int, others Decimal.
Value = tuple[str, ...] | str | bool | int | Decimal | date


@dataclass(frozen=True, slots=True)
class Span:
    """The words that support one value. Offsets refer to the passage's `full_text`."""

    condition: str
    value: str
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Rule:
    """Conditions go by the field names of the ontology; absent ones are left out."""

    id: str
    type: str
    conditions: Mapping[str, Value]
    # Phrases with no term yet, by condition.
    unlinked: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Conditions stated with an editor's own properties: N-Triples terms by property IRI.
    # No engine knows what they mean, so such a rule is not checked.
    extra: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    passage: Passage | None = None
    spans: tuple[Span, ...] = ()
    confidence: float | None = None
    # The extraction method and model, or the imported file.
    origin: str | None = None
    status: str = "proposed"
    version: int = 1
    reviewed_by: str | None = None
    reviewed_at: datetime | None = None

    def get(self, condition: str, default: Any = None) -> Any:
        return self.conditions.get(condition, default)

    def values(self, condition: str) -> tuple[str, ...]:
        """The values of a condition that can have many."""
        return self.get(condition, ())

    @property
    def meaning(self) -> str:
        """Equal for two rules that say the same, wherever they come from."""
        stated = {name: _canonical(value) for name, value in self.conditions.items()}
        phrases = {name: sorted(map(phrase_key, found)) for name, found in self.unlinked.items()}
        return repr(
            (
                self.type,
                sorted(stated.items()),
                sorted(phrases.items()),
                *sorted(self.extra.items()),
            )
        )


def _canonical(value: Value) -> object:
    if isinstance(value, tuple):
        return sorted(value)
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)


def phrase_key(phrase: str) -> str:
    """Unlinked phrases that differ only in case or spacing are one."""
    return " ".join(phrase.casefold().split())


def content_id(rule: Rule) -> str:
    """The id of an extracted rule: the same each time its passage gives the same rule."""
    source = rule.passage.fingerprint if rule.passage else ""
    return "r" + hashlib.sha256(f"{source}\n{rule.meaning}".encode()).hexdigest()[:9]


@dataclass(frozen=True, slots=True)
class Extraction:
    """The candidates that an extractor found in some passages."""

    rules: list[Rule] = field(default_factory=list)
    # Why a passage may hold a rule that was not extracted, by passage id.
    possibly_missed: dict[str, str] = field(default_factory=dict)
    # Codes that the documents themselves define, each with the id of the defining passage.
    defined_terms: list[tuple[Term, str]] = field(default_factory=list)
    # For each kind and unlinked phrase: term ids with their similarity, best first.
    suggestions: dict[tuple[str, str], list[tuple[str, float]]] = field(default_factory=dict)
    # MM-DD, where the documents define their plan year.
    plan_year_start: str | None = None
