"""Splits labelled notes for training: by iterative stratification, or as published id files do."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heappush
from pathlib import Path
from random import Random

from ....kg.errors import InputError
from ....kg.files.text import read_text
from ..note import Note
from .mimic import whole_number
from .notes import ID_HEADERS

# About those of the paper's split of MIMIC-III.
DEV_SHARE, TEST_SHARE = 0.05, 0.10

Split = dict[str, list[Note]]


def stratified_split(
    notes: Sequence[Note], *, dev: float = DEV_SHARE, test: float = TEST_SHARE, seed: int = 0
) -> Split:
    """`train`, `dev` and `test`, each with its share of every code, and no patient in two."""
    if not (dev >= 0 and test >= 0 and dev + test < 1):
        raise InputError("The shares of dev and test are from 0 up, and together less than 1.")
    shares = {"train": 1 - dev - test, "dev": dev, "test": test}
    patients: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for note in notes:
        patients[("patient", note.patient) if note.patient else ("text", note.text)].append(note)
    groups = list(patients.values())
    parts = _stratify(groups, {part: s for part, s in shares.items() if s}, Random(seed))
    part_of = {note.id: parts[number] for number, group in enumerate(groups) for note in group}
    return {part: [note for note in notes if part_of[note.id] == part] for part in shares}


def _stratify(groups: list[list[Note]], shares: dict[str, float], random: Random) -> dict[int, str]:
    """Sechidis, Tsoumakas and Vlahavas (2011), with all the notes of a patient as one example.

    The rarest label is placed first, each of its examples in the part that most lacks the label.
    """
    labels = [Counter(code for note in group for code in note.codes or ()) for group in groups]
    order = random.sample(range(len(groups)), len(groups))
    # Large groups go first, so that small ones can even out what they overshoot.
    order.sort(key=lambda number: -len(groups[number]))
    holders: dict[str, list[int]] = defaultdict(list)
    left: Counter[str] = Counter()
    for number in order:
        left.update(labels[number])
        for code in labels[number]:
            holders[code].append(number)
    lacks = {part: {code: share * n for code, n in left.items()} for part, share in shares.items()}
    room = {part: share * sum(map(len, groups)) for part, share in shares.items()}
    parts: dict[int, str] = {}

    def place(number: int, label: str | None) -> None:
        def need(part: str) -> tuple[float, float, float]:
            return lacks[part][label] if label else 0, room[part], random.random()

        part = parts[number] = max(shares, key=need)
        room[part] -= len(groups[number])
        for code, count in labels[number].items():
            lacks[part][code] -= count
            left[code] -= count
            heappush(rarest, (left[code], code))

    rarest = [(count, code) for code, count in left.items()]
    heapify(rarest)
    while rarest:
        label = heappop(rarest)[1]
        for number in holders.pop(label, ()):
            if number not in parts:
                place(number, label)
    for number in order:
        if number not in parts:
            place(number, None)
    return parts


def published_split(notes: Sequence[Note], id_files: Mapping[str, Path]) -> Split:
    """For each part, the notes that its file lists."""
    by_id = {note.id: note for note in notes}
    listed_in: dict[str, Path] = {}
    split: Split = {}
    for part, path in id_files.items():
        ids = dict.fromkeys(i if i in by_id else whole_number(i) for i in _read_ids(path))
        if twice := next((note_id for note_id in ids if note_id in listed_in), None):
            raise InputError(f'{path} and {listed_in[twice]} both list "{twice}". Keep one.')
        listed_in |= dict.fromkeys(ids, path)
        split[part] = [by_id[note_id] for note_id in ids if note_id in by_id]
        if not split[part]:
            raise InputError(f"{path} lists none of the notes. Write one id on each line.")
        if absent := len(ids) - len(split[part]):
            warnings.warn(f"{path}: {absent:,} of its ids match no labelled note.", stacklevel=2)
    sides = Counter(p for part in split.values() for p in {n.patient for n in part} if p)
    if shared := sum(count > 1 for count in sides.values()):
        warnings.warn(f"The id files put {shared:,} patients on two sides.", stacklevel=2)
    return split


def _read_ids(path: Path) -> list[str]:
    """One id a line, or a table with a column of ids."""
    from ....kg.files.tables import header_key, read_table

    lines = [line.strip().strip('"') for line in read_text(path).splitlines()]
    lines = [line for line in lines if line]
    headers = {header_key(header) for header in ("id", *ID_HEADERS)}
    if lines and (header_key(lines[0]) in headers or set(lines[0]) & set(",;\t")):
        return [row.cells["id"] for row in read_table(path, {"id": ID_HEADERS}, required=["id"])]
    return lines
