"""Chooses the notes that are scored as if they were new. A patient is never on both sides."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from ..note import Note

_FOLDS = 10
# The stacker and the thresholds gain little from more notes than this.
_ENOUGH_HELD = 1_500

Patients = Sequence[list[Note]]


def shuffled_patients(notes: Sequence[Note], seed: int) -> list[list[Note]]:
    """The notes of each patient. Without patients, copies of a text stay together."""
    groups = defaultdict(list)
    for note in notes:
        groups[note.patient or note.text].append(note)
    return Random(seed).sample(list(groups.values()), len(groups))


def take(patients: Patients, count: int, *, leave: int = 0) -> tuple[list[Note], Patients]:
    """About `count` notes from the front, and the patients that are left: at least `leave`."""
    taken: list[Note] = []
    used = 0
    while used < len(patients) - leave and len(taken) < count:
        taken += patients[used]
        used += 1
    return taken, patients[used:]


def folds(patients: Patients) -> tuple[list[list[Note]], Patients]:
    """Tenths from the front until there are enough, and the patients that are left."""
    size = min(-(-sum(map(len, patients)) // _FOLDS), _ENOUGH_HELD)
    half = len(patients) // 2
    found: list[list[Note]] = []
    while patients and sum(map(len, found)) < _ENOUGH_HELD:
        fold, patients = take(patients, size, leave=max(0, len(patients) - half))
        found.append(fold)
    return found, patients
