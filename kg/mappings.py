"""Which ICD-9-CM diagnoses an ICD-10-CM diagnosis matches, by CMS's General Equivalence Mappings.

A pair is a match if either of the two tables has it, so matches can be read in both directions.
"""

from functools import cache

from pyoxigraph import NamedNode, Triple

from ..ontology.gems import gems
from .nodes import SKOS, family_and_id, term_node
from .store import Store, describe

# By the id of an ICD-10 code and of an ICD-9 code, whether the match is exact.
Matches = dict[str, dict[str, bool]]

_PREDICATES = {True: SKOS.exactMatch, False: SKOS.closeMatch}


@cache
def shipped_matches() -> Matches:
    pairs = [(gem.source, gem.target, gem.exact) for gem in gems("icd10cm")]
    pairs += [(gem.target, gem.source, gem.exact) for gem in gems("icd9cm")]
    matches: Matches = {}
    # The exact rows come last, and so prevail.
    for ten, nine, is_exact in sorted(pairs, key=lambda pair: pair[2]):
        matches.setdefault(f"icd10cm:{ten}", {})[f"icd9cm:{nine}"] = is_exact
    return matches


def match_triples(node: NamedNode, matches: dict[str, bool]) -> list[Triple]:
    return [
        Triple(node, _PREDICATES[is_exact], term_node("diagnosis", other))
        for other, is_exact in matches.items()
    ]


def stored_matches(store: Store, node: NamedNode) -> dict[str, bool]:
    about = describe(store, node)
    found = (
        (family_and_id(other)[1], is_exact)
        for is_exact, predicate in _PREDICATES.items()
        for other in about.all(predicate)
        if isinstance(other, NamedNode)
    )
    return {other: is_exact for other, is_exact in found if other.startswith("icd9cm:")}
