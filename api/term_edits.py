"""Edits to the terminology, as changes for the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..kg.change import Change
from ..kg.drafts import drop_unused_phrases, put_rules
from ..kg.errors import InputError
from ..kg.nodes import SKOS, family_and_id, statements, term_node
from ..kg.rule import Rule, phrase_key
from ..kg.rules import read_rule, rules_naming
from ..kg.schema import schema
from ..kg.store import INFERRED, Store
from ..kg.terms import combined, put_term, read_term
from ..kg.unlinked import UnlinkedPhrase
from ..ontology.term import Term


def put_terms(store: Store, terms: Iterable[Term]) -> Change:
    change = Change()
    for term in terms:
        put_term(store, change, term)
    return change


def merging(store: Store, source: Term, target: Term) -> Change:
    """The source stays, deprecated, below the target, so that claims with its code still count."""
    kind, node = source.kind, term_node(target.kind, target.id)
    if source.id == target.id:
        raise InputError(f'"{source.id}" cannot be merged into itself.')
    below = {family_and_id(n)[1] for n in store.subjects(SKOS.broaderTransitive, node, INFERRED)}
    names = replace(source, label=target.label, synonyms=(*source.synonyms, source.label))
    merged = combined(target, names)
    parents = set(merged.parents) - below - {source.id, target.id}
    terms = [
        replace(merged, parents=tuple(parents)),
        Term(kind, source.id, source.label, parents=(target.id,), successor=target.id),
    ]
    for child_node in set(store.subjects(SKOS.broader, term_node(kind, source.id))) - {node}:
        if child := read_term(store, *family_and_id(child_node)):
            terms.append(replace(child, parents=tuple({*child.parents, target.id} - {source.id})))
    change = put_terms(store, terms)
    _rewrite(
        store, change, rules_naming(store, term_node(kind, source.id)), kind, source.id, [target.id]
    )
    return change


def linking(store: Store, entry: UnlinkedPhrase, term_ids: Sequence[str]) -> Change:
    """A single term gains the phrase as a synonym, so that later extractions find it."""
    change = Change()
    _rewrite(store, change, entry.rules, entry.kind, entry.phrase, term_ids, is_phrase=True)
    if len(term_ids) == 1:
        node = term_node(entry.kind, term_ids[0])
        if known := change.asserted.get(node) or store.about(node):
            change.put([*known, *statements(node, [(SKOS.altLabel, entry.phrase)])])
    drop_unused_phrases(store, change)
    return change


def _rewrite(
    store: Store,
    change: Change,
    rules: list[tuple[str, str]],
    kind: str,
    old: str,
    new: Sequence[str],
    *,
    is_phrase: bool = False,
) -> None:
    """Gives each rule a new version with the same status."""
    for policy in dict(rules):
        stored = [read_rule(store, policy, rule_id) for name, rule_id in rules if name == policy]
        put_rules(
            store, change, policy, [_substituted(r, kind, old, new, is_phrase) for r in stored]
        )


def _substituted(rule: Rule, kind: str, old: str, new: Sequence[str], is_phrase: bool) -> Rule:
    def is_old(value: str) -> bool:
        return phrase_key(value) == phrase_key(old) if is_phrase else value == old

    conditions, unlinked, spans = dict(rule.conditions), dict(rule.unlinked), list(rule.spans)
    for name in (c.name for c in schema().conditions.values() if c.term_kind == kind):
        ids, phrases = rule.values(name), rule.unlinked.get(name, ())
        if not any(map(is_old, phrases if is_phrase else ids)):
            continue
        conditions[name] = tuple(sorted({*(i for i in ids if is_phrase or i != old), *new}))
        unlinked[name] = tuple(p for p in phrases if not (is_phrase and is_old(p)))
        words = [span for span in spans if span.condition == name and is_old(span.value)]
        spans = [span for span in spans if span not in words]
        spans += [replace(span, value=term_id) for span in words for term_id in new]
    return replace(
        rule,
        conditions=conditions,
        unlinked={name: phrases for name, phrases in unlinked.items() if phrases},
        spans=tuple(spans),
        version=rule.version + 1,
    )
