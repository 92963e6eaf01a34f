"""A clinical note, with the codes that a person gave it, if any."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# Start and end, in characters of the note's text.
Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Note:
    """`codes` is None for a note that nobody has coded, and empty for one that needs no code."""

    id: str
    text: str = field(repr=False)
    codes: tuple[str, ...] | None = None
    # By code, the places in the text that justify it.
    evidence: Mapping[str, tuple[Span, ...]] = field(default_factory=dict)
    patient: str | None = field(default=None, repr=False)
