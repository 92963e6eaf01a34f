"""Checks chosen nodes against the shapes, and words what is wrong with them."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from pyoxigraph import Literal as Text
from pyoxigraph import NamedNode
from pyshacl.errors import ReportableRuntimeError
from pyshacl.pytypes import SHACLExecutor
from pyshacl.shape import Shape
from pyshacl.shapes_graph import ShapesGraph
from rdflib import RDF, SH, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from ..kg.errors import InputError
from ..kg.nodes import family_and_id, last_part
from ..ontology.namespaces import BASE, BG, PREFIXES
from .rdf import Slice, to_rdflib
from .violations import Violation

_AFTER_REASONING = URIRef(PREFIXES["shape"] + "afterReasoning")
_SILENT = logging.Logger(__name__, logging.CRITICAL)
_PLACEHOLDER = re.compile(r"\{\?(\w+)\}")


class Shapes:
    """Calls pySHACL shape by shape, because `validate` reads all the shapes anew on each call."""

    def __init__(self, schema: Graph, extended: Collection[Node] = ()) -> None:
        """`extended` are the subjects of which editors have said something."""
        self._schema = schema
        with _readable_errors():
            shapes = ShapesGraph(schema, logger=_SILENT).shapes
        targeted = [shape for shape in shapes if any(next(iter(t), None) for t in shape.target())]
        late = set(schema.subjects(SH.group, _AFTER_REASONING))
        self.on_asserted = [shape for shape in targeted if shape.node not in late]
        self.after_reasoning = [shape for shape in targeted if shape.node in late]
        opaque = {*extended, *schema.subjects(SH.sparql)}
        self._reads = {s: self._predicates_read(s) for s in targeted if s.node not in opaque}

    def check(self, shapes: list[Shape], data: Slice, nodes: Iterable[NamedNode]) -> set[Violation]:
        wanted = {to_rdflib(node): node for node in nodes}
        violations = set()
        for shape in shapes:
            focus = [node for node in shape.focus_nodes(data) if node in wanted]
            if reads := self._reads.get(shape):
                # Nodes that look the same to a shape share its verdict, and in a large import
                # most do. So one of each kind is tried, and all only if one fails.
                unlike = {data.appearance(node, reads): node for node in focus}
                if not _results(shape, data, list(unlike.values())):
                    continue
            for result in _results(shape, data, focus):
                # A shape within a shape reports on a value, which need not be judged here.
                node = wanted.get(result[SH.focusNode], wanted[focus[0]])
                violations.add(Violation(node, self._message(result, data), _details(result)))
        return violations

    def _predicates_read(self, shape: Shape) -> frozenset[Node]:
        """For a built-in shape, whose verdict rests on the values of these and not on the IRI."""
        named: set[Node] = {RDF.type}
        pending = [shape.node]
        while pending:
            for predicate, value in self._schema.predicate_objects(pending.pop()):
                if isinstance(value, BNode):
                    pending.append(value)
                elif predicate != SH.targetSubjectsOf:
                    named.add(value)
        return frozenset(named)

    def _message(self, result: dict[Node, Node], data: Graph) -> str:
        def fill(placeholder: re.Match[str]) -> str:
            if placeholder[1] == "value":
                return self._name(result.get(SH.value, result[SH.focusNode]))
            values = data.objects(result[SH.focusNode], URIRef(BG + placeholder[1]))
            return " and ".join(sorted(map(self._name, values)))

        # For a SPARQL constraint, pySHACL has already filled the message in, with whole IRIs.
        is_filled = SH.sourceConstraint in result
        own = self._schema.value(result[SH.sourceShape], SH.message) if is_filled else None
        template = own or result.get(SH.resultMessage, "it breaks a shape")
        return _PLACEHOLDER.sub(fill, str(template))

    def _name(self, node: Node) -> str:
        if isinstance(node, Literal) or not str(node).startswith(BASE):
            return str(node)
        if str(node).startswith(BG):
            field = self._schema.value(node, URIRef(BG + "field"))
            return str(field or node).removeprefix(BG)
        family, term_id = family_and_id(NamedNode(str(node)))
        return f'"{last_part(NamedNode(str(node))) if family == "rule" else term_id}"'


def _results(shape: Shape, data: Graph, focus: list[Node]) -> list[dict[Node, Node]]:
    if not focus:
        return []
    with _readable_errors():
        reports = shape.validate(SHACLExecutor(), data, focus=focus)[1]  # type: ignore[arg-type]
    # pySHACL pairs a node with the graph that it came from.
    results = [{p: o[1] if isinstance(o, tuple) else o for _, p, o in rows} for *_, rows in reports]
    return [result for result in results if result[SH.resultSeverity] == SH.Violation]


@contextmanager
def _readable_errors() -> Iterator[None]:
    try:
        yield
    except (ReportableRuntimeError, re.error, ValueError, RecursionError) as error:
        cause = str(getattr(error, "message", error)).partition("\n")[0].rstrip(".!")
        raise InputError(f"A shape is not valid SHACL: {cause}. Nothing was stored.") from error


def _details(result: dict[Node, Node]) -> tuple[tuple[NamedNode, NamedNode | Text], ...]:
    wanted = (SH.sourceShape, SH.sourceConstraintComponent, SH.resultPath, SH.value)
    return tuple(
        (NamedNode(name), Text(str(value)) if isinstance(value, Literal) else NamedNode(value))
        for name in wanted
        if isinstance(value := result.get(name), URIRef | Literal)
    )
