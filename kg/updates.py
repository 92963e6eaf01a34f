"""Works out what a SPARQL Update would add and remove, for the gate to judge.

Oxigraph cannot give an update a default graph made of several, nor tell what an update changed.
So each WHERE runs as a query, and the templates are filled in an empty database.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Triple

from ..ontology.namespaces import PREFIXES
from .edits import canonical
from .errors import InputError
from .named_graphs import is_users_graph, record_of, recorded_quads
from .nodes import mint, short
from .sparql import BASE_IRI, Dataset, start_query, update_fault
from .store import ASSERTED, VISIBLE, in_graph
from .update_syntax import Operation, operations


@dataclass
class Delta:
    add: set[Triple] = field(default_factory=set)
    remove: set[Triple] = field(default_factory=set)
    # Whether it was worked out from what the store holds, and so is right only for that state.
    has_read: bool = False

    def follow_with(self, later: "Delta") -> None:
        self.add -= later.remove
        self.add |= later.add
        self.remove |= later.remove
        self.remove -= later.add


def evaluate_update(
    database: pyoxigraph.Store, update: str, dataset: Dataset | None, *, scratch: Path, most: int
) -> Delta:
    """`database` is only read. An operation sees those before it through a copy in `scratch`."""
    delta, unapplied = Delta(), Delta()
    for operation in operations(update):
        solutions = None
        if operation.where is not None:
            if unapplied.add or unapplied.remove:
                if not scratch.exists():
                    database.backup(scratch)
                    database = pyoxigraph.Store(scratch)
                _apply(unapplied, database)
            solutions = _solutions(database, operation, dataset, most)
            delta.has_read, unapplied = True, Delta()
        step = Delta(
            add=_filled(operation, operation.insert, solutions),
            remove=_filled(operation, operation.delete, solutions),
        )
        delta.follow_with(step)
        unapplied.follow_with(step)
        if len(delta.add) + len(delta.remove) > most:
            raise _too_large(most)
    return delta


def _solutions(
    database: pyoxigraph.Store, operation: Operation, dataset: Dataset | None, most: int
) -> str:
    """The matches of WHERE, as a VALUES clause."""
    prologue = operation.prologue
    if dataset and (operation.with_graph or operation.using or operation.using_named):
        raise InputError("update: give the graphs by USING or WITH, or as parameters, not both.")
    if operation.using or operation.using_named:
        dataset = Dataset(
            _nodes(prologue, operation.using), _nodes(prologue, operation.using_named)
        )
    elif operation.with_graph:
        dataset = Dataset(_nodes(prologue, [operation.with_graph]))
    query = f"{prologue} SELECT * {{{operation.where}}}"
    found = start_query(database, query, dataset, name="update")
    templates = operation.delete + operation.insert
    columns = [column for column in found.variables if column.value in templates]
    rows = [f"({' '.join(_cell(row[c]) for c in columns)})" for row in islice(found, most + 1)]
    if len(rows) > most:
        raise _too_large(most)
    return f"VALUES ({' '.join(map(str, columns))}) {{ {' '.join(rows)} }}"


def _cell(node: Any) -> str:
    if isinstance(node, Triple):
        return f"<<( {node} )>>"
    # The store holds no blank node, so this one is from BNODE().
    node = mint("part", node.value) if isinstance(node, BlankNode) else node
    return "UNDEF" if node is None else str(node)


def _nodes(prologue: str, names: Iterable[str]) -> tuple[NamedNode, ...]:
    query = f"{prologue} SELECT DISTINCT ?graph {{ VALUES ?graph {{ {' '.join(names)} }} }}"
    return tuple(row[0] for row in start_query(pyoxigraph.Store(), query, None, name="update"))


def _filled(operation: Operation, template: str, solutions: str | None) -> set[Triple]:
    """The triples of a template, as the asserted graph would hold them."""
    if not template:
        return set()
    body = f"DATA {{{template}}}" if solutions is None else f"{{{template}}} WHERE {{{solutions}}}"
    update, empty = f"{operation.prologue} INSERT {body}", pyoxigraph.Store()
    if fault := update_fault(update):
        raise InputError(f"update: {fault}")
    empty.update(update, base_iri=BASE_IRI, prefixes=PREFIXES)
    default = (
        _nodes(operation.prologue, [operation.with_graph])[0] if operation.with_graph else ASSERTED
    )
    by_graph: dict[Any, list[Triple]] = defaultdict(list)
    for quad in empty:
        by_graph[default if quad.graph_name == DefaultGraph() else quad.graph_name].append(
            quad.triple
        )
    triples = canonical(by_graph.pop(ASSERTED, ()))
    for graph, stated in by_graph.items():
        if not is_users_graph(graph):
            raise InputError(
                f"update: {short(graph)} cannot be written to, since only benefitgraph keeps it. "
                "Write to the default graph, or to a graph with an IRI of your own."
            )
        triples |= {record_of(graph, triple) for triple in canonical(stated)}
    return triples


def _apply(delta: Delta, database: pyoxigraph.Store) -> None:
    gone = [quad for graph in VISIBLE for quad in in_graph(graph, delta.remove)]
    for quad in (*gone, *recorded_quads(gone)):
        database.remove(quad)
    unseen = (t for t in delta.add if not any(in_graph(g, [t])[0] in database for g in VISIBLE))
    new = in_graph(ASSERTED, unseen)
    database.extend([*new, *recorded_quads(new)])


def _too_large(most: int) -> InputError:
    return InputError(f"update: it matches or changes more than the limit of {most:,} triples.")
