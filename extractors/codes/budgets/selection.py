"""Top-K, Average-K and Hybrid on a matrix with a row for each note and a column for each code.

Each returns a Boolean matrix of the cells with the highest total score that the budget allows.
Among equal scores, the note with fewer codes wins, then the earlier note, then the earlier column.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from ....kg.errors import InputError
from .budget import check_bounds

# Blocks of rows of this size stay in the processor's cache.
_CELLS_AT_ONCE = 250_000


def top_k(scores: ArrayLike, k: int) -> np.ndarray:
    """The best `k` codes of each note.

    >>> top_k([[0.9, 0.8, 0.7], [0.3, 0.1, 0.2]], 2).tolist()
    [[True, True, False], [True, False, True]]
    """
    return hybrid(scores, k, min_k=k, max_k=k)


def average_k(scores: ArrayLike, k: float) -> np.ndarray:
    """The best cells of the whole batch, `k` a note on average.

    >>> average_k([[0.9, 0.8, 0.7], [0.3, 0.1, 0.2]], 2).tolist()
    [[True, True, True], [True, False, False]]
    """
    return hybrid(scores, k)


def hybrid(scores: ArrayLike, k: float, *, min_k: int = 0, max_k: int | None = None) -> np.ndarray:
    """Average-K in which each note gets from `min_k` to `max_k` codes."""
    check_bounds(k, min_k, max_k)
    matrix = as_matrix(scores)
    most = matrix.shape[1] if max_k is None else min(max_k, matrix.shape[1])
    # Few notes need many times the average, so only the head of each row is ranked at first.
    width = int(min(most, 8 * k + 8))
    while True:
        ranked = ranked_heads(matrix, width)
        counts = allot(ranked, k, min_k)
        if width == most or counts.max(initial=0) < width:
            return _best_of_each(matrix, ranked, counts)
        width = min(most, 8 * width)


def above_threshold(
    scores: ArrayLike, threshold: float, *, min_k: int = 0, max_k: int | None = None
) -> np.ndarray:
    """The cells that reach the threshold, within the bounds. No note depends on another."""
    matrix = as_matrix(scores)
    passing = np.count_nonzero(matrix >= threshold, axis=1)
    counts = passing.clip(min_k, max_k).clip(max=matrix.shape[1])
    return _best_of_each(matrix, ranked_heads(matrix, counts.max(initial=0)), counts)


def as_matrix(scores: ArrayLike) -> np.ndarray:
    try:
        matrix = np.asarray(scores)
    except ValueError as error:
        raise InputError("Every note needs a score for each code.") from error
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise InputError("Scores are numbers, with a row for each note and a column for each code.")
    if np.isnan(matrix.max(initial=0)):
        row, column = np.argwhere(np.isnan(matrix))[0]
        raise InputError(f"The score at row {row}, column {column} is not a number.")
    return matrix if matrix.dtype.kind == "f" else matrix.astype(np.float64)


def ranked_heads(matrix: np.ndarray, width: int) -> np.ndarray:
    """The `width` highest scores of each row, falling."""
    heads = np.empty((len(matrix), width), matrix.dtype)
    for rows in _blocks(matrix) if width else ():
        heads[rows] = np.partition(matrix[rows], -width, axis=1)[:, -width:]
    heads.sort(axis=1)
    return heads[:, ::-1]


def allot(ranked: np.ndarray, k: float, min_k: int = 0) -> np.ndarray:
    """How many of its falling scores each row gets. The width of `ranked` is the upper bound."""
    notes, least = len(ranked), min(min_k, ranked.shape[1])
    contested = ranked[:, least:]
    # As a fraction, because 0.29 * 100 is just under 29 in floating point.
    spare = min(int(Fraction(str(k)) * notes) - least * notes, contested.size)
    if spare <= 0:
        return np.full(notes, least)
    cut = np.partition(contested, -spare, axis=None)[-spare]
    counts = least + np.count_nonzero(contested > cut, axis=1)
    tied_rows = np.nonzero((contested == cut).T)[1]
    return counts + np.bincount(tied_rows[: spare + least * notes - counts.sum()], minlength=notes)


def _best_of_each(matrix: np.ndarray, ranked: np.ndarray, counts: np.ndarray) -> np.ndarray:
    chosen = np.zeros(matrix.shape, bool)
    if not counts.any():
        return chosen
    cuts = ranked[np.arange(len(counts)), counts - 1]
    np.greater_equal(matrix, cuts[:, None], out=chosen)
    chosen[counts == 0] = False
    surplus = np.count_nonzero(chosen, axis=1) - counts
    for row in np.flatnonzero(surplus):
        chosen[row, np.flatnonzero(matrix[row] == cuts[row])[-surplus[row] :]] = False
    return chosen


def _blocks(matrix: np.ndarray) -> list[slice]:
    step = max(1, _CELLS_AT_ONCE // matrix.shape[1])
    return [slice(start, start + step) for start in range(0, len(matrix), step)]
