"""Rule types, conditions and kinds of term, as the ontology's Turtle states them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pyoxigraph import RdfFormat, parse

from .. import ontology
from ..ontology.namespaces import BG, OWL, RDF, RDFS, SKOS, XSD

ONTOLOGY_FILES = ("rules.ttl", "terms.ttl", "provenance.ttl")


@dataclass(frozen=True, slots=True)
class Named:
    """A rule type, kind of term or choice, under the name that files use for it."""

    name: str
    iri: str
    label: str
    definition: str


@dataclass(frozen=True, slots=True)
class Condition(Named):
    many: bool
    # term, choice, rule, or the XSD name: integer, decimal, date, boolean, string.
    value_type: str
    term_kind: str | None
    choices: dict[str, Named]
    rule_types: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Schema:
    rule_types: dict[str, Named]
    term_kinds: dict[str, Named]
    conditions: dict[str, Condition]
    statuses: dict[str, Named]


@cache
def schema() -> Schema:
    facts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in ONTOLOGY_FILES:
        for quad in parse((files(ontology) / name).read_bytes(), RdfFormat.TURTLE):
            facts[quad.subject.value][quad.predicate.value].append(quad.object.value)  # type: ignore[union-attr]
    fields = [iri for iri in facts if facts[iri][BG + "field"]]

    def naming(iri: str) -> tuple[str, str, str, str]:
        about = facts[iri]
        return about[BG + "field"][0], iri, about[RDFS + "label"][0], about[SKOS + "definition"][0]

    def named(iris: list[str]) -> dict[str, Named]:
        return {entry.name: entry for entry in (Named(*naming(iri)) for iri in iris)}

    def is_under(iri: str, ancestor: str) -> bool:
        parents = facts[iri][RDFS + "subClassOf"]
        return iri == ancestor or any(is_under(parent, ancestor) for parent in parents)

    def subclasses(ancestor: str) -> dict[str, Named]:
        return named([iri for iri in fields if is_under(iri, ancestor)])

    def members(class_iri: str) -> dict[str, Named]:
        return named([iri for iri in fields if class_iri in facts[iri][RDF + "type"]])

    def condition(iri: str) -> Condition:
        (domain,), (range_,) = facts[iri][RDFS + "domain"], facts[iri][RDFS + "range"]
        term_kind = naming(range_)[0] if is_under(range_, BG + "Term") else None
        choices = members(range_)
        if range_.startswith(XSD):
            value_type = range_.removeprefix(XSD)
        else:
            value_type = "term" if term_kind else "choice" if choices else "rule"
        many = OWL + "FunctionalProperty" not in facts[iri][RDF + "type"]
        rule_types = tuple(subclasses(domain))
        return Condition(*naming(iri), many, value_type, term_kind, choices, rule_types)

    conditions = [condition(iri) for iri in fields if facts[iri][RDFS + "range"]]
    return Schema(
        rule_types=subclasses(BG + "Rule"),
        term_kinds=subclasses(BG + "Term"),
        conditions={entry.name: entry for entry in conditions},
        statuses=members(BG + "Status"),
    )
