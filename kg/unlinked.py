"""Phrases that stand in rules because no term matches them."""

from collections.abc import Iterable
from dataclasses import dataclass

from pyoxigraph import NamedNode, Triple

from ..ontology.namespaces import BASE
from .nodes import BG, RDF, SKOS, family_and_id, last_part, mint, named, statements, term_node
from .rule import Rule, phrase_key
from .schema import schema
from .store import Store, describe

Suggestions = list[tuple[str, float]]


@dataclass(frozen=True, slots=True)
class UnlinkedPhrase:
    kind: str
    phrase: str
    # Term ids with their similarity, best first.
    suggestions: Suggestions
    # The policy and id of each rule that uses the phrase.
    rules: list[tuple[str, str]]


def unlinked_node(kind: str | None, phrase: str) -> NamedNode:
    return mint("unlinked", kind or "", phrase_key(phrase))


def is_unlinked(node: NamedNode) -> bool:
    return node.value.startswith(BASE + "unlinked:")


def phrases_of(rules: Iterable[Rule]) -> list[tuple[str, str]]:
    """The kind and wording of each unlinked phrase."""
    return [
        (schema().conditions[name].term_kind or "", phrase)
        for rule in rules
        for name, phrases in rule.unlinked.items()
        for phrase in phrases
    ]


def unlinked_triples(kind: str, phrase: str, suggestions: Suggestions) -> list[Triple]:
    ranked = {
        mint("suggestion", kind, phrase_key(phrase), str(rank)): suggestion
        for rank, suggestion in enumerate(suggestions, 1)
    }
    facts = [
        (RDF.type, BG.UnlinkedTerm),
        (RDF.type, named(schema().term_kinds[kind].iri)),
        (SKOS.prefLabel, phrase),
        *((BG.suggestion, node) for node in ranked),
    ]
    triples = statements(unlinked_node(kind, phrase), facts)
    for node, (term_id, similarity) in ranked.items():
        facts = [
            (RDF.type, BG.Suggestion),
            (BG.suggestedTerm, term_node(kind, term_id)),
            (BG.similarity, min(max(round(float(similarity), 3), 0.0), 1.0)),
        ]
        triples += statements(node, facts)
    return triples


def nodes_of_phrase(store: Store, node: NamedNode) -> list[NamedNode]:
    return [node, *describe(store, node).all(BG.suggestion)]


def read_unlinked(store: Store) -> list[UnlinkedPhrase]:
    """The most used first."""
    phrases = [read_phrase(store, node) for node in store.subjects(RDF.type, BG.UnlinkedTerm)]
    return sorted(phrases, key=lambda found: (-len(found.rules), found.kind, found.phrase))


def read_phrase(store: Store, node: NamedNode) -> UnlinkedPhrase:
    about = describe(store, node)
    ranked = sorted(about.all(BG.suggestion), key=lambda suggestion: int(last_part(suggestion)))
    users = [describe(store, rule) for rule in set(store.subjects(None, node))]
    return UnlinkedPhrase(
        kind=family_and_id(node)[1].partition(":")[0],
        phrase=about.one(SKOS.prefLabel),
        suggestions=[
            (family_and_id(entry.one(BG.suggestedTerm))[1], float(entry.one(BG.similarity)))
            for entry in (describe(store, suggestion) for suggestion in ranked)
        ],
        rules=sorted((last_part(rule.one(BG.policy)), rule.one(BG.id)) for rule in users),
    )
