"""Compares the diagnoses that a claim bills with those that its note documents."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ...kg.coding import Assignment, Coding
from .code_system import CodeSystem
from .note import Span

VERDICTS = SUPPORTED, AT_PARENT, UNSUPPORTED, NOT_BILLED = (
    "supported",
    "supported_at_parent",
    "unsupported",
    "not_billed",
)

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?![a-z0-9])|\s*\n\s*(?![a-z\s])")
_MOST_CONTEXT = 200


@dataclass(frozen=True, slots=True)
class AuditLine:
    """One billed code, or one that is documented and not billed."""

    note_id: str
    code: str
    label: str
    verdict: str
    # The code that the note gives. For an unsupported one, a weak or rejected reading, if any.
    documented: str | None = None
    # The closest code that holds both the billed and the documented one.
    parent: str | None = None
    score: float | None = None
    # Of the documented code: proposed where no person has decided, else accepted or rejected.
    status: str | None = None
    start: int | None = None
    end: int | None = None
    sentence: str | None = None

    def record(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"id": fields.pop("note_id"), **fields}


def audit_coding(
    coding: Coding, billed: Sequence[str], system: CodeSystem, threshold: float
) -> list[AuditLine]:
    """A code is documented if a person accepted it, or it is undecided and reaches `threshold`."""
    diagnoses = [entry for entry in coding.codes if system.kind(entry.code) == "diagnosis"]
    diagnoses.sort(key=lambda entry: (entry.status != "accepted", -(entry.score or 0)))
    documented = [
        entry
        for entry in diagnoses
        if entry.status == "accepted"
        or (entry.status == "proposed" and (entry.score or 0) >= threshold)
    ]

    def line(code: str, verdict: str, entry: Assignment | None, parent: str | None) -> AuditLine:
        found: list[Any] = [entry.code, parent, entry.score, entry.status] if entry else []
        if entry and entry.evidence and coding.text:
            found += [*entry.evidence[0], sentence_around(coding.text, entry.evidence[0])]
        return AuditLine(coding.note_id, code, system.label(code), verdict, *found)

    lines = []
    for code in billed:
        if closest := _closest(code, documented, system):
            entry, shared = closest
            is_whole = shared == code
            verdict, parent = (SUPPORTED, None) if is_whole else (AT_PARENT, shared)
            lines.append(line(code, verdict, entry, parent))
        else:
            weak = _closest(code, diagnoses, system)
            lines.append(line(code, UNSUPPORTED, weak and weak[0], None))
    explained = {found.documented for found in lines if found.verdict != UNSUPPORTED}
    explained.update(above for code in billed for above in system.ancestors(code))
    unbilled = (entry for entry in documented if entry.code not in explained)
    return lines + [line(entry.code, NOT_BILLED, entry, None) for entry in unbilled]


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
