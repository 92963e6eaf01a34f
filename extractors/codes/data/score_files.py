"""Reads the scores that an outside model gave."""

import zipfile
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from ....kg.errors import InputError
from ....kg.files.streams import check_expansion
from ....kg.files.text import read_json_lines
from ..code_system import CodeSystem
from ..coder import Scores
from ..note import Note, Span
from .labels import spelled
from .notes import ID_HEADERS, JSON_LINES
from .records import checked_span, identifier

# All of MIMIC-III by all of its codes is 471 million, and takes 1.9 GB.
MAX_CELLS = 500_000_000
_COLUMNS = {"id": ID_HEADERS, "code": ["label", "icd*"], "score": ["probability", "confidence"]}
_FORMS = '{"id": "n1", "scores": {"428.0": 0.9}}, or as `code` writes it'

# The place in the file, the note's id, and its codes as written with their scores and evidence.
Entry = tuple[str, str, list[tuple[Any, Any, Any]]]


def read_scores(
    path: Path, system: CodeSystem, notes: Sequence[Note] | None = None
) -> tuple[Sequence[Note], Scores]:
    """The rows follow `notes`. Without them, each id of the file is a note with no text."""
    suffix = path.suffix.lower()
    if suffix == ".npz":
        ids, scores = _read_arrays(path, system)
    else:
        entries = _json_entries(path) if suffix in JSON_LINES else _table_entries(path)
        ids, scores = _gather(path, entries, system, {n.id: len(n.text) for n in notes or ()})
    if notes is None:
        return [Note(note_id, "") for note_id in ids], scores
    row_of = {note_id: row for row, note_id in enumerate(ids)}
    if lacking := [note.id for note in notes if note.id not in row_of]:
        raise InputError(
            f'{path} has no scores for {len(lacking):,} of the notes, such as "{lacking[0]}". '
            "Score them, or leave them out."
        )
    rows = [row_of[note.id] for note in notes]
    return notes, Scores(
        scores.codes, scores.matrix[rows], lambda r, c: scores.evidence(rows[r], c)
    )


def _json_entries(path: Path) -> Iterator[Entry]:
    for number, record in read_json_lines(path):
        place = f"{path}, line {number}"
        match record:
            case {"scores": dict(scores)}:
                cells = [(code, score, None) for code, score in scores.items()]
            case {"codes": list(codes)} if all(isinstance(entry, dict) for entry in codes):
                cells = [(e.get("code"), e.get("score"), e.get("evidence")) for e in codes]
            case _:
                raise InputError(f"{place}: write each line as {_FORMS}.")
        yield place, identifier(record.get("id"), place), cells


def _table_entries(path: Path) -> Iterator[Entry]:
    from ....kg.files.tables import read_table

    for row in read_table(path, _COLUMNS, required=list(_COLUMNS)):
        cell = row.cells["code"], row.cells["score"].replace(",", "."), None
        yield row.place, identifier(row.cells["id"], row.place), [cell]


def _gather(
    path: Path, entries: Iterator[Entry], system: CodeSystem, lengths: dict[str, int]
) -> tuple[list[str], Scores]:
    by_note: dict[str, dict[str, float]] = {}
    spans: dict[tuple[str, str], list[Span]] = {}
    dotted: dict[str, str] = {}
    for place, note_id, cells in entries:
        known = by_note.setdefault(note_id, {})
        for written, score, evidence in cells:
            if not isinstance(written, str) or written not in dotted:
                code = spelled(written, system, place)
                dotted[written] = code
            code = dotted[written]
            if code in known:
                raise InputError(f"{place}: the note has a score for {code} already. Keep one.")
            known[code] = _probability(score, place)
            if evidence:
                spans[note_id, code] = _spans(evidence, lengths.get(note_id), place)
    ids, codes = list(by_note), sorted(set(dotted.values()))
    if len(ids) * len(codes) > MAX_CELLS:
        raise InputError(f"{path} is over the limit of {MAX_CELLS:,} notes times codes. Split it.")
    column_of = {code: column for column, code in enumerate(codes)}
    matrix = np.zeros((len(ids), len(codes)), np.float32)
    for row, known in enumerate(by_note.values()):
        matrix[row, [column_of[code] for code in known]] = list(known.values())
    return ids, Scores(codes, matrix, lambda row, column: spans.get((ids[row], codes[column]), ()))


def _probability(score: object, place: str) -> float:
    try:
        if isinstance(score, str | int | Decimal) and 0 <= (value := float(score)) <= 1:
            return value
    except (ValueError, OverflowError):
        pass
    raise InputError(
        f'{place}: the score "{str(score)[:40]}" is not from 0 to 1. Put logits through a sigmoid.'
    )


def _spans(evidence: object, length: int | None, place: str) -> list[Span]:
    items = evidence if isinstance(evidence, list) else [evidence]
    pairs = ([e.get("start"), e.get("end")] if isinstance(e, dict) else e for e in items)
    return [checked_span(pair, length, place) for pair in pairs]


def _read_arrays(path: Path, system: CodeSystem) -> tuple[list[str], Scores]:
    advice = "Write it with numpy.savez(path, ids=..., codes=..., scores=...), with no objects."
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_expansion(path, path.stat().st_size, unpacked)
        with np.load(path) as arrays:
            ids, codes, matrix = arrays["ids"], arrays["codes"], arrays["scores"]
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and numpy's header parser each have their own.
        raise InputError(f"{path} cannot be read ({error}). {advice}") from error
    if ids.ndim != 1 or codes.ndim != 1 or matrix.shape != (len(ids), len(codes)):
        raise InputError(f"{path}: scores needs a row for each of ids and a column for each code.")
    if max(len(ids), len(codes)) > unpacked:  # Empty texts take no room, however many.
        raise InputError(f"{path} has empty ids or codes. {advice}")
    if matrix.dtype.kind not in "fiu":
        raise InputError(f"{path}: scores does not hold numbers. {advice}")
    for extreme in (matrix.min(initial=0), matrix.max(initial=0)):
        _probability(str(extreme), str(path))
    names = [identifier(note_id, str(path)) for note_id in ids.tolist()]
    dotted = [spelled(code, system, str(path)) for code in codes.tolist()]
    if len(set(names)) < len(names) or len(set(dotted)) < len(dotted):
        raise InputError(f"{path} has an id or a code twice. Keep one.")
    return names, Scores(dotted, matrix.astype(np.float32, copy=False))
