"""Rules, terms and triples as several flows show them."""

from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from pyoxigraph import Literal, NamedNode

from ...kg.nodes import BG, RDFS, SKOS, short
from ...kg.rule import Rule
from ...kg.rules import rule_node
from ...kg.store import ASSERTED, SCHEMA, describe
from ...ontology.term import Term
from ..facade import BenefitGraph
from .pages import link, templates

_LONGEST_LABEL = 120


@dataclass(frozen=True, slots=True)
class Said:
    """A rule with its sentence."""

    policy: str
    rule: Rule
    sentence: str

    @property
    def link(self) -> str:
        return link("/policies/review", policy=self.policy, rule=self.rule.id)

    @property
    def iri(self) -> str:
        return rule_node(self.policy, self.rule.id).value


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    link: str | None = None
    label: str | None = None


def said(graph: BenefitGraph, policy: str, rules: Iterable[Rule]) -> list[Said]:
    rules = list(rules)
    sentences = graph.rules.sentences(rules)
    return [Said(policy, rule, text) for rule, text in zip(rules, sentences, strict=True)]


def said_by_key(graph: BenefitGraph, keys: Iterable[tuple[str, str]]) -> list[Said]:
    with graph:
        return [said(graph, policy, [graph.rules.get(policy, i)])[0] for policy, i in keys]


def cells(graph: BenefitGraph, rows: Iterable[Iterable[Any]]) -> list[list[Cell]]:
    """Every IRI leads to its page here, and none to another site."""
    store, known = graph.workspace.store, {}

    def label(node: NamedNode) -> str:
        described = (describe(store, node, part) for part in (ASSERTED, SCHEMA))
        names = (
            about.one(name) for about in described for name in (SKOS.prefLabel, RDFS.label, BG.text)
        )
        return shorten(str(next(filter(None, names), "")), _LONGEST_LABEL, placeholder="…")

    def cell(node: Any) -> Cell:
        if not isinstance(node, NamedNode):
            return Cell(node.value if isinstance(node, Literal) else str(node or ""))
        if node not in known:
            known[node] = Cell(short(node), link("/resource", iri=node.value), label(node))
        return known[node]

    with graph:
        return [[*map(cell, row)] for row in rows]


def term_name(term: Term) -> str:
    """A code with its label. A group goes by its label alone."""
    is_code = any(map(str.isdigit, term.id)) and term.id != term.label
    return f"{term.id} {term.label}" if is_code else term.label


def term_link(kind: str, term_id: str) -> str:
    return link("/terms", kind=kind, id=term_id)


templates.filters.update(term_name=term_name, upper_first=lambda text: text[:1].upper() + text[1:])
templates.globals.update(term_link=term_link)
