"""Rules, policies, terms and codings are found by their IRIs, which must follow from their ids."""

from collections.abc import Collection, Iterator

from pyoxigraph import NamedNode, Triple

from ..kg.change import by_subject
from ..kg.codings import coding_node
from ..kg.nodes import BG, RDF, SKOS, Description, family_and_id, last_part, named, term_node
from ..kg.policies import policy_node
from ..kg.rules import rule_node
from ..kg.schema import schema
from ..kg.terms import identity_facts
from ..kg.unlinked import is_unlinked
from .violations import Violation


def misnamed(triples: Collection[Triple], nodes: Collection[NamedNode]) -> Iterator[Violation]:
    """For nodes that meet the shapes."""
    kinds = {named(kind.iri): name for name, kind in schema().term_kinds.items()}
    described = by_subject(triples)
    for node in nodes:
        about = Description(described.get(node, ()))
        types = about.all(RDF.type)
        expected = node
        if BG.version in about.objects:
            expected = rule_node(last_part(about.one(BG.policy)), about.one(BG.id))
        elif BG.system in about.objects:
            expected = coding_node(about.one(BG.system), about.one(BG.id, ""))
        elif BG.Policy in types:
            expected = policy_node(about.one(BG.id, ""))
        elif not is_unlinked(node):
            for kind in (kinds[found] for found in types if found in kinds):
                family, term_id = family_and_id(node)
                expected = term_node(
                    kind, term_id if family == kind else about.one(SKOS.notation, "ID")
                )
                if expected == node and any(
                    about.all(p) != [v] for p, v in identity_facts(kind, term_id)
                ):
                    scheme, notation = (value for _, value in identity_facts(kind, term_id))
                    yield Violation(
                        node, f'a term needs skos:inScheme {scheme} and skos:notation "{notation}"'
                    )
        if expected != node:
            yield Violation(node, f"the IRI of {node} must be {expected}")
