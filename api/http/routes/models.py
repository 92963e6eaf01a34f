"""What the API answers with, where that is not one of the facade's own data classes."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, create_model

from ....kg import rule as kg
from ....kg.coding import Coding as StoredCoding
from ....kg.files.rule_records import rule_to_record
from ....kg.history import Commit
from ....kg.schema import Condition, schema
from ... import effects
from ...facade import BenefitGraph
from ..notices import warnings_so_far
from .parameters import Many

MOST_TRIPLES = 1000

Item = TypeVar("Item")

if TYPE_CHECKING:
    RuleType = str
    Status = str
    TermKind = str
else:
    RuleType = Literal[*schema().rule_types]
    Status = Literal[*schema().statuses]
    TermKind = Literal[*schema().term_kinds]

_VALUE_TYPES = {
    "integer": StrictInt,
    "decimal": StrictInt | Annotated[float, Field(strict=True, allow_inf_nan=False)],
    "boolean": StrictBool,
    "date": date,
}


class Page(BaseModel, Generic[Item]):
    total: int
    items: list[Item]


def _field(condition: Condition) -> Any:
    one: Any = _VALUE_TYPES.get(condition.value_type, str)
    one = Literal[*condition.choices] if condition.choices else one  # type: ignore[valid-type]
    return (Many[one] if condition.many else one) | None, Field(
        None, description=condition.definition
    )


if TYPE_CHECKING:
    Conditions = BaseModel
else:
    Conditions = create_model(
        "Conditions", **{name: _field(entry) for name, entry in schema().conditions.items()}
    )


class RuleChanges(Conditions):
    """The fields to change. Null removes a condition."""

    # The reader of rules refuses an unknown field, and names the nearest.
    model_config = ConfigDict(extra="allow")

    type: RuleType | None = None
    unlinked: dict[str, Many[str]] | None = None

    def record(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)


class NewRule(RuleChanges):
    """A rule as `rules export` writes it."""

    id: str


class Evidence(BaseModel):
    """Span offsets count in the headings, lead-ins, header row, text and notes, a line each."""

    document: str
    page: int | None
    start: int
    end: int
    headings: list[str]
    lead_ins: list[str]
    columns: list[str]
    text: str
    notes: list[str]
    spans: list[kg.Span]


class Rule(Conditions):
    id: str
    type: RuleType
    sentence: str
    status: Status
    version: int
    unlinked: dict[str, list[str]] | None = None
    extra: dict[str, list[str]] | None = None
    passage: str | None = None
    evidence: Evidence | None = None
    confidence: float | None = None
    origin: str | None = None
    reviewed_by: str | None = None
    reviewed_at: datetime | None = None

    @classmethod
    def all_of(cls, graph: BenefitGraph, rules: list[kg.Rule]) -> list[Self]:
        worded = zip(rules, graph.rules.sentences(rules), strict=True)
        return [cls(**rule_to_record(rule), sentence=sentence) for rule, sentence in worded]


class RuleKey(BaseModel):
    policy: str
    id: str

    @classmethod
    def all_of(cls, keys: Iterable[tuple[str, str]]) -> list[Self]:
        return [cls(policy=policy, id=rule_id) for policy, rule_id in keys]


class Effect(BaseModel):
    commit: Commit | None = Field(description="Null for a dry run, and where nothing changes.")
    added: Page[str] = Field(description=f"The first {MOST_TRIPLES} triples, as in N-Triples.")
    removed: Page[str]
    touched_rules: list[RuleKey]
    warnings: list[str]

    @classmethod
    def of(cls, effect: effects.Effect) -> Self:
        added, removed = (
            Page[str](total=len(triples), items=[f"{t} ." for t in triples[:MOST_TRIPLES]])
            for triples in (effect.added, effect.removed)
        )
        return cls(
            commit=effect.commit,
            added=added,
            removed=removed,
            touched_rules=RuleKey.all_of(effect.touched_rules),
            warnings=warnings_so_far(),
        )


class Imported(BaseModel):
    added: int
    changed: int
    unchanged: int
    notice: str = Field(description="What was assumed in reading the file.")
    effect: Effect | None = None

    @classmethod
    def of(cls, result: Any) -> Self:
        effect = Effect.of(result.effect) if hasattr(result, "effect") else None
        told = {name: getattr(result, name) for name in cls.model_fields.keys() - {"effect"}}
        return cls(**told, effect=effect)


class Extracted(BaseModel):
    """Rules go by their ids. `changed` gives the new rule for each old one."""

    commit: Commit | None
    passages: int
    proposed: list[str]
    unchanged: int
    changed: dict[str, str]
    gone: list[str]
    withdrawn: list[str]
    outdated: list[str]
    refused: list[str]
    possibly_missed: int


class Quote(BaseModel):
    start: int
    end: int
    text: str | None = Field(description="Null where the graph does not keep the note's text.")


class Code(BaseModel):
    code: str
    label: str
    score: float | None
    evidence: list[Quote]
    status: Status
    reviewed_by: str | None
    reviewed_at: datetime | None


class Coding(BaseModel):
    id: str
    system: str
    model: str | None
    budget: str | None
    codes: list[Code]
    ancestors: list[str]

    @classmethod
    def of(cls, coding: StoredCoding) -> Self:
        return cls(**coding.record(reviews=True))


class Coded(BaseModel):
    codings: list[Coding]
    commit: Commit | None


class Validated(BaseModel):
    violations: list[str]
