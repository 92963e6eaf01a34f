"""The steps of gradient descent that both neural backbones take."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array

from .attention import Network

BATCH_NOTES = 8
# Notes are sorted by length within pools of this many batches, so batches differ between epochs.
_POOL_BATCHES = 64
_LARGEST_GRADIENT = 10.0


class Descent:
    def __init__(self, network: Network, notes: Sequence[np.ndarray], truth: csr_array) -> None:
        self._network, self._notes, self._truth = network, notes, truth
        groups = [{"params": weights, "lr": rate} for weights, rate in network.learning_rates()]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)

    def start_at_priors(self) -> None:
        """Otherwise the first steps all push towards "no code", where training can stay."""
        share = (self._truth.sum(axis=0) + 0.5) / (len(self._notes) + 1)
        self._network.head.bias.data.copy_(torch.from_numpy(share).logit())

    def batches(self, random: np.random.Generator) -> list[list[int]]:
        """One epoch, with notes of like length together."""
        order, pool = random.permutation(len(self._notes)).tolist(), _POOL_BATCHES * BATCH_NOTES
        batches = []
        for start in range(0, len(order), pool):
            rows = sorted(order[start : start + pool], key=lambda row: len(self._notes[row]))
            batches += [rows[at : at + BATCH_NOTES] for at in range(0, len(rows), BATCH_NOTES)]
        return [batches[number] for number in random.permutation(len(batches))]

    def step(self, batch: Sequence[int]) -> None:
        network = self._network.train()
        for group in network.groups(self._notes, batch):
            truth = torch.from_numpy(self._truth[group].toarray()).to(network.device)
            with network.precision():
                loss = network.head.loss(network.read([self._notes[row] for row in group]), truth)
            (loss / BATCH_NOTES).backward()
        size = torch.nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT, foreach=True)
        if size.isfinite():
            self.optimizer.step()
        self.optimizer.zero_grad()
