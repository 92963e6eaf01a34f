"""What the product needs from a store, and the graphs that a store keeps apart."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pyoxigraph import Literal, NamedNode, Quad, QueryBoolean, QuerySolutions, Triple

from ..ontology.namespaces import BASE
from .nodes import Description, Node, mint, python_value

FORMAT_VERSION = 1
STORE_NODE = NamedNode(BASE + "store")

SCHEMA = mint("graph", "schema")
ASSERTED = mint("graph", "asserted")
INFERRED = mint("graph", "inferred")
REFUSED = mint("graph", "refused")
HISTORY = mint("graph", "history")
# What a query without GRAPH or FROM sees. No triple stands in two of them.
VISIBLE = (SCHEMA, ASSERTED, INFERRED)

# Fewer subjects are read more quickly one by one.
FEWEST_READ_TOGETHER = 30
_SUBJECTS_PER_QUERY = 5_000


@dataclass(frozen=True)
class Table:
    """The answer to a SELECT query. Unbound cells are None."""

    columns: list[str]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        """Rows by column name, with literals as Python values and IRIs as text."""
        return [dict(zip(self.columns, map(_plain, row), strict=True)) for row in self.rows]


def _plain(cell: Any) -> Any:
    if isinstance(cell, Literal):
        return python_value(cell)
    return cell.value if isinstance(cell, NamedNode) else cell and str(cell)


Answer = Table | bool | list[Triple]


def read_answer(ask: Callable[[], Any]) -> Answer:
    """Oxigraph's results keep their database open and must not change threads: none is kept."""
    result = ask()
    try:
        if isinstance(result, QuerySolutions):
            return Table([column.value for column in result.variables], [*map(tuple, result)])
        return bool(result) if isinstance(result, QueryBoolean) else list(result)
    finally:
        del result


class Store(Protocol):
    # Where the database, or the local copy of it, lies.
    folder: Path

    def is_empty(self) -> bool:
        """Whether the first session will have to create the store."""
        ...

    def claim(self) -> None:
        """Makes sure that this process may write, where only one may."""
        ...

    def session(self) -> AbstractContextManager[object]:
        """Holds the store, waiting for others. The methods below are called inside one."""
        ...

    def kept_open(self) -> AbstractContextManager[object]:
        """Keeps the store between sessions, until it is idle or another program asks for it."""
        ...

    def stamp(self) -> bytes:
        """Differs once any program has begun to change the store. It needs no session."""
        ...

    def query(self, sparql: str, *, graphs: Iterable[NamedNode] | None = VISIBLE) -> Answer:
        """With `graphs` None, the query's own FROM clauses say what it sees."""
        ...

    def about(self, subject: NamedNode | None, graph: NamedNode = ASSERTED) -> list[Triple]:
        """The triples of one subject, or of all."""
        ...

    def read_ahead(self, subjects: Iterable[NamedNode], graph: NamedNode = ASSERTED) -> None:
        """Makes `about` quicker for many subjects that are about to be read."""
        ...

    def subjects(
        self, predicate: NamedNode | None, value: Node | None, graph: NamedNode = ASSERTED
    ) -> list[NamedNode]: ...

    def objects(self, subject: NamedNode, predicate: NamedNode) -> list[Any]:
        """The asserted values of one property."""
        ...

    def quads(self) -> Iterator[Quad]:
        """All that the store holds, in every graph."""
        ...

    def snapshot(self, folder: Path) -> None:
        """Makes a new folder a store of its own, with the present content."""
        ...

    def purge(self, subjects: Collection[NamedNode]) -> None:
        """Removes every trace of some resources, from the history and the files too."""
        ...

    def commit(self, *, add: Iterable[Quad], remove: Iterable[Quad]) -> None:
        """All or nothing. Only the gate calls this."""
        ...

    def all_or_nothing(self) -> AbstractContextManager[object]:
        """Makes the commits within it one. Only this session sees them before it ends."""
        ...


def select(store: Store, sparql: str, **options: Any) -> list[tuple[Any, ...]]:
    answer = store.query(sparql, **options)
    assert isinstance(answer, Table)
    return answer.rows


def describe(store: Store, subject: NamedNode | None, graph: NamedNode = ASSERTED) -> Description:
    return Description(store.about(subject, graph))


def describe_each(store: Store, subjects: Sequence[NamedNode]) -> Iterator[Description]:
    """As `describe`, in the subjects' order."""
    if len(subjects) < FEWEST_READ_TOGETHER:
        yield from (describe(store, subject) for subject in subjects)
        return
    for start in range(0, len(subjects), _SUBJECTS_PER_QUERY):
        some = subjects[start : start + _SUBJECTS_PER_QUERY]
        found = [Description(()) for _ in some]
        for predicate, value, places in shared_facts(store, some, ASSERTED):
            for place in places:
                found[place].objects[predicate].append(value)
        yield from found


def shared_facts(
    store: Store, subjects: Sequence[NamedNode], graph: NamedNode
) -> Iterator[tuple[NamedNode, Node, Iterable[int]]]:
    """Each predicate and value, with the places of the subjects that have it.

    Most of a read goes on looking up the text of each node of each quad. Rules and terms share
    most of their facts, and this way each is looked up once.
    """
    numbered = "".join(f'({subject} "{place}")' for place, subject in enumerate(subjects))
    sparql = f"""SELECT ?p ?o (GROUP_CONCAT(?place) AS ?places) {{
        VALUES (?s ?place) {{ {numbered} }} LATERAL {{ ?s ?p ?o }} }} GROUP BY ?p ?o"""
    for predicate, value, places in select(store, sparql, graphs=[graph]):
        yield predicate, value, map(int, places.value.split())


def in_graph(graph: NamedNode, triples: Iterable[Triple]) -> list[Quad]:
    return [Quad(triple.subject, triple.predicate, triple.object, graph) for triple in triples]


def update_text(*, add: Iterable[Quad], remove: Iterable[Quad] = ()) -> str:
    return f"DELETE DATA {{{_as_data(remove)}}} ; INSERT DATA {{{_as_data(add)}}}"


def _as_data(quads: Iterable[Quad]) -> str:
    by_graph: dict[object, list[str]] = {}
    for quad in quads:
        by_graph.setdefault(quad.graph_name, []).append(str(quad.triple))
    return "\n".join(f"GRAPH {graph} {{{' . '.join(lines)}}}" for graph, lines in by_graph.items())
