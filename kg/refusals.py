"""Candidates that the gate refused, kept apart for a person to mend."""

import json
from dataclasses import dataclass
from decimal import Decimal

from pyoxigraph import NamedNode, Triple

from .files.rule_records import rule_from_record, rule_to_json
from .nodes import BG, RDF, last_part, mint, statements
from .passages import reading_order
from .policies import policy_node
from .rule import Rule
from .store import REFUSED, Store, describe


@dataclass(frozen=True, slots=True)
class Refusal:
    rule: Rule
    reasons: tuple[str, ...]


def refusal_node(policy: str, rule_id: str) -> NamedNode:
    return mint("refused", policy, rule_id)


def refusal_triples(policy: str, refusal: Refusal) -> set[Triple]:
    facts = [
        (RDF.type, BG.RefusedCandidate),
        (BG.id, refusal.rule.id),
        (BG.policy, policy_node(policy)),
        (BG.candidate, rule_to_json(refusal.rule)),
        *((BG.reason, reason) for reason in refusal.reasons),
    ]
    return set(statements(refusal_node(policy, refusal.rule.id), facts))


def refused_ids(store: Store, policy: str) -> set[str]:
    return set(map(last_part, store.subjects(BG.policy, policy_node(policy), REFUSED)))


def read_refusals(store: Store, policy: str) -> list[Refusal]:
    refusals = []
    for node in store.subjects(BG.policy, policy_node(policy), REFUSED):
        about = describe(store, node, REFUSED)
        rule = rule_from_record(json.loads(about.one(BG.candidate), parse_float=Decimal))
        refusals.append(Refusal(rule, tuple(sorted(about.all(BG.reason)))))
    return sorted(refusals, key=lambda found: (reading_order(found.rule.passage), found.rule.id))
