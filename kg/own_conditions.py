"""Conditions that editors define: properties of their own with a `bg:field`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from ..ontology import namespaces
from ..ontology.term import normal_id
from .edits import canonical
from .errors import InputError
from .files.rule_records import OTHER_FIELDS
from .nodes import BG, OWL, RDF, RDFS, literal, named, term_node
from .schema import schema
from .store import Store, describe


@dataclass(frozen=True, slots=True)
class OwnCondition:
    property: NamedNode
    range: object

    def written(self, value: Any) -> str:
        """A value as `Rule.extra` holds it. Whether it is fit is for the editors' shapes."""
        text = str(value).lower() if isinstance(value, bool) else str(value).strip()
        kinds = {named(kind.iri): name for name, kind in schema().term_kinds.items()}
        within = self.range if isinstance(self.range, NamedNode) else RDFS.Literal
        if kind := kinds.get(within):
            return str(term_node(kind, normal_id(kind, text)))
        is_typed = within.value.startswith(namespaces.XSD)
        node = Literal(text, datatype=within) if is_typed else literal(value)
        (stored,) = canonical([Triple(self.property, self.property, node)])
        return str(stored.object)


def own_conditions(store: Store) -> dict[str, OwnCondition]:
    """By field name."""
    described = {node: describe(store, node) for node in store.subjects(BG.field, None)}
    return {
        str(about.one(BG.field)): OwnCondition(node, about.one(RDFS.range))
        for node, about in described.items()
        if {OWL.DatatypeProperty, OWL.ObjectProperty} & {*about.all(RDF.type)}
    }


def with_own_conditions(
    record: Mapping[str, Any], own: Mapping[str, OwnCondition]
) -> dict[str, Any]:
    """Moves the fields that name such conditions into `extra`, where an export has them."""
    record, extra = dict(record), record.get("extra") or {}
    for name in (record.keys() & own.keys()) - {*schema().conditions, *OTHER_FIELDS}:
        stated = record.pop(name)
        values = [
            v for v in (stated if isinstance(stated, list) else [stated]) if v not in (None, "")
        ]
        if not isinstance(extra, dict) or any(isinstance(v, list | dict) for v in values):
            raise InputError(f"{name} takes a plain value, or a list of them")
        extra = {**extra, own[name].property.value: [*map(own[name].written, values)]}
        record["extra"] = {iri: found for iri, found in extra.items() if found}
    return record
