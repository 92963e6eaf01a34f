"""A rule in the making."""

from dataclasses import dataclass, field, replace
from typing import Any

from ....kg.passage import Passage
from ....kg.rule import Rule, Span, content_id
from ....kg.schema import schema
from ..mention import Mention
from ..wording import overlap
from .clauses import Clause
from .facts import ANCHORS, SCOPES, SERVICE_ROLES, Fact, having


@dataclass(slots=True, eq=False)
class Draft:
    clause: Clause
    facts: list[Fact]
    # Other clauses whose words bear on it: those that gave its subject or its verb.
    sources: list[Clause] = field(default_factory=list)
    # Where the clause refers to its service by a shorter name than the one that it was given.
    stand_ins: set[int] = field(default_factory=set)
    # How many words of its clause say something that it does not hold.
    unexplained: int = 0
    # Its services stand in several places of the sentence, not in one list.
    is_scattered: bool = False
    # Its payable service is only the one that was last spoken of.
    guesses_payable: bool = False
    # Why it must not become a rule, in words for a reviewer.
    problem: str | None = None
    # A circumstance of coverage was left out, which makes the rule accuse no more than the text.
    partial: bool = False
    # The model never learned such statements, so its silence says nothing against this one.
    is_beyond_the_model: bool = False
    by_model: bool = False
    # For a draft by the model: its chance that no mention is wrongly in the rule or left out;
    # the caveats that it is sure of; whether such a draft by patterns would be withheld.
    certainty: float = 0.0
    caveats: list[Mention] = field(default_factory=list)
    is_doubted: bool = False
    # What speaks for and against it, and the chance that it is right.
    signs: dict[str, float] = field(default_factory=dict)
    confidence: float = 0.0

    def get(self, *conditions: str) -> list[Fact]:
        return having(self.facts, *conditions)

    def values(self, *conditions: str) -> set[Any]:
        return {fact.value for fact in self.get(*conditions)}

    def words(self, text: str) -> str:
        """The words of its clause and of the clauses that bear on it."""
        return " ".join(text[clause.start : clause.end] for clause in (self.clause, *self.sources))

    def is_own(self, fact: Fact) -> bool:
        """Whether the fact's words are in its clause."""
        return self.clause.start <= fact.start < self.clause.end

    def drop(self, *conditions: str) -> None:
        self.facts = [fact for fact in self.facts if fact.condition not in conditions]

    def withhold(self, problem: str) -> None:
        self.problem = self.problem or problem

    def agreement(self, other: "Draft") -> float:
        """The share of their facts that two drafts have in common."""
        mine, theirs = ({(f.condition, f.value) for f in draft.facts} for draft in (self, other))
        return 2 * len(mine & theirs) / (len(mine) + len(theirs))

    def shares_words(self, other: "Draft") -> bool:
        """Whether both rest on the same words, and so are readings of one statement."""
        return any(overlap(mine, theirs) for mine in self._grounds for theirs in other._grounds)

    @property
    def _grounds(self) -> list[Fact]:
        stated = [fact for fact in self.facts if fact.condition not in SERVICE_ROLES]
        own = [f for f in stated if self.clause.segment.start <= f.start < self.clause.segment.end]
        return [*having(stated, *ANCHORS), *own]

    @property
    def type(self) -> str:
        cues = self.values("type")
        if "mutual_exclusion" in cues:
            return "mutual_exclusion"
        return "non_coverage" if "non_coverage" in cues else "service_limitation"

    @property
    def subject(self) -> str:
        """The condition that holds the services which the rule judges."""
        return "not_payable_service" if self.type == "mutual_exclusion" else "service"

    @property
    def is_anchored(self) -> bool:
        return bool(self.get(*ANCHORS))

    @property
    def is_scope_alone(self) -> bool:
        return not self.is_anchored and bool(self.get(*SCOPES))


def as_rule(draft: Draft, passage: Passage, origin: str) -> Rule:
    stated: dict[str, list[Any]] = {}
    unlinked: dict[str, tuple[str, ...]] = {}
    spans: list[Span] = []
    text = passage.full_text
    for fact in sorted(draft.facts, key=lambda fact: fact.start):
        for name, value in _conditions(fact):
            if name != "type" and draft.type not in schema().conditions[name].rule_types:
                continue
            spans.append(Span(name, str(value), fact.start, fact.end, text[fact.start : fact.end]))
            if not fact.linked:
                unlinked[name] = tuple(sorted({*unlinked.get(name, ()), value}))
            elif name != "type":
                stated.setdefault(name, []).append(value)
    conditions = {
        name: tuple(sorted(set(stated[name]))) if condition.many else stated[name][0]
        for name, condition in schema().conditions.items()
        if name in stated
    }
    evidence = tuple(dict.fromkeys(spans))
    rule = Rule(
        "", draft.type, conditions, unlinked, passage=passage, spans=evidence, origin=origin
    )
    return replace(rule, id=content_id(rule))


def _conditions(fact: Fact) -> list[tuple[str, Any]]:
    if fact.condition == "period":
        return list(zip(("period_amount", "period_unit"), fact.value, strict=True))
    return [(fact.condition, fact.value)]
