"""Rules and their reviews as triples."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from pyoxigraph import NamedNode, Triple

from .change import Change
from .nodes import BG, RDF, Node, Scalar, literal, mint, named, parse_node, statements, term_node
from .passages import passage_node
from .policies import policy_node
from .rule import Rule, Span
from .rules import no_such_rule, rule_node
from .schema import Condition, schema
from .store import Store
from .unlinked import unlinked_node


def rule_triples(policy: str, rule: Rule) -> list[Triple]:
    """The rule and its spans. Its passage, terms and unlinked phrases are written apart."""
    node = rule_node(policy, rule.id)
    spans = {mint("span", policy, rule.id, str(n)): span for n, span in enumerate(rule.spans)}
    facts = [
        (RDF.type, named(schema().rule_types[rule.type].iri)),
        (BG.id, rule.id),
        (BG.policy, policy_node(policy)),
        (BG.status, named(schema().statuses[rule.status].iri)),
        (BG.version, rule.version),
        (BG.origin, rule.origin),
        (BG.confidence, None if rule.confidence is None else round(float(rule.confidence), 3)),
        (BG.passage, rule.passage and passage_node(policy, rule.passage)),
        (BG.reviewedBy, rule.reviewed_by),
        (BG.reviewedAt, rule.reviewed_at),
        *((BG.span, span_node) for span_node in spans),
        *_condition_facts(policy, rule),
        *((NamedNode(iri), parse_node(v)) for iri, values in rule.extra.items() for v in values),
    ]
    return statements(node, facts) + [t for item in spans.items() for t in _span_triples(*item)]


def review_change(
    store: Store, policy: str, ids: Iterable[str], status: str, reviewer: str, time: datetime
) -> Change:
    """Gives rules a status. Those that have it already are left alone."""
    wanted = named(schema().statuses[status].iri)
    review = {BG.status: wanted, BG.reviewedBy: literal(reviewer), BG.reviewedAt: literal(time)}
    change = Change()
    nodes = {rule_node(policy, rule_id): rule_id for rule_id in ids}
    store.read_ahead(nodes)
    for node, rule_id in nodes.items():
        if not (triples := store.about(node)):
            raise no_such_rule(policy, rule_id)
        if Triple(node, BG.status, wanted) not in triples:
            kept = [triple for triple in triples if triple.predicate not in review]
            change.asserted[node] = {*kept, *statements(node, review.items())}
    return change


def _condition_facts(policy: str, rule: Rule) -> Iterator[tuple[NamedNode, Node | Scalar]]:
    conditions = schema().conditions
    for name, value in rule.conditions.items():
        for single in value if isinstance(value, tuple) else (value,):
            yield named(conditions[name].iri), _stored_value(policy, conditions[name], single)
    for name, phrases in rule.unlinked.items():
        for phrase in phrases:
            yield named(conditions[name].iri), unlinked_node(conditions[name].term_kind, phrase)


def _stored_value(policy: str, condition: Condition, value: Any) -> Node | Scalar:
    """A value of the wrong kind is written as it is, for the gate to refuse."""
    if condition.term_kind:
        return term_node(condition.term_kind, value)
    if condition.value_type == "rule":
        return rule_node(policy, value)
    if value in condition.choices:
        return named(condition.choices[value].iri)
    return Decimal(value) if condition.value_type == "decimal" and type(value) is int else value


def _span_triples(node: NamedNode, span: Span) -> list[Triple]:
    facts = [
        (RDF.type, BG.Span),
        (BG.supports, span.condition),
        (BG.value, span.value),
        (BG.start, span.start),
        (BG.end, span.end),
        (BG.text, span.text),
    ]
    return statements(node, facts)
