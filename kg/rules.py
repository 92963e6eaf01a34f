"""Finds and reads the rules of a store."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from pyoxigraph import NamedNode, Triple

from ..ontology import namespaces
from .errors import InputError
from .history import Commit, states_of
from .nodes import (
    BG,
    OWL,
    RDF,
    SKOS,
    Description,
    family_and_id,
    last_part,
    literal,
    mint,
    named,
    parts_of,
)
from .passage import Passage
from .passages import as_passage, reading_order
from .policies import policy_node
from .rule import Rule, Span, Value
from .schema import Condition, schema
from .store import ASSERTED, Store, describe, describe_each, select
from .unlinked import is_unlinked

_ANNOTATION_NAMESPACES = (namespaces.RDFS, namespaces.SKOS, namespaces.DCTERMS, namespaces.PROV)


def rule_node(policy: str, rule_id: str) -> NamedNode:
    return mint("rule", policy, rule_id)


def nodes_of_rule(store: Store, policy: str, rule_id: str) -> list[NamedNode]:
    """The stored rule and its spans."""
    node = rule_node(policy, rule_id)
    return [node, *describe(store, node).all(BG.span)]


def annotations_of_rule(store: Store, policy: str, rule_id: str) -> list[Triple]:
    """An editor's notes and classes, which a new version keeps."""
    return [
        triple
        for triple in store.about(rule_node(policy, rule_id))
        if (triple.predicate == RDF.type and triple.object not in _field_names())
        or (triple.predicate not in _known_predicates() and _is_annotation(store, triple.predicate))
    ]


def rules_among(nodes: Iterable[NamedNode]) -> list[tuple[str, str]]:
    """The policy and id of each node that is a rule."""
    parts = (parts_of(node) for node in nodes if family_and_id(node)[0] == "rule")
    return sorted({(ids[0], ids[1]) for ids in parts if len(ids) == 2})


def rules_naming(store: Store, node: NamedNode) -> list[tuple[str, str]]:
    return rules_among(store.subjects(None, node))


def count_rules(store: Store, policy: str) -> Counter[str]:
    """By status."""
    rows = select(
        store,
        f"""SELECT ?status (COUNT(*) AS ?rules) {{
            ?rule bg:policy {policy_node(policy)} LATERAL {{ ?rule bg:status ?status }}
        }} GROUP BY ?status""",
        graphs=[ASSERTED],
    )
    return Counter({_field_names()[status]: int(count.value) for status, count in rows})


def proposed_ids(store: Store, policy: str, min_confidence: float | None) -> list[str]:
    """A rule without a confidence is as sure as any."""
    rows = select(
        store,
        f"""SELECT ?rule {{ ?rule bg:policy {policy_node(policy)} LATERAL {{
            ?rule bg:status bg:Proposed OPTIONAL {{ ?rule bg:confidence ?confidence }}
            FILTER (COALESCE(?confidence, 1) >= {literal(min_confidence or 0)}) }} }}""",
        graphs=[ASSERTED],
    )
    return sorted(last_part(node) for (node,) in rows)


def terms_of(rules: Iterable[Rule]) -> set[tuple[str, str]]:
    """The kind and id of each term that the rules name."""
    conditions = schema().conditions
    return {
        (kind, term_id)
        for rule in rules
        for name in rule.conditions
        if (kind := conditions[name].term_kind)
        for term_id in rule.values(name)
    }


def read_rules(store: Store, policy: str, statuses: Collection[str] | None = None) -> list[Rule]:
    """In the order of their documents, then of their ids."""
    found = RuleReader(store).read_each(store.subjects(BG.policy, policy_node(policy)))
    return in_reading_order(r for r in found if r and (statuses is None or r.status in statuses))


