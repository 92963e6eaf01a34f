"""The tail of a ranking: codes near those that were found, for budgets that want more."""

from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import islice

from ..code_system import CodeSystem
from ..coder import LARGEST_BUDGET
from .weighing import Finding

# The nearest relative's share of a code's score. Later ones get less and less.
_NEAREST = 0.05
_SOURCES = 30
_RELATIVES_EACH = 8


def add_relatives(
    findings: dict[str, Finding], system: CodeSystem, default_leaves: Mapping[str, str]
) -> None:
    """A relative has no evidence: the note says nothing of it."""
    sources = sorted((-finding.score, code) for code, finding in findings.items())[:_SOURCES]
    for place, (negated_score, code) in enumerate(sources):
        # The best code alone has relatives enough for the largest budget.
        wanted = _RELATIVES_EACH if place else LARGEST_BUDGET
        for rank, relative in enumerate(islice(_outwards(code, system, default_leaves), wanted), 1):
            known = findings.setdefault(relative, Finding(0.0, []))
            known.score = max(known.score, -negated_score * _NEAREST / rank)


def _outwards(code: str, system: CodeSystem, default_leaves: Mapping[str, str]) -> Iterator[str]:
    """The default leaf of each sibling, then of the parent's siblings, and so on; then any."""
    seen = {code}
    for ancestor in system.ancestors(code):
        for near in (ancestor, *system.children(ancestor)):
            if (leaf := default_leaves.get(near, near)) not in seen:
                seen.add(leaf)
                yield leaf
    leaves = system.leaves
    after = bisect(leaves, code)
    yield from (leaf for leaf in leaves[after:] + leaves[:after] if leaf not in seen)
