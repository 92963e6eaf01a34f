"""word2vec as a continuous bag of words, with negative sampling (Mikolov et al., 2013)."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from .....kg.progress import Progress

_WINDOW = 5
_NEGATIVES = 5
_LEARNING_RATE = 0.05
# Words more frequent than this are thinned out.
_COMMON_SHARE = 1e-3
_NOISE_TABLE = 1_000_000
_WORDS_TO_READ = 5_000_000


def word_vectors(
    notes: Sequence[np.ndarray], words: int, size: int, seed: int, progress: Progress
) -> np.ndarray:
    """One row for each word id, centred and of equal length."""
    random = np.random.default_rng(seed)
    counts = np.bincount(np.concatenate(notes), minlength=words)
    kept = np.sqrt(_COMMON_SHARE * counts.sum() / np.maximum(counts, 1))
    noise = random.choice(words, _NOISE_TABLE, p=counts**0.75 / (counts**0.75).sum())
    vectors = (random.random((words, size), np.float32) - 0.5) / size
    outputs = np.zeros_like(vectors)
    # Few notes are read more often.
    epochs = int(np.clip(_WORDS_TO_READ // counts.sum(), 5, 20))
    order = np.concatenate([random.permutation(len(notes)) for _ in range(epochs)])
    for done, row in enumerate(order):
        progress("Learning word vectors", done, len(order))
        text = notes[row][random.random(len(notes[row])) < kept[notes[row]]]
        targets = noise[random.integers(len(noise), size=(len(text), 1 + _NEGATIVES))]
        targets[:, 0] = text
        reach = random.integers(1, _WINDOW + 1, len(text))
        _learn(vectors, outputs, targets, reach, _LEARNING_RATE * (1 - done / len(order)))
    # Raw vectors share one large direction, on which an LSTM barely tells words apart.
    vectors -= vectors.mean(axis=0)
    return vectors / np.maximum(vectors.std(axis=1, keepdims=True), 1e-9)


@njit(cache=True, fastmath=True)
def _learn(
    vectors: np.ndarray, outputs: np.ndarray, targets: np.ndarray, reach: np.ndarray, rate: float
) -> None:
    """Each row of `targets` is a word of the text, followed by the noise to tell it from."""
    size = vectors.shape[1]
    for place in range(len(targets)):
        first, end = max(0, place - reach[place]), min(len(targets), place + reach[place] + 1)
        context, change = np.zeros(size, np.float32), np.zeros(size, np.float32)
        share = np.float32(1 / max(1, end - first - 1))
        for near in range(first, end):
            if near != place:
                _add(context, vectors[targets[near, 0]], share)
        for target in targets[place]:
            odds = np.float32(0)
            for index in range(size):
                odds += context[index] * outputs[target, index]
            chance = 1 / (1 + np.exp(-max(odds, -20)))
            step = np.float32(rate * ((target == targets[place, 0]) - chance))
            _add(change, outputs[target], step)
            _add(outputs[target], context, step)
        for near in range(first, end):
            if near != place:
                _add(vectors[targets[near, 0]], change, np.float32(1))


@njit(cache=True, fastmath=True)
def _add(total: np.ndarray, vector: np.ndarray, factor: np.float32) -> None:
    for index in range(len(total)):
        total[index] += factor * vector[index]
