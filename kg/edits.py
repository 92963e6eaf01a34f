"""A change given as triples to add and remove, as from a file, an update or a revert."""

from collections.abc import Iterable

import pyoxigraph
from pyoxigraph import Literal, NamedNode, Quad, Triple

from .blank_nodes import without_blank_nodes
from .change import Change, by_subject
from .errors import InputError
from .nodes import BG, Description, literal, short
from .store import INFERRED, SCHEMA, Store

_REVIEW = {BG.version, BG.status, BG.reviewedBy, BG.reviewedAt}


def change_from_triples(store: Store, *, add: Iterable[Triple], remove: Iterable[Triple]) -> Change:
    """Removes, then adds. A rule that is altered gets its next version number."""
    added, removed = by_subject(canonical(add)), by_subject(canonical(remove))
    change = Change()
    for subject in added | removed:
        before, builtin = set(store.about(subject)), set(store.about(subject, SCHEMA))
        new, gone = added.get(subject, set()), removed.get(subject, set())
        if fixed := (gone - new) & builtin:
            raise InputError(
                f"The built-in ontology cannot be changed: {spelled(min(fixed, key=str))}."
            )
        after = (before - gone) | (new - builtin)
        # Deleting a resource whole may name its inferred triples too; they go with it.
        if after and (derived := (gone - new) & set(store.about(subject, INFERRED))):
            raise InputError(
                f"An inferred triple cannot be deleted: {spelled(min(derived, key=str))}. "
                "Delete what it follows from."
            )
        change.asserted[subject] = _versioned(subject, before, after)
    return change


def canonical(triples: Iterable[Triple]) -> set[Triple]:
    """As the store will hold them: no blank nodes, and literals in Oxigraph's spelling."""
    named = without_blank_nodes(triples)
    if not all(isinstance(triple.object, NamedNode | Literal) for triple in named):
        raise InputError("A triple cannot be the object of another triple here.")
    scratch = pyoxigraph.Store()
    scratch.extend(Quad(*triple) for triple in named)
    return {quad.triple for quad in scratch}


def spelled(triple: Triple) -> str:
    return " ".join(map(short, triple))


def _versioned(subject: NamedNode, before: set[Triple], after: set[Triple]) -> set[Triple]:
    version = Description(before).one(BG.version)
    if version is None:
        return after
    is_altered = any(triple.predicate not in _REVIEW for triple in before ^ after)
    rest = {triple for triple in after if triple.predicate != BG.version}
    return rest and rest | {Triple(subject, BG.version, literal(version + is_altered))}
