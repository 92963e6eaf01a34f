"""Turns edits to rules into one change, with all that the rules need and nothing left over."""

from collections.abc import Collection, Iterable, Mapping

from pyoxigraph import NamedNode

from .change import Change
from .nodes import term_node
from .passages import document_triples, passage_node, passage_triples
from .rule import Rule
from .rule_triples import rule_triples
from .rules import annotations_of_rule, nodes_of_rule, terms_of
from .stated_codes import terms_for_stated_codes
from .store import Store
from .terms import term_triples
from .unlinked import (
    Suggestions,
    is_unlinked,
    nodes_of_phrase,
    phrases_of,
    unlinked_node,
    unlinked_triples,
)


def put_rules(
    store: Store,
    change: Change,
    policy: str,
    rules: list[Rule],
    suggestions: Mapping[tuple[str, str], Suggestions] | None = None,
) -> None:
    """Adds or replaces rules, with the passages, codes and phrases that are not there yet."""

    def is_missing(node: NamedNode) -> bool:
        return not change.asserted[node] if node in change.asserted else not store.about(node)

    delete_rules(store, change, policy, [rule.id for rule in rules])
    for rule in rules:
        change.put(rule_triples(policy, rule) + annotations_of_rule(store, policy, rule.id))
    passages = {rule.passage for rule in rules if rule.passage}
    change.put(document_triples(policy, (passage.document for passage in passages)))
    for passage in passages:
        if is_missing(passage_node(policy, passage)):
            change.put(passage_triples(policy, passage))
    for term in terms_for_stated_codes(store, terms_of(rules)):
        if term_node(term.kind, term.id) not in change.asserted:
            change.put(term_triples(term))
    for key in phrases_of(rules):
        if is_missing(unlinked_node(*key)):
            change.put(unlinked_triples(*key, (suggestions or {}).get(key, [])))


def delete_rules(store: Store, change: Change, policy: str, ids: Iterable[str]) -> None:
    for rule_id in ids:
        change.delete(nodes_of_rule(store, policy, rule_id))


def drop_unused_phrases(store: Store, change: Change) -> None:
    """Deletes the unlinked phrases whose last rule the change alters or deletes."""
    before = {
        triple.object
        for subject in change.asserted
        for triple in store.about(subject)
        if isinstance(triple.object, NamedNode) and is_unlinked(triple.object)
    }
    for node in unused(store, change, before):
        change.delete(nodes_of_phrase(store, node))


def unused(store: Store, change: Change, nodes: Collection[NamedNode]) -> list[NamedNode]:
    """The nodes to which nothing will refer after the change."""
    if not nodes:
        return []
    named = {triple.object for triples in change.asserted.values() for triple in triples}
    return [
        node
        for node in nodes
        if node not in named and all(user in change.asserted for user in store.subjects(None, node))
    ]


def reasons_by_rule(
    policy: str, rules: Iterable[Rule], reasons: Mapping[NamedNode, list[str]]
) -> dict[str, tuple[str, ...]]:
    """The gate's reasons for each rule id, with those against the rule's spans and passage."""
    found = {}
    for rule in rules:
        nodes = dict.fromkeys(triple.subject for triple in rule_triples(policy, rule))
        evidence = [passage_node(policy, rule.passage)] if rule.passage else []
        texts = [text for node in (*nodes, *evidence) for text in reasons.get(node, ())]  # type: ignore[call-overload]
        if texts:
            found[rule.id] = tuple(dict.fromkeys(texts))
    return found
