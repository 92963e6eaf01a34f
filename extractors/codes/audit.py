"""Compares the diagnoses that a claim bills with those that its note documents."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ...kg.coding import Assignment, Coding
from .code_system import CodeSystem
from .note import Note, Span

if TYPE_CHECKING:
    from .scored import Scored

VERDICTS = SUPPORTED, AT_PARENT, UNCERTAIN, UNSUPPORTED, NOT_BILLED = (
    "supported",
    "supported_at_parent",
    "uncertain",
    "unsupported",
    "not_billed",
)
# Low enough to take in a denied mention, which an unsupported code is shown with.
LEAST_READING = 0.02

# From this score on, a reading may be right. Denied mentions and those of relatives lie under it.
_POSSIBLE = 0.1
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?![a-z0-9])|\s*\n\s*(?![a-z\s])")
_MOST_CONTEXT = 200


@dataclass(frozen=True, slots=True)
class AuditLine:
    """One billed code, or one that is documented and not billed."""

    note_id: str
    code: str
    label: str
    verdict: str
    # The code that the note gives. For a code in doubt, a weak or rejected reading, if any.
    documented: str | None = None
    # The closest code that holds both the billed and the documented one.
    parent: str | None = None
    score: float | None = None
    # Of the documented code: proposed where no person has decided, else accepted or rejected.
    status: str | None = None
    start: int | None = None
    end: int | None = None
    sentence: str | None = None
    # Why the code is uncertain or unsupported.
    reason: str | None = None

    def record(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"id": fields.pop("note_id"), **fields}


def audit_coding(
    note: Note, coding: Coding, billed: Sequence[str], scored: "Scored"
) -> list[AuditLine]:
    """A code is documented if a person accepted it, or it is undecided and passes the threshold."""
    system = scored.system
    diagnoses = [entry for entry in coding.codes if system.kind(entry.code) == "diagnosis"]
    diagnoses.sort(key=lambda entry: (entry.status != "accepted", -(entry.score or 0)))

    def standing(least: float) -> list[Assignment]:
        return [
            entry
            for entry in diagnoses
            if entry.status == "accepted"
            or (entry.status == "proposed" and (entry.score or 0) >= least)
        ]

    documented, possible = standing(scored.threshold), standing(min(_POSSIBLE, scored.floor))
    rejected = {entry.code: entry for entry in diagnoses if entry.status == "rejected"}
    mentioned = [entry for entry in diagnoses if entry.evidence]

    def line(code: str, verdict: str, entry: Assignment | None = None, **more: Any) -> AuditLine:
        if entry:
            more |= {"documented": entry.code, "score": entry.score, "status": entry.status}
        if entry and entry.evidence and note.text:
            start, end = span = entry.evidence[0]
            more |= {"start": start, "end": end, "sentence": sentence_around(note.text, span)}
        return AuditLine(note.id, code, system.label(code), verdict, **more)

    def judged(code: str) -> AuditLine:
        if closest := _closest(code, documented, system):
            entry, shared = closest
            if shared == code:
                return line(code, SUPPORTED, entry)
            return line(code, AT_PARENT, entry, parent=shared)
        if code in rejected:
            return line(code, UNSUPPORTED, rejected[code], reason="A coder rejected it.")
        if weak := _closest(code, possible, system):
            return line(code, UNCERTAIN, weak[0], reason="The note may say so.")
        if not note.text.strip():
            return line(code, UNCERTAIN, reason="The note has no text.")
        if not scored.would_find(note, code):
            return line(code, UNCERTAIN, reason="This model could not have found it.")
        if denied := _closest(code, mentioned, system):
            return line(code, UNSUPPORTED, denied[0], reason="No mention affirms it.")
        return line(code, UNSUPPORTED, reason="No mention was found.")

    lines = [judged(code) for code in billed]
    explained = {found.documented for found in lines}
    explained.update(above for code in billed for above in system.ancestors(code))
    unbilled = (entry for entry in documented if entry.code not in explained)
    return lines + [line(entry.code, NOT_BILLED, entry) for entry in unbilled]


def sentence_around(text: str, span: Span) -> str:
    first, last = max(0, span[0] - _MOST_CONTEXT), span[1] + _MOST_CONTEXT
    breaks = list(_SENTENCE_BREAK.finditer(text, first, last))
    start = max((found.end() for found in breaks if found.end() <= span[0]), default=first)
    end = min((found.start() for found in breaks if found.start() >= span[1]), default=last)
    return " ".join(text[start:end].split())


def _closest(
    code: str, entries: Sequence[Assignment], system: CodeSystem
) -> tuple[Assignment, str] | None:
    """The entry that shares the deepest node with a code. A section or chapter is too wide."""
    if same := next((entry for entry in entries if entry.code == code), None):
        return same, code
    for node in (code, *(above for above in system.ancestors(code) if "-" not in above)):
        for entry in entries:
            if node == entry.code or node in system.ancestors(entry.code):
                return entry, node
    return None
