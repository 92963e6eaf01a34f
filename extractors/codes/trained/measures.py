"""The two figures that training reports."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..coder import Calibration, Scores
from .labels import label_matrix


@dataclass(frozen=True, slots=True)
class Figures:
    map: float
    # Micro F1 at its best threshold.
    f1: float


def measure(scores: Scores, gold: Sequence[Collection[str]]) -> Figures:
    truth = label_matrix(gold, scores.codes).toarray()
    chosen = scores.matrix >= Calibration.fit(scores, gold).threshold
    f1 = 2 * truth[chosen].sum() / max(1, chosen.sum() + sum(map(len, gold)))
    precisions = []
    for row, true, codes in zip(scores.matrix, truth, gold, strict=True):
        best = np.argsort(-row, kind="stable")[:100]
        ranks = np.flatnonzero(true[best] * row[best]) + 1
        if codes:
            precisions.append((np.arange(1, len(ranks) + 1) / ranks).sum() / len(codes))
    return Figures(float(np.mean(precisions or [0])), float(f1))
