"""Reads the discharge summaries, and measures a coder on labelled notes."""

import re
from pathlib import Path

import numpy as np
from benefitgraph.extractors.codes.note import Note

_HEADER = re.compile(r"^=== (\S+): (.*)\n", re.MULTILINE)


def summaries():
    notes = []
    for path in sorted(Path(__file__).with_name("discharge_summaries").glob("*.txt")):
        parts = _HEADER.split(path.read_text(encoding="utf-8"))[1:]
        for name, codes, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            notes.append(Note(name, text, tuple(codes.split())))
    return notes


def ranking(scores, row, least=1e-9):
    """The codes of one note that score at least so much, the best first."""
    order = np.argsort(-scores.matrix[row], kind="stable")
    return [scores.codes[column] for column in order if scores.matrix[row, column] >= least]


def measure(scores, notes, threshold):
    """MAP over the 100 best codes, micro F1 at the threshold, and micro recall of the best 18."""
    precisions, hits, chosen, in_18 = [], 0, 0, 0
    for row, note in enumerate(notes):
        true, ranked = set(note.codes), ranking(scores, row)[:100]
        ranks = [rank for rank, code in enumerate(ranked, 1) if code in true]
        precisions.append(sum(found / rank for found, rank in enumerate(ranks, 1)) / len(true))
        passed = ranking(scores, row, threshold)
        hits, chosen = hits + len(true.intersection(passed)), chosen + len(passed)
        in_18 += len(true.intersection(ranked[:18]))
    total = sum(len(set(note.codes)) for note in notes)
    return {
        "MAP": float(np.mean(precisions)),
        "F1": 2 * hits / (total + chosen),
        "recall top-18": in_18 / total,
    }
