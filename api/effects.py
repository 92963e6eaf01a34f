"""What an edit changes, or would change."""

from dataclasses import dataclass

from pyoxigraph import NamedNode, Triple

from ..kg.change import Change
from ..kg.history import Commit
from ..kg.nodes import BG, SKOS
from ..kg.rules import rules_among
from ..kg.store import INFERRED, Store, describe
from .workspace import Workspace


@dataclass(frozen=True, slots=True)
class Effect:
    added: list[Triple]
    removed: list[Triple]
    # The policy and id of each rule that changes, or names a term that does or that gains or
    # loses members.
    touched_rules: list[tuple[str, str]]
    # None for a dry run, and where nothing changes.
    commit: Commit | None


def apply(workspace: Workspace, change: Change, reason: str, *, dry_run: bool) -> Effect:
    """A dry run goes through the gate too, and raises what the real one would."""
    store = workspace.store
    with store.session():
        outcome = workspace.commit(change, reason, dry_run=dry_run)
        added = sorted((t for about in outcome.added.values() for t in about), key=str)
        removed = sorted((t for about in outcome.removed.values() for t in about), key=str)
        return Effect(added, removed, rules_touched(store, [*added, *removed]), outcome.commit)


def rules_touched(store: Store, triples: list[Triple]) -> list[tuple[str, str]]:
    nodes: set[NamedNode] = {triple.subject for triple in triples}  # type: ignore[misc]
    groups = {t.object for t in triples if t.predicate == SKOS.broader}
    groups |= {t.subject for t in triples if t.predicate == BG.codeRange}
    for group in (node for node in groups if isinstance(node, NamedNode)):
        nodes |= {group, *describe(store, group, INFERRED).all(SKOS.broaderTransitive)}
    return rules_among({*nodes, *(user for node in nodes for user in store.subjects(None, node))})
