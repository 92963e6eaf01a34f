"""Policies as triples."""

from dataclasses import dataclass

from pyoxigraph import NamedNode, Triple

from .errors import InputError
from .nodes import BG, RDF, last_part, mint, statements
from .store import Store, describe


@dataclass(frozen=True, slots=True)
class Policy:
    name: str
    # MM-DD, for rules that count by plan year and do not say when it starts.
    plan_year_start: str | None = None


def policy_node(name: str) -> NamedNode:
    return mint("policy", name)


def policy_triples(policy: Policy) -> list[Triple]:
    facts = [
        (RDF.type, BG.Policy),
        (BG.id, policy.name),
        (BG.planYearStart, policy.plan_year_start),
    ]
    return statements(policy_node(policy.name), facts)


def policy_names(store: Store) -> list[str]:
    return sorted(map(last_part, store.subjects(RDF.type, BG.Policy)))


def policy_or_new(store: Store, name: str) -> Policy:
    if not name.strip():
        raise InputError("The name of a policy cannot be empty.")
    return Policy(name, describe(store, policy_node(name)).one(BG.planYearStart))


def read_policy(store: Store, name: str) -> Policy:
    if not store.about(policy_node(name)):
        known = ", ".join(policy_names(store))
        advice = f"It has: {known}." if known else "Add one with `extract` or `rules import`."
        raise InputError(f'The store has no policy "{name}". {advice}')
    return policy_or_new(store, name)
