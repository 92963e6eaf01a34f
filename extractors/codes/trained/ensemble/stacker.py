"""Turns a candidate's features into a probability, with a committee of small networks."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from .....kg.progress import Progress

_MEMBERS = 8
_WIDTHS = (64, 32)
_EPOCHS = 12
_BATCH = 256
_LEAST_STEPS_AN_EPOCH = 12
_LEARNING_RATE = 5e-3

# The weights and the bias of each layer.
Layers = Sequence[Sequence[np.ndarray]]


@dataclass(frozen=True, slots=True)
class Stacker:
    members: Sequence[Layers]

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        return expit(np.mean([_log_odds(layers, features) for layers in self.members], axis=0))

    @classmethod
    def fit(
        cls,
        features: Sequence[np.ndarray],
        truth: Sequence[np.ndarray],
        seed: int,
        progress: Progress,
    ) -> tuple[Self, list[np.ndarray]]:
        """Takes a table for each note. Also scores each note by a member that never saw it."""
        count = min(_MEMBERS, len(features))
        members = []
        with _one_thread():
            for member in range(count):
                progress("Fitting the stacker", member, count)
                seen = [note for note in range(len(features)) if note % count != member]
                table = np.vstack([features[note] for note in seen])
                members.append(_fit(table, np.concatenate([truth[n] for n in seen]), seed + member))
        unseen = [expit(_log_odds(members[n % count], table)) for n, table in enumerate(features)]
        return cls(members), unseen


@contextmanager
def _one_thread() -> Iterator[None]:
    """The steps are so small that threads would mostly wait for each other."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _log_odds(layers: Layers, values: np.ndarray) -> np.ndarray:
    for weights, bias in layers[:-1]:
        values = np.maximum(values @ weights.T + bias, 0)
    return (values @ layers[-1][0].T + layers[-1][1])[:, 0]


def _fit(features: np.ndarray, truth: np.ndarray, seed: int) -> Layers:
    import torch
    from torch import nn

    torch.manual_seed(seed)
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.25)
    table, wanted = torch.from_numpy((features - mean) / spread), torch.from_numpy(truth).float()
    sizes = (features.shape[1], *_WIDTHS, 1)
    first, second, last = map(nn.Linear, sizes, sizes[1:])
    nn.init.constant_(last.bias, -3)
    network = nn.Sequential(
        first, nn.ReLU(), nn.Dropout(0.1), second, nn.ReLU(), last, nn.Flatten(0)
    )
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    chance = wanted.clamp(min=0.25)
    for epoch in range(_EPOCHS):
        # Most candidates are plainly wrong. A few of those, weighted up, stand for the rest.
        if epoch % 3 == 1:
            with torch.no_grad():
                chance = (20 * network(table).sigmoid() + wanted).clamp(0.05, 1)
        drawn = torch.nonzero(torch.rand(len(table)) < chance)[:, 0]
        steps = max(math.ceil(len(drawn) / _BATCH), min(_LEAST_STEPS_AN_EPOCH, len(drawn)))
        for step, rows in enumerate(drawn[torch.randperm(len(drawn))].tensor_split(steps or 1)):
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (
                1 - (epoch + step / (steps or 1)) / _EPOCHS
            )
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(
                network(table[rows]), wanted[rows], 1 / chance[rows]
            ).backward()
            optimizer.step()
    layers = [
        [part.detach().numpy() for part in (layer.weight, layer.bias)]
        for layer in (first, second, last)
    ]
    # The first layer takes over the scaling of the features.
    layers[0][0] /= spread
    layers[0][1] -= layers[0][0] @ mean
    return layers
