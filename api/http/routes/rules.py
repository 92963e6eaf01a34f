"""Reading and reviewing rules."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Query
from pydantic import BaseModel, Field

from ....kg import rule as kg
from ....kg.files.rule_records import rule_to_record
from ....kg.history import Commit
from ....kg.passage import Passage
from ....reasoning.conflicts.lint import Kind
from ...rules import LIVE, Seen
from ..errors import Failure, or_not_found
from ..service import AsReader, AsReviewer, Served
from .models import Imported, NewRule, Page, Rule, RuleChanges, Status
from .parameters import Limit, Many, Offset, Segment, Stated, StoredPolicy

router = APIRouter(prefix="/policies/{policy}", tags=["rules"])

_MAY_CONFLICT: dict[int | str, Any] = {
    409: {"model": Failure, "description": "Someone changed the rule after you had read it."}
}


class AsRead(Stated):
    version: int = Field(ge=1, description="The version that you read.")
    status: Status | None = Field(None, description="The status that you read, if it matters.")


class Edit(AsRead):
    changes: RuleChanges


class RuleAsRead(AsRead):
    id: str


class Review(Stated):
    decision: Literal["accept", "reject"]
    rules: Many[RuleAsRead]
    reason: str | None = None


class Reviewed(BaseModel):
    changed: int


class PastRule(BaseModel):
    commit: Commit
    rule: Rule


class Refusal(BaseModel):
    candidate: dict[str, Any]
    reasons: list[str]


class MissedPassage(BaseModel):
    passage: Passage
    reason: str


class Problem(BaseModel):
    kind: Kind
    explanation: str
    rules: list[str]


def _stored_rule(graph: AsReader, name: StoredPolicy, rule_id: Segment) -> kg.Rule:
    with graph, or_not_found():
        return graph.rules.get(name, rule_id)


StoredRule = Annotated[kg.Rule, Depends(_stored_rule)]


@router.get("/rules")
def list_rules(
    graph: AsReader,
    service: Served,
    name: StoredPolicy,
    status: Annotated[tuple[Status, ...], Query()] = LIVE,
    offset: Offset = 0,
    limit: Limit = 100,
) -> Page[Rule]:
    """In the order of their documents."""
    rules = [rule for rule in service.index.rules(name).by_id.values() if rule.status in status]
    return Page(total=len(rules), items=Rule.all_of(graph, rules[offset : offset + limit]))


@router.post("/rules", responses=_MAY_CONFLICT)
def add_rules(
    graph: AsReviewer, policy: Segment, rules: Annotated[Many[NewRule], Body(min_length=1)]
) -> Imported:
    """Stores new rules as proposed, all or nothing. A policy that is new is created."""
    with graph.rules.as_seen(policy, [Seen(rule.id.strip(), 0) for rule in rules]):
        return Imported.of(graph.rules.add(policy, [rule.record() for rule in rules]))


@router.get("/rules/{rule_id}")
def get_rule(graph: AsReader, rule: StoredRule) -> Rule:
    return Rule.all_of(graph, [rule])[0]


@router.patch("/rules/{rule_id}", responses=_MAY_CONFLICT)
def edit_rule(graph: AsReviewer, name: StoredPolicy, rule: StoredRule, edit: Edit) -> Rule:
    """Makes a new version, which is proposed."""
    with graph.rules.as_seen(name, [Seen(rule.id, edit.version, edit.status)]):
        return get_rule(graph, graph.rules.edit(name, rule.id, edit.changes.record()))


@router.get("/rules/{rule_id}/history")
def rule_history(graph: AsReader, name: StoredPolicy, rule: StoredRule) -> list[PastRule]:
    """Every version and review, oldest first."""
    past = graph.rules.history(name, rule.id)
    forms = Rule.all_of(graph, [form for _, form in past])
    return [
        PastRule(commit=commit, rule=form) for (commit, _), form in zip(past, forms, strict=True)
    ]


@router.post("/reviews", responses=_MAY_CONFLICT)
def review_rules(graph: AsReviewer, name: StoredPolicy, review: Review) -> Reviewed:
    """Accepts or rejects rules in one commit, if none has changed since it was read."""
    decide = graph.rules.accept if review.decision == "accept" else graph.rules.reject
    with graph.rules.as_seen(name, [Seen(**rule.model_dump()) for rule in review.rules]):
        return Reviewed(changed=decide(name, [r.id for r in review.rules], reason=review.reason))


@router.get("/refused")
def refused_candidates(graph: AsReader, policy: Segment) -> list[Refusal]:
    """What the gate refused. Adding a mended rule with the same id takes it off this list."""
    with graph, or_not_found():
        found = graph.rules.refused(policy)
    return [Refusal(candidate=rule_to_record(r.rule), reasons=list(r.reasons)) for r in found]


@router.get("/missed")
def possibly_missed(graph: AsReader, name: StoredPolicy) -> list[MissedPassage]:
    """Passages that may hold a rule that was not extracted."""
    return [MissedPassage(passage=p, reason=why) for p, why in graph.rules.possibly_missed(name)]


@router.get("/problems")
def lint_rules(_: AsReader, service: Served, name: StoredPolicy) -> list[Problem]:
    """Contradictions, duplicates and rules that can never apply, the gravest first."""
    return [
        Problem(kind=found.kind, explanation=found.explanation, rules=[r.id for r in found.rules])
        for found in service.index.problems(name) or ()
    ]
