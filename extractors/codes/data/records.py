"""A note as one JSON object."""

import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ....kg.errors import InputError
from ..code_system import CodeSystem
from ..note import Note, Span
from .labels import spelled, spelled_list

MAX_ID_CHARACTERS = 300
MAX_NOTE_CHARACTERS = 2_000_000
# The fields that hold labels, with the kind of code in each.
LABEL_FIELDS = {"codes": None, "diagnoses": "diagnosis", "procedures": "procedure"}
# Tools that write JSON from tables make 12.0 or "12" of 12.
_OFFSET = re.compile(r"(\d{1,9})(?:\.0+)?")


def note_from_record(record: Mapping[str, Any], place: str, system: CodeSystem | None) -> Note:
    """Without a `system`, the labels are not read."""
    note_id, text = identifier(record.get("id"), place), record.get("text")
    if not _is_text(text):
        raise InputError(
            f'{place}: "text" is missing or is not text. A note is {{"id": "n1", "text": "..."}}.'
        )
    text = str(text)
    if len(text) > MAX_NOTE_CHARACTERS:
        raise InputError(
            f"{place}: the note is over the limit of {MAX_NOTE_CHARACTERS:,} characters. Split it."
        )
    patient = record.get("patient")
    patient = None if patient in (None, "") else identifier(patient, place, "patient")
    stated = [name for name in LABEL_FIELDS if record.get(name) not in (None, "")]
    if system is None or not stated:
        return Note(note_id, text, patient=patient)
    codes = [c for f in stated for c in spelled_list(record[f], system, place, LABEL_FIELDS[f])]
    evidence: dict[str, tuple[Span, ...]] = {}
    entries = record.get("evidence") or []
    for entry in entries if isinstance(entries, list) else [None]:
        if not isinstance(entry, dict) or not isinstance(entry.get("spans"), list):
            raise InputError(
                f'{place}: write "evidence" as [{{"code": "428.0", "spans": [[10, 23]]}}].'
            )
        code = spelled(entry.get("code"), system, place)
        spans = _usable_spans(entry["spans"], len(text), place)
        evidence[code] = tuple(dict.fromkeys((*evidence.get(code, ()), *spans)))
    return Note(note_id, text, tuple(dict.fromkeys(codes)), evidence, patient)


def note_record(note: Note) -> dict[str, Any]:
    optional = {
        "patient": note.patient,
        "codes": note.codes,
        "evidence": [{"code": c, "spans": spans} for c, spans in note.evidence.items()] or None,
    }
    return {"id": note.id, "text": note.text} | {k: v for k, v in optional.items() if v is not None}


def identifier(value: object, place: str, field: str = "id") -> str:
    text = str(value).strip() if type(value) is int or _is_text(value) else ""
    if not 0 < len(text) <= MAX_ID_CHARACTERS:
        raise InputError(
            f'{place}: "{field}" is missing, or is no text of up to {MAX_ID_CHARACTERS} characters.'
        )
    return text


def checked_span(span: object, length: int | None, place: str) -> Span:
    """`length` is that of the note, where it is known."""
    ends = [_OFFSET.fullmatch(str(end)) for end in span] if isinstance(span, list | tuple) else []
    match [found and int(found[1]) for found in ends]:
        case [int(start), int(end)] if start < end <= (end if length is None else length):
            return start, end
    within = "" if length is None else f" within the note's {length:,} characters"
    raise InputError(f"{place}: the span {str(span)[:40]} is not a start and a later end{within}.")


def _usable_spans(spans: list[object], length: int, place: str) -> Iterator[Span]:
    """Published corpora have a few faulty spans, and the labels are of use without them."""
    for span in spans:
        try:
            yield checked_span(span, length, place)
        except InputError as error:
            warnings.warn(f"{error} It is left out.", stacklevel=2)


def _is_text(value: object) -> bool:
    """JSON can spell half of a character, which could be neither stored nor written."""
    return isinstance(value, str) and value.encode(errors="replace").decode() == value
