"""The ICD codes of one clinical note."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, slots=True)
class Assignment:
    """One code of a note. A code that a person added has no score and no model."""

    code: str
    label: str
    score: float | None = None
    # Starts and ends in characters of the note's text, the strongest first.
    evidence: tuple[tuple[int, int], ...] = ()
    model: str | None = None
    # Whether the latest run of a model chose it. These are what the budget bounds.
    proposed: bool = True
    # proposed, accepted or rejected.
    status: str = "proposed"
    reviewed_by: str | None = None
    reviewed_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Coding:
    note_id: str
    system: str
    codes: tuple[Assignment, ...] = ()
    # What parent-closure adds to the codes that are not rejected.
    ancestors: tuple[str, ...] = ()
    model: str | None = None
    budget: str | None = None
    min_codes: int | None = None
    max_codes: int | None = None
    # Of the text to which the offsets refer.
    digest: str | None = None
    text: str | None = field(default=None, repr=False)
    # When a review last left no code undecided.
    reviewed_at: datetime | None = None

    def with_status(self, *statuses: str) -> list[Assignment]:
        return [entry for entry in self.codes if entry.status in statuses]

    def record(self, *, reviews: bool = False) -> dict[str, Any]:
        """As `code` writes it. A span's text is None where the note's text is not at hand."""
        codes = [
            {
                "code": entry.code,
                "label": entry.label,
                "score": entry.score,
                "evidence": [
                    {"start": start, "end": end, "text": self.text and self.text[start:end]}
                    for start, end in entry.evidence
                ],
            }
            | (_review_record(entry) if reviews else {})
            for entry in self.codes
        ]
        run = {"system": self.system, "model": self.model, "budget": self.budget} if reviews else {}
        return {"id": self.note_id, "codes": codes, "ancestors": list(self.ancestors), **run}


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _review_record(entry: Assignment) -> dict[str, Any]:
    return {
        "status": entry.status,
        "model": entry.model,
        "reviewed_by": entry.reviewed_by,
        "reviewed_at": entry.reviewed_at and entry.reviewed_at.isoformat(),
    }
