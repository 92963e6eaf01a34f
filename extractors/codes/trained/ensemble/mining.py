"""Finds the phrases that go with each code, in notes that come without evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from .labelled import Labelled

_LONGEST = 3
_MOST_A_CODE = 8
_SHORTLIST = 300
_LEAST_PRECISION = 0.2
# The log-likelihood gain under which a phrase is likely to be chance.
_LEAST_GAIN = 6.0


def mine_phrases(notes: Sequence[Labelled]) -> Iterator[tuple[tuple[str, ...], str]]:
    """For each code, picks one phrase after another that explains most of its remaining notes."""
    unexplained, coded = defaultdict(list), defaultdict(list)
    for row, note in enumerate(notes):
        for code in note.codes:
            coded[code].append(row)
            if code not in note.evidence:
                unexplained[code].append(row)
    wanted = sorted(code for code, rows in unexplained.items() if len(rows) > 1)
    if not wanted:
        return
    stems = [word for note in notes for word in note.words.stems]
    present, starts, lengths = _repeated_phrases(notes, stems)
    counts = np.bincount(present.indices, minlength=len(starts))
    for code in wanted:
        columns, hits = np.unique(present[coded[code]].indices, return_counts=True)
        precision = hits / (counts[columns] + 1)
        usable = (hits > 1) & (precision >= _LEAST_PRECISION)
        columns, precision = columns[usable], precision[usable]
        if not len(columns):
            continue
        lift = np.log(precision * (len(notes) + 1) / len(coded[code])) * np.sqrt(precision)
        # Of phrases that do equally well, the shortest is likeliest to recur.
        lift *= 1 - 0.01 * lengths[columns]
        best_few = np.argsort(-hits[usable] * lift, kind="stable")[:_SHORTLIST]
        columns, lift = columns[best_few], lift[best_few]
        holders = present[unexplained[code]][:, columns].toarray()
        remaining = np.ones(len(holders))
        for _ in range(_MOST_A_CODE):
            gain = remaining @ holders * lift
            if gain[best := gain.argmax()] < _LEAST_GAIN:
                break
            start = starts[columns[best]]
            yield tuple(stems[start : start + lengths[columns[best]]]), code
            remaining[holders[:, best] > 0] *= 0.3
            lift[best] = 0


def _repeated_phrases(
    notes: Sequence[Labelled], stems: list[str]
) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Which note has which phrase, and for each phrase a place in `stems` and its length."""
    numbers: dict[str, int] = {}
    word = np.array([numbers.setdefault(stem, len(numbers)) for stem in stems], np.int64)
    row = np.repeat(np.arange(len(notes)), [len(note.words) for note in notes])
    sentence = np.concatenate([note.words.sentences for note in notes]) + (row << 32)
    sentence = np.append(sentence, [-1] * _LONGEST)
    places = np.arange(len(word))
    phrase = np.zeros(len(word), np.int64)
    rows, columns, starts, lengths = [], [], [], []
    for length in range(1, _LONGEST + 1):
        whole = sentence[places] == sentence[places + length - 1]
        places = places[whole]
        keys = phrase[whole] * len(numbers) + word[places + length - 1]
        _, first, phrase, counts = np.unique(keys, True, True, True)
        starts.append(places[first])
        repeated = counts[phrase] > 1
        places, phrase = places[repeated], phrase[repeated]
        rows.append(row[places])
        columns.append(phrase + len(lengths))
        lengths += [length] * len(first)
    cells = np.concatenate(rows), np.concatenate(columns)
    present = csr_array((np.ones(len(cells[0]), bool), cells), (len(notes), len(lengths)))
    return present, np.concatenate(starts), np.array(lengths)
