"""Terms as triples."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pyoxigraph import NamedNode, Quad, Triple

from ..ontology.term import Term
from .change import Change
from .nodes import (
    BG,
    DCTERMS,
    OWL,
    RDF,
    RDFS,
    SKOS,
    Description,
    as_node,
    family_and_id,
    literal,
    mint,
    named,
    statements,
    term_node,
)
from .schema import schema
from .store import ASSERTED, Store, describe, describe_each, select
from .terminology import Terminology

# ICD is large, so its nodes stand in schemes of their own and are read only when asked for.
_CLASSIFICATIONS = {
    ("diagnosis", "icd9cm"): ("icd9cm", "ICD-9-CM diagnoses"),
    ("procedure", "icd9cm"): ("icd9proc", "ICD-9-CM procedures"),
    ("diagnosis", "icd10cm"): ("icd10cm", "ICD-10-CM diagnoses"),
}
_OF_TERM = {
    SKOS.prefLabel, SKOS.altLabel, SKOS.broader, BG.codeRange, BG.impliedBodyPart, BG.level,
    OWL.deprecated, DCTERMS.isReplacedBy,
}  # fmt: skip
_CLASSIFIED_UNDER_OWN_GROUP = """
SELECT ?code ?group { ?group skos:inScheme scheme:diagnosis . ?code skos:broader ?group }"""


def scheme_triples() -> list[Triple]:
    own = [(name, f"{kind.label} terms") for name, kind in schema().term_kinds.items()]
    return [
        triple
        for name, label in (*own, *_CLASSIFICATIONS.values())
        for triple in statements(
            mint("scheme", name), [(RDF.type, SKOS.ConceptScheme), (RDFS.label, label)]
        )
    ]


def identity_facts(kind: str, term_id: str) -> list[tuple[NamedNode, NamedNode | str]]:
    system, _, code = term_id.partition(":")
    classification = _CLASSIFICATIONS.get((kind, system))
    return [
        (SKOS.inScheme, mint("scheme", classification[0] if classification else kind)),
        (SKOS.notation, code if classification else term_id),
    ]


def combined(known: Term | None, new: Term) -> Term:
    """A known term takes the new label, and gains the synonyms, parents and ranges."""
    known = known or new
    # A list that gives only the code has no better name than the one we have.
    label = known.label if new.label == new.id else new.label
    former = {known.label} - {known.id}
    return replace(
        known,
        label=label,
        synonyms=tuple(sorted({*known.synonyms, *new.synonyms, *former} - {label})),
        parents=tuple(sorted({*known.parents, *new.parents})),
        ranges=tuple(sorted({*known.ranges, *new.ranges})),
        body_part=new.body_part or known.body_part,
    )


def put_term(store: Store, change: Change, term: Term) -> None:
    """Adds or replaces a term, and keeps what else is said of it, such as an editor's notes."""
    triples = term_triples(term)
    stored = store.about(term_node(term.kind, term.id))
    change.put(triples + [triple for triple in stored if triple.predicate not in _OF_TERM])


def term_triples(term: Term) -> list[Triple]:
    return statements(term_node(term.kind, term.id), _facts(term))


def term_quads(term: Term) -> list[Quad]:
    """For loading many. Making each a triple first would take twice as long."""
    node = term_node(term.kind, term.id)
    return [Quad(node, name, as_node(v), ASSERTED) for name, v in _facts(term) if v is not None]


def _facts(term: Term) -> list[tuple[NamedNode, NamedNode | str | bool | None]]:
    return [
        (RDF.type, named(schema().term_kinds[term.kind].iri)),
        *identity_facts(term.kind, term.id),
        (SKOS.prefLabel, term.label),
        (BG.level, term.level),
        (BG.impliedBodyPart, term_node("body_part", term.body_part) if term.body_part else None),
        (OWL.deprecated, True if term.successor else None),
        (DCTERMS.isReplacedBy, term_node(term.kind, term.successor) if term.successor else None),
        *((SKOS.altLabel, synonym) for synonym in term.synonyms if synonym != term.label),
        *((SKOS.broader, term_node(term.kind, parent)) for parent in term.parents),
        *((BG.codeRange, code_range) for code_range in term.ranges),
    ]


def read_term(store: Store, kind: str, term_id: str) -> Term | None:
    node = term_node(kind, term_id)
    about = describe(store, node)
    return _term(node, about) if about.objects else None


def read_labels(store: Store, wanted: Iterable[tuple[str, str]]) -> Terminology:
    """Just the terms named by kind and id."""
    nodes = [term_node(*key) for key in wanted]
    described = zip(nodes, describe_each(store, nodes), strict=True)
    return Terminology(_term(node, about) for node, about in described if about.objects)


def read_terminology(store: Store) -> Terminology:
    """All terms outside ICD. A group has the ICD codes below it as ranges."""
    schemes = (mint("scheme", kind) for kind in schema().term_kinds)
    nodes = [node for scheme in schemes for node in store.subjects(SKOS.inScheme, scheme)]
    terms = dict(zip(nodes, map(_term, nodes, describe_each(store, nodes)), strict=True))
    classified: dict[NamedNode, list[str]] = defaultdict(list)
    for code, group in select(store, _CLASSIFIED_UNDER_OWN_GROUP, graphs=[ASSERTED]):
        if code not in terms:
            classified[group].append(family_and_id(code)[1])
    for group, codes in classified.items():
        terms[group] = replace(terms[group], ranges=(*terms[group].ranges, *sorted(codes)))
    return Terminology(sorted(terms.values(), key=lambda term: (term.kind, term.id)))


def search_terms(store: Store, text: str, kinds: list[str], limit: int) -> list[Term]:
    """Terms with a code, label or synonym that holds every word, the shortest such name first."""
    words = [f"CONTAINS(LCASE(?name), {literal(word)})" for word in text.lower().split()]
    rows = select(
        store,
        f"""SELECT ?term ?name {{
            ?term skos:notation|skos:prefLabel|skos:altLabel ?name
            FILTER({" && ".join(words) or "false"}) }}""",
        graphs=[ASSERTED],
    )
    rows.sort(key=lambda row: (len(row[1].value), row[0].value))
    nodes = [node for node in dict(rows) if family_and_id(node)[0] in kinds]
    return [_term(node, describe(store, node)) for node in nodes[:limit]]


def has_icd9(store: Store) -> bool:
    return store.query("ASK { ?code skos:inScheme scheme:icd9cm ; bg:level 'chapter' }") is True


def _term(node: NamedNode, about: Description) -> Term:
    body_part, successor = about.one(BG.impliedBodyPart), about.one(DCTERMS.isReplacedBy)
    return Term(
        *family_and_id(node),
        label=about.one(SKOS.prefLabel),
        synonyms=tuple(sorted(about.all(SKOS.altLabel))),
        parents=tuple(sorted(family_and_id(parent)[1] for parent in about.all(SKOS.broader))),
        ranges=tuple(sorted(about.all(BG.codeRange))),
        body_part=body_part and family_and_id(body_part)[1],
        level=about.one(BG.level),
        successor=successor and family_and_id(successor)[1],
    )
