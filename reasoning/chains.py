"""What SHACL's core cannot say: a chain of parents, successors or overrides must end, and soon."""

from collections.abc import Collection

import networkx
from pyoxigraph import NamedNode, Triple

from ..kg.nodes import BG, DCTERMS, SKOS, family_and_id, last_part
from .violations import Violation

# Each term is stored with all its ancestors, so the store grows with the square of the depth.
MAX_DEPTH = 100

_CIRCLES = {
    SKOS.broader: "it would be its own ancestor",
    DCTERMS.isReplacedBy: "it would succeed itself",
    BG.overrides: "it would override itself",
}


def chain_faults(triples: Collection[Triple]) -> set[Violation]:
    graphs = {predicate: networkx.DiGraph() for predicate in _CIRCLES}
    for triple in triples:
        if triple.predicate in graphs and isinstance(triple.object, NamedNode):
            graphs[triple.predicate].add_edge(triple.subject, triple.object)
    violations = set()
    for predicate, links in graphs.items():
        for group in networkx.strongly_connected_components(links):
            start = min(group, key=str)
            if len(group) > 1 or links.has_edge(start, start):
                nodes = [edge[0] for edge in networkx.find_cycle(links.subgraph(group), start)]
                path = " > ".join(map(_name, [*nodes, nodes[0]]))
                violations.add(Violation(nodes[0], f"{_CIRCLES[predicate]}: {path}"))
    if not violations and len(line := networkx.dag_longest_path(graphs[SKOS.broader])) > MAX_DEPTH:
        violations.add(Violation(line[0], f"it lies deeper than the limit of {MAX_DEPTH} levels"))
    return violations


def _name(node: NamedNode) -> str:
    family, term_id = family_and_id(node)
    return last_part(node) if family == "rule" else term_id
