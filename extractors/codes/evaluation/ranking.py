"""Each note's best codes in order, so that many budgets can be tried without ranking again."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse import csr_array

from ..budgets.selection import allot, average_k, top_k


class Ranking:
    """Serves averages up to `average` and bounds up to `most`. A score of 0 is never a choice."""

    def __init__(self, matrix: np.ndarray, average: float, most: int) -> None:
        self._shape = matrix.shape
        deepest = np.count_nonzero(average_k(matrix, average), axis=1).max(initial=0)
        width = min(max(most, deepest), matrix.shape[1])
        columns = np.nonzero(top_k(matrix, width))[1].reshape(len(matrix), width)
        scores = np.take_along_axis(matrix, columns, axis=1)
        order = np.argsort(-scores, axis=1, kind="stable")
        self.columns = np.take_along_axis(columns, order, axis=1)
        self.scores = np.take_along_axis(scores, order, axis=1)

    def top(self, k: int) -> csr_array:
        return self.average(k, k)

    def average(self, k: float, most: int | None = None) -> csr_array:
        counts = allot(self.scores[:, :most], k)
        taken = (np.arange(self.scores.shape[1]) < counts[:, None]) & (self.scores > 0)
        rows = np.nonzero(taken)[0]
        return csr_array((np.ones(len(rows), bool), (rows, self.columns[taken])), self._shape)


def membership(groups: Sequence[Collection[int]], width: int) -> csr_array:
    """A row for each group, true in the columns that it holds."""
    rows = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    columns = np.array([column for group in groups for column in group], int)
    return csr_array((np.ones(len(rows), bool), (rows, columns)), (len(groups), width))


def micro_recall(chosen: csr_array, truth: csr_array) -> float:
    return float((chosen * truth).sum() / truth.sum())


def macro_recall(chosen: csr_array, truth: csr_array) -> float:
    """Over the codes that some note has."""
    support = truth.sum(axis=0)
    return float(((chosen * truth).sum(axis=0)[support > 0] / support[support > 0]).mean())
