"""Reads what the first pages will need, while the user is still opening the link."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from ...kg.errors import InputError
from ...kg.schema import schema
from ..facade import BenefitGraph
from ..index import Index
from .pages import templates
from .policies.frame import missed_passages

# Past so many, a policy takes memory only if someone opens it.
_MOST_RULES = 20_000
# A step holds the store, and a request that waits must get it before the next step does.
_PAUSE_SECONDS = 0.02


@contextmanager
def warming(graph: BenefitGraph, index: Index) -> Iterator[None]:
    ended = threading.Event()

    def work() -> None:
        # The page that meets the same fault will say so.
        with suppress(InputError):
            for step in _steps(graph, index):
                if ended.wait(_PAUSE_SECONDS):
                    return
                step()

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _steps(graph: BenefitGraph, index: Index) -> Iterator[Callable[[], object]]:
    """In the order in which a user comes to need them."""
    policies, room = [], _MOST_RULES
    for size, name in sorted((counts.total(), name) for name, counts in index.counts().items()):
        if (room := room - size) >= 0:
            policies.append(name)
    for name in policies:
        yield from (partial(read, name) for read in (index.rules, index.text))
        yield partial(missed_passages, graph, index, name)
    yield lambda: [templates.get_template(name) for name in templates.list_templates()]
    yield lambda: graph.workspace.gate
    yield index.terminology
    for kind in schema().term_kinds:
        yield partial(index.roots, kind)
        yield partial(index.search, "a", kind, 1)
    yield from (partial(index.problems, name) for name in policies)
