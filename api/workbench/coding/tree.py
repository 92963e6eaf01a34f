"""A note's codes in their hierarchy, and its text cut where the evidence starts and ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ....extractors.codes.code_system import CodeSystem
from ....kg.coding import Assignment
from ....kg.rule import Span
from ..policies.text import Piece, marked


@dataclass(slots=True)
class Branch:
    code: str
    label: str
    entry: Assignment | None = None
    # The place of the code among the model's, from 1. None for one that no budget holds.
    rank: int | None = None
    children: dict[str, "Branch"] = field(default_factory=dict)


def branches(entries: Sequence[Assignment], ranked: int, system: CodeSystem) -> list[Branch]:
    """Chapters, with categories and codes below them. The first `ranked` entries have a rank."""
    root = Branch("", "")
    for place, entry in enumerate(entries, 1):
        above = system.ancestors(entry.code)
        path = dict.fromkeys([*above[-1:], system.category(entry.code), entry.code])
        branch = root
        for code in path:
            branch = branch.children.setdefault(code, Branch(code, system.label(code)))
        branch.entry, branch.rank = entry, place if place <= ranked else None
    return list(root.children.values())


def with_evidence(text: str, entries: Sequence[Assignment]) -> list[Piece]:
    spans = [Span(e.code, "", start, end, "") for e in entries for start, end in e.evidence]
    return marked(text, 0, spans)
