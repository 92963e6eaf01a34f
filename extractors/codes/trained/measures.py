"""The figure that early stopping watches."""

from collections.abc import Collection, Sequence

from ..coder import Calibration, Scores
from .labels import label_matrix


def best_f1(scores: Scores, gold: Sequence[Collection[str]]) -> float:
    """Micro F1 at its best threshold. At 0.5 it would be 0 for as long as all scores are low."""
    chosen = scores.matrix >= Calibration.fit(scores, gold).threshold
    hits = (label_matrix(gold, scores.codes) * chosen).sum()
    return float(2 * hits / max(1, chosen.sum() + sum(map(len, gold))))
