"""Notes with scores that a test states."""

import numpy as np
from benefitgraph.extractors.codes.coder import Scores
from benefitgraph.extractors.codes.note import Note
from benefitgraph.extractors.codes.scored import Scored
from code_systems import code_system

TEXT = "Admitted at night. Congestive heart failure with edema. Home on day 3."
SPAN = (19, 43)


def scored(*rows, ids=None, gold=None, text=TEXT, system="icd9cm", **fields):
    """Each row has one note's scores by code. Every score has SPAN as its evidence."""
    codes = sorted({code for row in rows for code in row})
    matrix = np.array([[row.get(code, 0) for code in codes] for row in rows], np.float32)
    ids = ids or [f"n{number}" for number in range(1, len(rows) + 1)]
    notes = [Note(i, text, gold and tuple(gold[number])) for number, i in enumerate(ids)]
    scores = Scores(codes, matrix, lambda row, column: [SPAN])
    return Scored(notes, scores, code_system(system), "test-model", **fields)
