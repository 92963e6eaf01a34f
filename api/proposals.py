"""Stores rules as proposed, all or nothing, and keeps apart those that the gate refuses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from ..kg.change import Change
from ..kg.drafts import drop_unused_phrases, put_rules, reasons_by_rule
from ..kg.errors import InputError, listing
from ..kg.policies import Policy, policy_or_new, policy_triples
from ..kg.refusals import Refusal, refusal_node, refusal_triples, refused_ids
from ..kg.rule import Rule, Span
from ..kg.rules import RuleReader, rule_node
from ..reasoning.violations import Refused
from .workspace import Workspace


@dataclass(frozen=True, slots=True)
class ImportResult:
    added: int
    changed: int
    unchanged: int
    # What was assumed in reading the file.
    notice: str = field(default="", kw_only=True)

    def __str__(self) -> str:
        return f"{self.added:,} added, {self.changed:,} changed, {self.unchanged:,} unchanged"


def propose(
    workspace: Workspace,
    policy: str,
    placed: list[tuple[str, Rule]],
    reason: str,
    plan_year_start: str | None = None,
) -> ImportResult:
    """`placed` has each rule with its place in a file, for messages."""
    store, places = workspace.store, _places_by_id(placed)
    judged: list[Rule] = []
    added = changed = 0

    def change_for(incoming: Sequence[Rule]) -> Change:
        nonlocal added, changed
        reader = RuleReader(store)
        stored = {rule.id: reader.read(rule_node(policy, rule.id)) for rule in incoming}
        judged[:] = filter(None, (_successor(stored[rule.id], rule) for rule in incoming))
        added += sum(stored[rule.id] is None for rule in judged)
        changed += sum(stored[rule.id] is not None for rule in judged)
        start = plan_year_start or policy_or_new(store, policy).plan_year_start
        change = Change(policy_triples(Policy(policy, start)))
        put_rules(store, change, policy, judged)
        drop_unused_phrases(store, change)
        mended = refused_ids(store, policy) & stored.keys()
        change.refused = {refusal_node(policy, rule_id): set() for rule_id in mended}
        return change

    with store.session():
        try:
            workspace.commit_in_parts(_overridden_first(placed), change_for, reason)
        except Refused as error:
            if not (reasons := reasons_by_rule(policy, judged, error.reasons)):
                raise
            _keep_apart(
                workspace, policy, [Refusal(r, reasons[r.id]) for r in judged if r.id in reasons]
            )
            problems = [
                f'{place}, id "{rule_id}": {"; ".join(reasons[rule_id])}.'
                for rule_id, place in places.items()
                if rule_id in reasons
            ]
            raise listing(problems, "No rule was stored.") from error
    return ImportResult(added, changed, len(placed) - added - changed)


def still_holds(span: Span, before: Rule, after: Rule) -> bool:
    """Words that supported a value support it no longer once the value has changed."""
    name = span.condition
    if name == "type":
        return before.type == after.type
    stated = after.get(name, ())
    if isinstance(stated, tuple) and (stated or name in after.unlinked):
        return span.value in (*stated, *after.unlinked.get(name, ()))
    return name not in before.unlinked and before.get(name) == after.get(name)


def _keep_apart(workspace: Workspace, policy: str, refusals: list[Refusal]) -> None:
    change = Change()
    for refusal in refusals:
        change.refused[refusal_node(policy, refusal.rule.id)] = refusal_triples(policy, refusal)
    workspace.commit(change, "Keep refused rules apart")


def _overridden_first(placed: list[tuple[str, Rule]]) -> list[Rule]:
    """Each part of a large commit must be sound without those that follow."""
    overriding = {rule.id: ids for _, rule in placed if (ids := rule.values("overrides"))}
    try:
        order = {name: n for n, name in enumerate(TopologicalSorter(overriding).static_order())}
    except CycleError:
        order = dict.fromkeys(overriding, 0)  # The gate names the circle.
    return sorted((rule for _, rule in placed), key=lambda rule: order.get(rule.id, -1))


def _places_by_id(placed: list[tuple[str, Rule]]) -> dict[str, str]:
    places: dict[str, str] = {}
    for place, rule in placed:
        if rule.id in places:
            raise InputError(
                f'{place}: the id "{rule.id}" is used already ({places[rule.id]}). '
                "No rule was stored."
            )
        places[rule.id] = place
    return places


def _successor(stored: Rule | None, rule: Rule) -> Rule | None:
    """What to store for an incoming rule. One that says the same keeps its review."""
    if stored is None:
        return rule
    if stored.meaning == rule.meaning:
        return None
    source = rule if rule.passage and rule.passage.text else stored
    spans = tuple(span for span in source.spans if still_holds(span, stored, rule))
    return replace(
        rule, passage=source.passage, spans=spans, confidence=None, version=stored.version + 1
    )
