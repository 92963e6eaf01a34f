"""Label attention (Vu, Nguyen and Nguyen, 2020), and what a network that uses it offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ...note import Span
from ..folder import State

# Labels are taken in blocks whose attention fits the processor's cache.
_CELLS_ON_CPU = 1_000_000
_CELLS_ON_GPU = 100_000_000
# With fewer labels, choosing which to learn from costs more than it saves.
_MANY_LABELS = 400
_ERROR_ALWAYS_LEARNED = 0.1


class LabelAttention(nn.Module):
    """Works on one note at a time, so that no padding is computed or masked."""

    def __init__(self, width: int, attention_width: int, labels: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, attention_width, bias=False)
        self.queries = nn.Parameter(torch.empty(labels, attention_width))
        self.weights = nn.Parameter(torch.empty(labels, width))
        self.bias = nn.Parameter(torch.zeros(labels))
        for matrix in (self.project.weight, self.queries, self.weights):
            nn.init.normal_(matrix, std=0.03)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Each label's log-odds, and the token that it attends to most."""
        return self._attend_all(self.project(states).tanh(), states)

    def loss(self, notes: Sequence[Tensor], truth: Tensor) -> Tensor:
        """Binary cross-entropy, summed over notes and labels.

        Of many labels, nearly all are rightly near 0 and give almost no gradient. The backward
        pass takes each with a chance in proportion to its error, weighted so as to be unbiased.
        """
        keys = [self.project(states).tanh() for states in notes]
        if truth.shape[1] < _MANY_LABELS:
            odds = [self._attend_all(*note)[0] for note in zip(keys, notes, strict=True)]
            return binary_cross_entropy_with_logits(torch.stack(odds), truth, reduction="sum")
        with torch.no_grad():
            odds = [self._attend_all(*note)[0] for note in zip(keys, notes, strict=True)]
            chance = (torch.stack(odds).sigmoid() - truth).abs() / _ERROR_ALWAYS_LEARNED
            drawn = torch.rand_like(chance) < chance
        labels, counts = drawn.nonzero()[:, 1], drawn.sum(dim=1).tolist()
        chosen = (part.index_select(0, labels).split(counts) for part in self._by_label)
        odds = [_attend(*note)[0] for note in zip(keys, notes, *chosen, strict=True)]
        return binary_cross_entropy_with_logits(
            torch.cat(odds), truth[drawn], 1 / chance[drawn].clamp(max=1), reduction="sum"
        )

    @property
    def _by_label(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.queries, self.weights, self.bias

    def _attend_all(self, keys: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        size = max(256, (_CELLS_ON_CPU if keys.is_cpu else _CELLS_ON_GPU) // len(keys))
        blocks = zip(*(part.split(size) for part in self._by_label), strict=True)
        odds, peaks = zip(*(_attend(keys, states, *block) for block in blocks), strict=True)
        return torch.cat(odds), torch.cat(peaks)


def _attend(
    keys: Tensor, states: Tensor, queries: Tensor, weights: Tensor, bias: Tensor
) -> tuple[Tensor, Tensor]:
    attention = (queries @ keys.T).softmax(dim=1)
    odds = ((attention @ states).float() * weights).sum(dim=1) + bias
    if attention.is_cpu:  # Here numpy is several times quicker.
        return odds, torch.from_numpy(attention.detach().float().numpy().argmax(axis=1))
    return odds, attention.argmax(dim=1)


class Network(nn.Module, ABC):
    head: LabelAttention
    # Notes are read together up to this many tokens, padding included. A longer one goes alone.
    tokens_at_once: int

    @abstractmethod
    def tokenize(self, text: str) -> tuple[np.ndarray, Sequence[Span]]:
        """Every token's id and place. A text with no tokens gets one, with an empty span."""

    @abstractmethod
    def read(self, notes: Sequence[np.ndarray]) -> list[Tensor]:
        """For each note of a group, one vector a token."""

    @abstractmethod
    def settings(self) -> State:
        """The constructor's arguments, but for the number of labels."""

    @abstractmethod
    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]: ...

    @property
    def device(self) -> torch.device:
        return self.head.bias.device

    def precision(self) -> torch.autocast:
        """bfloat16 where the hardware has it."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return torch.autocast("cuda", torch.bfloat16 if native else None, native)
        native = self.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        return torch.autocast("cpu", torch.bfloat16, bool(native))

    def groups(self, notes: Sequence[np.ndarray], rows: Sequence[int]) -> list[list[int]]:
        """Parts `rows` into groups of like length to read together, the longest note first."""
        groups: list[list[int]] = []
        for row in sorted(rows, key=lambda row: -len(notes[row])):
            if groups and len(notes[groups[-1][0]]) * (len(groups[-1]) + 1) <= self.tokens_at_once:
                groups[-1].append(row)
            else:
                groups.append([row])
        return groups
