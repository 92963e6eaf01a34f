"""Terms as SKOS and OWL files hold them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode

from ...ontology import namespaces
from ...ontology.namespaces import BASE, BG, OWL, RDF, RDFS, SKOS
from ...ontology.term import Term
from ..nodes import family_and_id
from ..schema import schema
from .rdf import read_triples

RDF_SUFFIXES = {".ttl", ".turtle", ".n3", ".nt", ".rdf", ".rdfs", ".owl", ".skos", ".xml"}

_CONCEPT_TYPES = {
    SKOS + "Concept",
    SKOS + "Collection",
    OWL + "Class",
    OWL + "NamedIndividual",
    RDFS + "Class",
}
_VOCABULARIES = (BG, OWL, RDF, RDFS, SKOS, namespaces.PROV, namespaces.XSD)
_UPWARD = (SKOS + "broader", RDFS + "subClassOf", RDF + "type")
_DOWNWARD = (SKOS + "narrower", SKOS + "member")
_LABELS = (SKOS + "prefLabel", RDFS + "label")
_SYNONYMS = (
    SKOS + "altLabel",
    SKOS + "hiddenLabel",
    "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym",
)


def read_term_graph(path: Path) -> list[tuple[str, Term]]:
    """The terms as written, with a blank kind where nothing in the file gives one."""
    graph = _Graph(_statements(path))
    return [(f"{path}, <{iri}>", graph.term(iri)) for iri in graph.concepts]


def _statements(path: Path) -> list[tuple[str, str, NamedNode | Literal]]:
    return [
        (subject.value, predicate.value, value)
        for subject, predicate, value in read_triples(path)
        if isinstance(subject, NamedNode) and isinstance(value, NamedNode | Literal)
    ]


class _Graph:
    def __init__(self, statements: Iterable[tuple[str, str, NamedNode | Literal]]) -> None:
        self._facts: dict[tuple[str, str], list[NamedNode | Literal]] = defaultdict(list)
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._kind_of_class = {kind.iri: name for name, kind in schema().term_kinds.items()}
        subjects = {}
        for subject, predicate, value in statements:
            subjects[subject] = None
            self._facts[subject, predicate].append(value)
            if isinstance(value, NamedNode) and predicate in _UPWARD + _DOWNWARD:
                pair = (subject, value.value)
                child, parent = pair if predicate in _UPWARD else reversed(pair)
                self._parents[child].append(parent)
                self._children[parent].append(child)
        self.concepts = [
            iri for iri in subjects | dict.fromkeys(self._parents) if self._is_term(iri)
        ]
        self._kinds = self._find_kinds()

    def term(self, iri: str) -> Term:
        names = self._names(iri, _LABELS)
        parents = (up for up in self._parents[iri] if not up.startswith(_VOCABULARIES))
        body_parts = self._values(iri, BG + "impliedBodyPart")
        return Term(
            kind=self._kinds.get(iri, ""),
            id=self._id(iri),
            label=names[0] if names else "",
            synonyms=(*names[1:], *self._names(iri, _SYNONYMS)),
            parents=tuple(self._id(parent) for parent in parents if parent != iri),
            ranges=tuple(self._values(iri, BG + "codeRange")),
            body_part=self._id(body_parts[0]) if body_parts else None,
            level=next(iter(self._values(iri, BG + "level")), None),
        )

    def _values(self, iri: str, predicate: str) -> list[str]:
        return [node.value for node in self._facts.get((iri, predicate), ())]

    def _is_term(self, iri: str) -> bool:
        if iri.startswith(BASE):
            is_phrase = BG + "UnlinkedTerm" in self._parents[iri]
            return bool(self._own_kind(iri)) and not is_phrase
        is_typed = not _CONCEPT_TYPES.isdisjoint(self._parents[iri])
        return not iri.startswith(_VOCABULARIES) and (
            is_typed
            or any(up in self._kind_of_class for up in self._parents[iri])
            or set(self._parents[iri]) != set(self._values(iri, RDF + "type"))
        )

    def _own_kind(self, iri: str) -> str | None:
        """The kind that one of our own IRIs names."""
        family = family_and_id(NamedNode(iri))[0] if iri.startswith(BASE) else None
        return family if family in schema().term_kinds else self._kind_of_class.get(iri)

    def _find_kinds(self) -> dict[str, str]:
        """A kind passes from one of our classes or terms to all that is below it."""
        nodes = [*self.concepts, *self._children]
        kinds = {iri: kind for iri in nodes if (kind := self._own_kind(iri))}
        pending = list(kinds)
        while pending:
            parent = pending.pop()
            for child in self._children.get(parent, ()):
                if child not in kinds:
                    kinds[child] = kinds[parent]
                    pending.append(child)
        return kinds

    def _id(self, iri: str) -> str:
        if iri.startswith(BASE):
            return family_and_id(NamedNode(iri))[1]
        if notations := self._values(iri, SKOS + "notation"):
            return min(notations).strip()
        return unquote(re.split("[#/:]", iri.rstrip("/#"))[-1])

    def _names(self, iri: str, predicates: Iterable[str]) -> list[str]:
        """The English and untagged names, or all of them where there are none such."""
        nodes = [node for predicate in predicates for node in self._facts.get((iri, predicate), ())]
        texts = [node for node in nodes if isinstance(node, Literal)]
        english = [text for text in texts if (text.language or "en").partition("-")[0] == "en"]
        return [text.value for text in english or texts]