def in_reading_order(rules: Iterable[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: (reading_order(rule.passage), _natural(rule.id)))


def read_rule(store: Store, policy: str, rule_id: str) -> Rule:
    rule = RuleReader(store).read(rule_node(policy, rule_id))
    if rule is None:
        raise no_such_rule(policy, rule_id)
    return rule


def read_rule_history(store: Store, policy: str, rule_id: str) -> list[tuple[Commit, Rule]]:
    """The rule's conditions and status as each commit left them, oldest first."""
    reader = RuleReader(store)
    states = states_of(store, rule_node(policy, rule_id))
    forms = [(commit, reader.as_rule(Description(state))) for commit, state in states]
    return [(commit, rule) for commit, rule in reversed(forms) if rule]


class RuleReader:
    """Reads each passage once, however many rules share it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._passages: dict[NamedNode, Passage] = {}

    def read(self, node: NamedNode) -> Rule | None:
        return next(self.read_each([node])) if self._store.about(node) else None

    def read_each(self, nodes: Sequence[NamedNode]) -> Iterator[Rule | None]:
        store = self._store
        rules = list(describe_each(store, nodes))
        sources = list({node for r in rules for node in r.all(BG.passage)} - self._passages.keys())
        self._passages |= zip(sources, map(as_passage, describe_each(store, sources)), strict=True)
        quoted = [span for about in rules for span in about.all(BG.span)]
        spans = dict(zip(quoted, map(_as_span, describe_each(store, quoted)), strict=True))
        for about in rules:
            passage = self._passages.get(about.one(BG.passage))
            own = sorted(about.all(BG.span) if passage else (), key=lambda n: int(last_part(n)))
            yield self.as_rule(about, passage, tuple(spans[node] for node in own))

    def as_rule(
        self, about: Description, passage: Passage | None = None, spans: tuple[Span, ...] = ()
    ) -> Rule | None:
        names = _field_names()
        if BG.version not in about.objects:
            return None
        conditions: dict[str, Value] = {}
        unlinked: dict[str, tuple[str, ...]] = {}
        for predicate, condition in _conditions():
            if predicate not in about.objects:
                continue
            name, found = condition.name, about.all(predicate)
            if condition.term_kind and (phrases := [n for n in found if is_unlinked(n)]):
                unlinked[name] = tuple(sorted(map(self._phrase, phrases)))
                found = [node for node in found if node not in phrases]
            if values := sorted(self._value(condition, value) for value in found):
                conditions[name] = tuple(values) if condition.many else values[0]
        confidence = about.one(BG.confidence)
        return Rule(
            id=about.one(BG.id),
            type=next(names[found] for found in about.all(RDF.type) if found in names),
            conditions=conditions,
            unlinked=unlinked,
            extra={
                predicate.value: tuple(sorted(map(str, about.objects[predicate])))
                for predicate in about.objects.keys() - _known_predicates()
                if not _is_annotation(self._store, predicate)
            },
            passage=passage,
            spans=spans,
            confidence=None if confidence is None else float(confidence),
            origin=about.one(BG.origin),
            status=names[about.one(BG.status)],
            version=about.one(BG.version),
            reviewed_by=about.one(BG.reviewedBy),
            reviewed_at=about.one(BG.reviewedAt),
        )

    def _value(self, condition: Condition, value: Any) -> Any:
        match condition.value_type:
            case "choice":
                return _field_names()[value]
            case "rule":
                return last_part(value)
            case "term":
                return family_and_id(value)[1]
        return value

    def _phrase(self, node: NamedNode) -> str:
        return describe(self._store, node).one(SKOS.prefLabel, last_part(node))


def _as_span(about: Description) -> Span:
    return Span(*map(about.one, (BG.supports, BG.value, BG.start, BG.end, BG.text)))


@cache
def _conditions() -> list[tuple[NamedNode, Condition]]:
    return [(named(condition.iri), condition) for condition in schema().conditions.values()]


@cache
def _known_predicates() -> set[NamedNode]:
    about_rule = "id policy status version origin confidence passage reviewedBy reviewedAt span"
    return {RDF.type, *dict(_conditions()), *(getattr(BG, name) for name in about_rule.split())}


def _is_annotation(store: Store, predicate: NamedNode) -> bool:
    is_declared = OWL.AnnotationProperty in describe(store, predicate).all(RDF.type)
    return is_declared or predicate.value.startswith(_ANNOTATION_NAMESPACES)


@cache
def _field_names() -> dict[NamedNode, str]:
    choices = [condition.choices for condition in schema().conditions.values()]
    tables = (schema().rule_types, schema().statuses, *choices)
    return {named(entry.iri): name for table in tables for name, entry in table.items()}


def no_such_rule(policy: str, rule_id: str) -> InputError:
    return InputError(f'Policy "{policy}" has no rule "{rule_id}". `rules list` shows the ids.')


@lru_cache(maxsize=100_000)
def _natural(rule_id: str) -> str:
    """Sorts r2 before r10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), rule_id)
