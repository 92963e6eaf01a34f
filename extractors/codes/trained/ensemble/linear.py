"""A linear model on TF-IDF for each code and each category: what a note is about as a whole."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array, hstack

from ..folder import State
from ..labels import label_matrix

_MOST_WORDS = 10_000
_WORDS_A_LABEL = 400
_LABELS_AT_ONCE = 500
_PENALTY = 1.0


class Linear:
    """Ridge regression, which has a closed form that all labels share."""

    def __init__(
        self, words: Sequence[str], rarity: np.ndarray, labels: Sequence[str], weights: csr_array
    ) -> None:
        self.labels = labels
        self._column = {word: column for column, word in enumerate(words)}
        self._rarity, self._weights = rarity, weights

    def score(self, stems: Sequence[str]) -> np.ndarray:
        """One value for each label."""
        return csr_array(self._vectors([stems]) @ self._weights).toarray()[0]

    def _vectors(self, texts: Sequence[Sequence[str]]) -> csr_array:
        columns, values, ends = [], [], [0]
        for stems in texts:
            counts = Counter(map(self._column.get, stems))
            counts.pop(None, None)
            columns.append(np.fromiter(counts, np.int32))
            row = (1 + np.log(np.fromiter(counts.values(), np.float32))) * self._rarity[columns[-1]]
            values.append(row / (np.linalg.norm(row) or 1))
            ends.append(ends[-1] + len(row))
        cells = np.concatenate(values), np.concatenate(columns), ends
        return csr_array(cells, (len(texts), len(self._column)))

    @classmethod
    def fit(cls, texts: Sequence[Sequence[str]], labelled: Sequence[Collection[str]]) -> Self:
        notes_with = Counter(word for stems in texts for word in dict.fromkeys(stems))
        common = notes_with.most_common(_MOST_WORDS)
        words = [word for word, count in common if count > 1 or not word.isdigit()] or [""]
        rarity = np.log((len(texts) + 2) / np.array([notes_with[w] + 1 for w in words], np.float32))
        labels = sorted({label for given in labelled for label in given})
        model = cls(words, rarity, labels, csr_array((len(words), len(labels)), dtype=np.float32))
        if labels:
            model._weights = _ridge(model._vectors(texts), label_matrix(labelled, labels))
        return model

    def state(self) -> State:
        weights = self._weights
        return {
            "words": list(self._column),
            "rarity": self._rarity,
            "labels": self.labels,
            "weights": [weights.data, weights.indices, weights.indptr],
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        weights = csr_array(tuple(state["weights"]), (len(state["words"]), len(state["labels"])))
        weights.check_format()
        return cls(state["words"], state["rarity"], state["labels"], weights)


def _ridge(notes: csr_array, truth: csr_array) -> csr_array:
    """Solves the dual, which has one unknown a note, and keeps each label's largest weights."""
    dense = notes.toarray()
    gram = dense @ dense.T
    gram[np.diag_indices_from(gram)] += _PENALTY
    factor = cho_factor(gram, overwrite_a=True)
    blocks = []
    for first in range(0, truth.shape[1], _LABELS_AT_ONCE):  # type: ignore[index]
        part = truth[:, first : first + _LABELS_AT_ONCE]
        weights = notes.T @ cho_solve(factor, part.toarray())
        if len(weights) > _WORDS_A_LABEL:
            sizes = np.abs(weights.T, order="C")
            sizes.partition(-_WORDS_A_LABEL)
            weights[np.abs(weights) < sizes[:, -_WORDS_A_LABEL]] = 0
        blocks.append(csr_array(weights))
    return csr_array(hstack(blocks, format="csr"))
