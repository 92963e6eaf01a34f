"""The ontology as a file for Protégé, and such a file as a change."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ..ontology import namespaces
from .blank_nodes import renamed, with_blank_nodes
from .change import by_subject
from .edits import canonical
from .errors import InputError
from .extension import read_extension, split_shapes
from .history import Past
from .nodes import (
    BG,
    OWL,
    RDF,
    RDFS,
    SKOS,
    Description,
    family_and_id,
    mint,
    named,
    statements,
    term_node,
)
from .schema import schema
from .store import SCHEMA, Store
from .terms import identity_facts

ONTOLOGY = mint("ontology")
SHAPES = mint("shapes")
_WRITABLE = {".ttl": RdfFormat.TURTLE, **dict.fromkeys((".owl", ".rdf", ".xml"), RdfFormat.RDF_XML)}
_REVISION = re.compile(r'"revision ([1-9][0-9]{0,9})"')
_BORROWED = (
    namespaces.SKOS,
    namespaces.PROV,
    namespaces.DCTERMS,
    namespaces.XSD,
    namespaces.RDFS,
    namespaces.OWL,
)


def editable_triples(store: Store | Past, part: NamedNode) -> set[Triple]:
    """What a file of the ontology or of the shapes can change."""
    axioms, shapes = split_shapes(read_extension(store))
    if part == SHAPES:
        return shapes
    schemes = [mint("scheme", kind) for kind in schema().term_kinds]
    terms = {term for scheme in schemes for term in store.subjects(SKOS.inScheme, scheme)}
    # ICD codes are left out, but for those that an editor has put in a group.
    terms.update(child for term in list(terms) for child in store.subjects(SKOS.broader, term))
    classes = {triple.subject for triple in axioms}
    members = {node for kind in classes for node in store.subjects(RDF.type, kind)}  # type: ignore[arg-type]
    own = {node for node in members if not node.value.startswith(namespaces.BASE)}
    return axioms | {triple for node in terms | own for triple in store.about(node)}


def exported(store: Store, part: NamedNode, revision: int, path: Path | None) -> bytes:
    """The header names the revision, against which the edited file is compared."""
    form = _WRITABLE.get(path.suffix.lower()) if path else RdfFormat.TURTLE
    if form is None:
        raise InputError(f"{path}: name a .ttl file for Turtle, or .owl or .rdf for RDF/XML.")
    header = statements(part, [(RDF.type, OWL.Ontology), (OWL.versionInfo, f"revision {revision}")])
    builtin = split_shapes(store.about(None, SCHEMA))[0] if part == ONTOLOGY else set()
    triples = with_blank_nodes({*header, *builtin, *editable_triples(store, part)})
    ordered = sorted(triples, key=lambda triple: (triple.subject != part, str(triple)))
    return serialize(ordered, format=form, prefixes=namespaces.PREFIXES) or b""


def origin_of(triples: Iterable[Triple]) -> tuple[NamedNode, int] | None:
    """The part and revision of which a file is an export."""
    for subject, _, value in (t for t in triples if t.predicate == OWL.versionInfo):
        if subject in (ONTOLOGY, SHAPES) and (found := _REVISION.match(str(value))):
            return subject, int(found[1])
    return None


def as_stored(triples: Iterable[Triple]) -> set[Triple]:
    """Without what Protégé adds on saving, and with new terms named as the store names them."""
    described = by_subject(canonical(triples))
    kinds = {named(kind.iri): name for name, kind in schema().term_kinds.items()}
    names: dict[Any, Any] = {}
    kept: list[Triple] = []
    for node, about in described.items():
        facts = Description(about)
        if OWL.Ontology in facts.all(RDF.type) or node.value.startswith(_BORROWED):
            continue
        about.discard(Triple(node, RDF.type, OWL.NamedIndividual))
        if kind := next((kinds[found] for found in facts.all(RDF.type) if found in kinds), None):
            term_id = _term_id(node, kind, facts)
            names[node] = term_node(kind, term_id)
            about = _as_term(node, about, facts) + statements(node, identity_facts(kind, term_id))
        kept += about
    return renamed(kept, {old: new for old, new in names.items() if old != new})


def _term_id(node: NamedNode, kind: str, facts: Description) -> str:
    family, term_id = family_and_id(node)
    local_name = node.value.replace("#", "/").replace(":", "/").rpartition("/")[2]
    return term_id if family == kind else str(facts.one(SKOS.notation, local_name))


def _as_term(node: NamedNode, about: set[Triple], facts: Description) -> list[Triple]:
    """Protégé gives a new individual an rdfs:label, often with a language."""
    label = SKOS.prefLabel if SKOS.prefLabel in facts.objects else RDFS.label
    wording = {label: SKOS.prefLabel, SKOS.altLabel: SKOS.altLabel, BG.codeRange: BG.codeRange}
    return [
        Triple(node, wording[t.predicate], Literal(t.object.value))
        if t.predicate in wording and isinstance(t.object, Literal)
        else t
        for t in about
    ]
