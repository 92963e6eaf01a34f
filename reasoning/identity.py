"""Rules, policies, terms and codings are found by their IRIs, which must follow from their ids."""

from functools import cache

from pyoxigraph import NamedNode

from ..kg.codings import coding_node
from ..kg.nodes import BG, RDF, SKOS, Description, family_and_id, last_part, named, term_node
from ..kg.policies import policy_node
from ..kg.rules import rule_node
from ..kg.schema import schema
from ..kg.terms import identity_facts
from ..kg.unlinked import is_unlinked


def naming_fault(node: NamedNode, about: Description) -> str | None:
    """For a node that meets the shapes."""
    classes, expected = about.objects.get(RDF.type, ()), node
    kind = next(filter(None, map(_kinds().get, classes)), None)
    if BG.version in about.objects:
        expected = rule_node(last_part(about.one(BG.policy)), about.one(BG.id))
    elif BG.system in about.objects:
        expected = coding_node(about.one(BG.system), about.one(BG.id, ""))
    elif BG.Policy in classes:
        expected = policy_node(about.one(BG.id, ""))
    elif kind and not is_unlinked(node):
        family, term_id = family_and_id(node)
        expected = term_node(
            kind, term_id if family == kind else str(about.one(SKOS.notation, "ID"))
        )
        facts = identity_facts(kind, term_id)
        if expected == node and any(about.all(name) != [value] for name, value in facts):
            return f'a term needs skos:inScheme {facts[0][1]} and skos:notation "{facts[1][1]}"'
    return None if expected == node else f"the IRI of {node} must be {expected}"


@cache
def _kinds() -> dict[NamedNode, str]:
    return {named(kind.iri): name for name, kind in schema().term_kinds.items()}
