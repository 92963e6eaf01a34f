"""What the gate says when it refuses a change."""

from collections.abc import Iterable
from dataclasses import dataclass

from pyoxigraph import NamedNode

from ..kg.errors import InputError


@dataclass(frozen=True, slots=True)
class Violation:
    node: NamedNode
    message: str


class Refused(InputError):
    """The change breaks a shape, and nothing was written."""

    def __init__(self, violations: Iterable[Violation]) -> None:
        self.reasons: dict[NamedNode, list[str]] = {}
        for violation in sorted(violations, key=lambda found: found.message):
            self.reasons.setdefault(violation.node, []).append(violation.message)
        messages = dict.fromkeys(text for texts in self.reasons.values() for text in texts)
        super().__init__(f"Refused: {'; '.join(messages)}. Nothing was stored.")
