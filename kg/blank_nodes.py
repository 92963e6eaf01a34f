"""The store holds no blank nodes: each gets an IRI from where it stands and what it says."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Triple

from ..ontology.namespaces import BASE
from .errors import InputError
from .nodes import RDF

MAX_NESTING = 50
_PART = BASE + "part:"


def is_part(node: object) -> bool:
    return isinstance(node, NamedNode) and node.value.startswith(_PART)


def without_blank_nodes(triples: Iterable[Triple]) -> set[Triple]:
    """The same structure gets the same IRIs each time, so an unchanged file makes no change."""
    triples = set(triples)
    below: dict[Any, list[Triple]] = defaultdict(list)
    above: dict[Any, list[Triple]] = defaultdict(list)
    for triple in triples:
        below[triple.subject].append(triple)
        above[triple.object].append(triple)
    blank = [node for node in (*below, *above) if isinstance(node, BlankNode)]
    parts = {n: [t.object for t in below[n] if isinstance(t.object, BlankNode)] for n in blank}
    try:
        innermost_first = list(TopologicalSorter(parts).static_order())
    except CycleError as error:
        raise InputError("Blank nodes refer to each other in a circle. Give one an IRI.") from error
    content: dict[Any, str] = {}
    depth: dict[Any, int] = {}
    for node in innermost_first:
        inner = (depth.get(t.object, 0) + (t.predicate != RDF.rest) for t in below[node])
        depth[node] = max(inner, default=0)
        if depth[node] > MAX_NESTING:
            raise InputError(f"Blank nodes nest deeper than the limit of {MAX_NESTING}.")
        content[node] = _digest(
            f"{t.predicate} {content.get(t.object, t.object)}" for t in below[node]
        )
    names: dict[Any, Any] = {}
    for node in reversed(innermost_first):
        places = (f"{names.get(t.subject, t.subject)} {t.predicate}" for t in above[node])
        names[node] = NamedNode(_PART + _digest([content[node], *places]))
    return renamed(triples, names)


def renamed(triples: Iterable[Triple], names: Mapping[Any, Any]) -> set[Triple]:
    return {
        Triple(*(names.get(n, n) for n in t)) if t.subject in names or t.object in names else t
        for t in triples
    }


def with_blank_nodes(triples: Iterable[Triple]) -> list[Triple]:
    """As other OWL and SHACL tools expect restrictions, lists and paths."""

    def blank(node: Any) -> Any:
        return BlankNode(part_label(node)) if is_part(node) else node

    return [Triple(blank(t.subject), t.predicate, blank(t.object)) for t in triples]


def part_label(node: NamedNode) -> str:
    return "p" + node.value.removeprefix(_PART)


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:20]
