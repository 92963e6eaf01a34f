"""The figures of `evaluate codes`."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..budgets.budget import DEFAULT_AVERAGE
from ..scored import Scored
from .curves import Curves, recall_curves
from .ranking import Ranking, macro_recall, membership, micro_recall

MAP_DEPTH = 100
PRECISION_DEPTHS = (5, 8, 15)


class Evaluation:
    """Compares scores with the notes' own codes. A code that the model cannot give is a miss."""

    def __init__(self, scored: Scored) -> None:
        self._scored = scored
        known = scored.scores.codes
        unknown = sorted({code for note in scored.notes for code in note.codes or ()} - set(known))
        self._codes = [*known, *unknown]
        self._matrix = np.pad(scored.scores.matrix, ((0, 0), (0, len(unknown))))
        column_of = {code: column for column, code in enumerate(self._codes)}
        labels = [{column_of[code] for code in note.codes or ()} for note in scored.notes]
        self._truth = membership(labels, len(self._codes))
        self._at_threshold = csr_array((self._matrix >= scored.threshold) & (self._matrix > 0))

    def figures(self, budget: int = DEFAULT_AVERAGE) -> dict[str, float | None]:
        """By name. Those that name no budget are at the model's own threshold."""
        chosen, truth, system = self._at_threshold, self._truth, self._scored.system
        notes = len(self._matrix)
        ranking = Ranking(self._matrix, budget, max(budget, MAP_DEPTH))
        rows = np.arange(notes)[:, None]
        hits = truth.toarray()[rows, ranking.columns] & (ranking.scores > 0)
        right, offered, wanted = ((m.sum(axis=0)) for m in (chosen * truth, chosen, truth))
        in_play = offered + wanted > 0
        recall, average = micro_recall(chosen, truth), ranking.average(budget)
        closed = self._through(lambda code: (code, *system.ancestors(code)))
        categories = self._through(lambda code: (system.category(code),))
        at_average = f"average-{budget}"
        return {
            "notes": notes,
            "true codes a note": float(wanted.sum() / notes),
            "threshold": self._scored.threshold,
            "codes a note": float(offered.sum() / notes),
            "micro precision": float(right.sum() / max(1, offered.sum())),
            "micro recall": recall,
            "micro F1": float(2 * right.sum() / (offered.sum() + wanted.sum())),
            "macro F1": float((2 * right[in_play] / (offered + wanted)[in_play]).mean()),
            "macro recall": macro_recall(chosen, truth),
            "hierarchical recall": micro_recall(chosen @ closed, truth @ closed),
            "category recall": micro_recall(chosen @ categories, truth @ categories),
            "MAP": _mean_average_precision(hits[:, :MAP_DEPTH], truth.sum(axis=1)),
            **{f"precision at {k}": float(hits[:, :k].sum(1).mean() / k) for k in PRECISION_DEPTHS},
            f"recall, top-{budget}": micro_recall(ranking.top(budget), truth),
            f"recall, {at_average}": micro_recall(average, truth),
            f"hierarchical recall, {at_average}": micro_recall(average @ closed, truth @ closed),
            f"category recall, {at_average}": micro_recall(
                average @ categories, truth @ categories
            ),
            f"relative gain, {at_average}": micro_recall(average, truth) / recall - 1
            if recall
            else None,
        }

    @cached_property
    def curves(self) -> Curves:
        tree = self._scored.hierarchy(self._codes)
        return recall_curves(self._matrix, self._truth, self._at_threshold, tree)

    def _through(self, nodes_of: Callable[[str], Iterable[str]]) -> csr_array:
        """Multiplying by this turns codes into the nodes that they count for."""
        numbers: dict[str, int] = {}
        groups = [[numbers.setdefault(n, len(numbers)) for n in nodes_of(c)] for c in self._codes]
        return membership(groups, len(numbers))


def _mean_average_precision(hits: np.ndarray, true_counts: np.ndarray) -> float:
    """Over the notes that have a code."""
    precisions = hits * hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return float((precisions.sum(axis=1)[true_counts > 0] / true_counts[true_counts > 0]).mean())
