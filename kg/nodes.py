"""IRIs and literals as the store holds them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from ..ontology import namespaces
from ..ontology.namespaces import BASE

Node = NamedNode | Literal
_NODE_TYPES = (NamedNode, Literal)
Scalar = str | bool | int | float | Decimal | date


class Vocabulary:
    """`BG.minAge` is that IRI of a namespace."""

    def __init__(self, namespace: str) -> None:
        self._namespace = namespace

    def __getattr__(self, name: str) -> NamedNode:
        node = self.__dict__[name] = NamedNode(self._namespace + name)
        return node


BG = Vocabulary(namespaces.BG)
DCTERMS = Vocabulary(namespaces.DCTERMS)
OWL = Vocabulary(namespaces.OWL)
PROV = Vocabulary(namespaces.PROV)
RDF = Vocabulary(namespaces.RDF)
RDFS = Vocabulary(namespaces.RDFS)
SH = Vocabulary(namespaces.SH)
SKOS = Vocabulary(namespaces.SKOS)
XSD = Vocabulary(namespaces.XSD)

_NEEDS_ESCAPING = re.compile(r"[^\w.~-]", re.ASCII)
named = cache(NamedNode)
_LONGEST_FIRST = sorted(namespaces.PREFIXES.items(), key=lambda prefix: -len(prefix[1]))


@lru_cache(maxsize=32_768)
def mint(family: str, *parts: str) -> NamedNode:
    """The IRI of a policy, rule, passage and so on. Any text is safe as a part."""
    return NamedNode(":".join([BASE + family, *map(_escaped, parts)]))


def _escaped(part: str) -> str:
    return quote(part, safe="") if _NEEDS_ESCAPING.search(part) else part


def last_part(node: NamedNode) -> str:
    return unquote(node.value.rpartition(":")[2])


def parts_of(node: NamedNode) -> list[str]:
    """What `mint` was given after the family."""
    return [unquote(part) for part in node.value.split(":")[3:]]


def term_node(kind: str, term_id: str) -> NamedNode:
    return mint(kind, *term_id.split(":"))


@lru_cache(maxsize=32_768)
def family_and_id(node: NamedNode) -> tuple[str, str]:
    """For a term, its kind and id."""
    family, _, rest = node.value.removeprefix(BASE).partition(":")
    return family, unquote(rest)


def short(node: Any) -> str:
    """A node as people read it: with a prefix where there is one."""
    if isinstance(node, NamedNode):
        for prefix, namespace in _LONGEST_FIRST:
            if node.value.startswith(namespace):
                return f"{prefix}:{node.value.removeprefix(namespace)}"
    is_typed = isinstance(node, Literal) and node.datatype in _PARSERS
    return node.value if is_typed else str(node)


@lru_cache(maxsize=1024, typed=True)
def literal(value: Scalar) -> Literal:
    """In the form to which Oxigraph rewrites it, so that stored and new triples compare equal."""
    if isinstance(value, str | int):
        return Literal(value)
    if isinstance(value, datetime):
        return Literal(f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", datatype=XSD.dateTime)
    if isinstance(value, date):
        return Literal(value.isoformat(), datatype=XSD.date)
    return Literal(f"{Decimal(str(value)).normalize():f}", datatype=XSD.decimal)


def as_node(value: Node | Scalar) -> Node:
    return value if isinstance(value, _NODE_TYPES) else literal(value)


def parse_node(text: str) -> Any:
    """An IRI or literal written as in N-Triples. Raises SyntaxError or ValueError."""
    (quad,) = parse(f"<urn:s> <urn:p> {text} .", RdfFormat.N_TRIPLES)
    if not isinstance(quad.object, Node):
        raise ValueError(text)
    return quad.object


def number(value: Decimal) -> int | Decimal:
    return int(value) if value == value.to_integral_value() else value


_PARSERS = {
    XSD.integer: int,
    XSD.decimal: lambda text: number(Decimal(text)),
    XSD.boolean: lambda text: text == "true",
    XSD.date: date.fromisoformat,
    XSD.dateTime: datetime.fromisoformat,
}


def python_value(node: Literal) -> Any:
    """The text itself where Python has no such value, as for a date with a time zone."""
    try:
        return _PARSERS.get(node.datatype, str)(node.value)
    except (ValueError, ArithmeticError):
        return node.value


def statements(
    subject: NamedNode, facts: Iterable[tuple[NamedNode, Node | Scalar | None]]
) -> list[Triple]:
    """Triples about one subject. Plain values become literals, and None is left out."""
    return [
        Triple(subject, predicate, as_node(value))
        for predicate, value in facts
        if value is not None
    ]


class Description:
    """The triples about one subject, for reading by predicate."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.objects: dict[NamedNode, list[Any]] = defaultdict(list)
        for triple in triples:
            self.objects[triple.predicate].append(triple.object)

    def all(self, predicate: NamedNode) -> list[Any]:
        """Nodes as they are, and literals as Python values."""
        found = self.objects.get(predicate)
        return [_plain(node) for node in found] if found else []

    def one(self, predicate: NamedNode, default: Any = None) -> Any:
        found = self.objects.get(predicate)
        return _plain(found[0]) if found else default


def _plain(node: Any) -> Any:
    return python_value(node) if type(node) is Literal else node
