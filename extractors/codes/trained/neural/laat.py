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


class Laat(Network):
    tokens_at_once = 32_000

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
            ahead = self.forwards(pad_sequence(list(vectors)))[0]
            behind = self.backwards(pad_sequence([note.flip(0) for note in vectors]))[0]
        return [
            torch.cat([left[:length], right[:length].flip(0)], dim=1)
            for left, right, length in zip(ahead.unbind(1), behind.unbind(1), lengths, strict=True)
        ]

    def settings(self) -> State:
        return {"words": list(self._ids), "hidden": self.forwards.hidden_size}

    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [(list(self.parameters()), LEARNING_RATE)]


def _tokens(text: str) -> list[tuple[str, Span]]:
    """As in the paper: lower case, and only tokens with a letter."""
    return [(word.lower(), span) for word, span in written_words(text) if not word.isnumeric()]
