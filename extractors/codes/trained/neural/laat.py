"""LAAT: word vectors, a bidirectional LSTM and label attention."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .....kg.progress import Progress
from ...note import Span
from ..folder import State
from ..words import written_words
from .attention import LabelAttention, Network

VECTOR_SIZE = 100
DROPOUT = 0.3
LEARNING_RATE = 1e-3
_MOST_WORDS = 150_000
_UNKNOWN = 0
_STRETCH_TOKENS = 1_024
_LEAST_STEPS = 24


class Laat(Network):
    tokens_at_once = 24_000

    def __init__(self, labels: int, words: Sequence[str], hidden: int) -> None:
        super().__init__()
        self._ids = {word: number for number, word in enumerate(words, 1)}
        self.vectors = nn.Embedding(len(words) + 1, VECTOR_SIZE)
        self.dropout = nn.Dropout(DROPOUT)
        # One LSTM each way, with the padding last in both. A bidirectional one would read the
        # padding first unless packed, and packing rules out the processor's fast kernel.
        self.forwards, self.backwards = (nn.LSTM(VECTOR_SIZE, hidden) for _ in range(2))
        self.head = LabelAttention(2 * hidden, hidden, labels)

    @classmethod
    def for_texts(cls, texts: Sequence[str], labels: int, hidden: int | None) -> Self:
        counts = Counter(word for text in texts for word, _ in _tokens(text))
        words = [word for word, count in counts.most_common(_MOST_WORDS) if count > 1]
        return cls(labels, words, hidden or (256 if labels <= 50 else 512))

    def learn_vectors(self, notes: Sequence[np.ndarray], seed: int, progress: Progress) -> None:
        from .word2vec import word_vectors

        vectors = word_vectors(notes, self.vectors.num_embeddings, VECTOR_SIZE, seed, progress)
        self.vectors.weight.data.copy_(torch.from_numpy(vectors))

    def tokenize(self, text: str) -> tuple[np.ndarray, Sequence[Span]]:
        tokens = _tokens(text) or [("", (0, 0))]
        ids = [self._ids.get(word, _UNKNOWN) for word, _ in tokens]
        return np.array(ids, np.int32), [span for _, span in tokens]

    def read(self, notes: Sequence[np.ndarray]) -> list[Tensor]:
        lengths = [len(note) for note in notes]
        ids = torch.from_numpy(np.concatenate(notes)).to(self.device)
        vectors = self.dropout(self.vectors(ids)).split(lengths)
        # On a GPU, autocast would run the LSTMs in float16, whose small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            ahead = _sweep(self.forwards, vectors)
            behind = _sweep(self.backwards, [note.flip(0) for note in vectors])
        return [torch.cat([a, b.flip(0)], dim=1) for a, b in zip(ahead, behind, strict=True)]

    def settings(self) -> State:
        return {"words": list(self._ids), "hidden": self.forwards.hidden_size}

    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [(list(self.parameters()), LEARNING_RATE)]


def _sweep(lstm: nn.LSTM, notes: Sequence[Tensor]) -> list[Tensor]:
    """Each note's states. A CPU reads in stretches that fit its cache, without ended notes."""
    padded = pad_sequence(list(notes))
    steps = max(_LEAST_STEPS, _STRETCH_TOKENS // len(notes)) if padded.is_cpu else len(padded)
    pieces: list[list[Tensor]] = [[] for _ in notes]
    memory = None
    for number, stretch in enumerate(padded.split(steps)):
        going = sum(len(note) > number * steps for note in notes)
        states, memory = lstm(stretch[:, :going], memory and [m[:, :going] for m in memory])
        for piece, column in zip(pieces, states.unbind(1), strict=False):
            piece.append(column)
    return [torch.cat(piece)[: len(note)] for piece, note in zip(pieces, notes, strict=True)]


def _tokens(text: str) -> list[tuple[str, Span]]:
    """As in the paper: lower case, and only tokens with a letter."""
    return [(word.lower(), span) for word, span in written_words(text) if not word.isnumeric()]
