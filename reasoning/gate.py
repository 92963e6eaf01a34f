"""The one path by which anything enters the graph."""

from datetime import UTC, datetime
from itertools import chain

from pyoxigraph import NamedNode, Quad

from ..kg.change import Change, Descriptions, by_subject
from ..kg.history import Commit, commit_quads, head_quads, head_revision
from ..kg.progress import Progress, no_progress
from ..kg.store import ASSERTED, INFERRED, REFUSED, SCHEMA, Store, in_graph
from .neighbourhood import Neighbourhood, delta
from .validation import Validator
from .violations import Refused, Violation

NODES_PER_CHUNK = 2000


class Gate:
    def __init__(self, store: Store, progress: Progress = no_progress) -> None:
        self._store = store
        self._progress = progress
        with store.session():
            self._validator = Validator(store.about(None, SCHEMA))

    def commit(self, change: Change, *, author: str, reason: str) -> Commit | None:
        """Stores all of a change or raises Refused. None means that no triple changed."""
        store = self._store
        with store.session():
            neighbourhood = Neighbourhood(store, change.asserted)
            added, removed = neighbourhood.added, neighbourhood.removed
            deltas = {
                ASSERTED: (added, removed),
                INFERRED: delta(store, self._validate(neighbourhood), INFERRED),
                REFUSED: delta(store, change.refused, REFUSED),
            }
            add = [q for graph, (new, _) in deltas.items() for q in _quads(graph, new)]
            remove = [q for graph, (_, gone) in deltas.items() for q in _quads(graph, gone)]
            commit = None
            if added or removed:
                head = head_revision(store)
                commit = Commit(head + 1, author, reason, datetime.now(UTC))
                add += commit_quads(commit, added, removed)
                remove += head_quads(head)
            if add or remove:
                self._progress("Committing", 0, None)
                store.commit(add=add, remove=remove)
            return commit

    def _validate(self, neighbourhood: Neighbourhood) -> Descriptions:
        """Returns all that is inferred of each affected node."""
        nodes = neighbourhood.affected()
        violations: set[Violation] = set()
        inferred: Descriptions = {node: set() for node in nodes}
        for start in range(0, len(nodes), NODES_PER_CHUNK):
            self._progress("Validating", start, len(nodes))
            chunk = nodes[start : start + NODES_PER_CHUNK]
            verdict = self._validator.judge(neighbourhood.around(chunk), chunk)
            violations |= verdict.violations
            inferred |= by_subject(verdict.inferred)
        if violations:
            raise Refused(violations)
        return inferred


def _quads(graph: NamedNode, descriptions: Descriptions) -> list[Quad]:
    return in_graph(graph, chain.from_iterable(descriptions.values()))
