"""Holds a model to what it said before, on text that nobody corrected.

Labels alone would not: teaching a model its own answers again moves its reading of other text.
"""

from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor
from torch.nn import functional

from ..neural.network import RuleNetwork
from ..neural.windows import Window
from .lessons import LOSS_SCALE, PASSAGE_WEIGHT

# The head that groups spans into rules is held through the states that it reads.
_STATE_WEIGHT = 30


class Anchor:
    def __init__(self, network: RuleNetwork) -> None:
        self._before = deepcopy(network).eval()

    def loss(self, network: RuleNetwork, windows: Sequence[Window]) -> Tensor:
        with torch.no_grad():
            before = self._before(windows)
        now = network(windows)
        # Training may have added labels, on which there is nothing to hold.
        known_roles = now.roles[:, : before.roles.shape[1]]
        return (
            PASSAGE_WEIGHT * _binary_loss(now.has_rule, before.has_rule)
            + functional.cross_entropy(now.tags, before.tags.softmax(dim=-1), reduction="sum")
            + _binary_loss(known_roles, before.roles)
            + _STATE_WEIGHT * (now.states - before.states).square().mean(dim=-1).sum()
        ) / LOSS_SCALE


def _binary_loss(logits: Tensor, before: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, before.sigmoid(), reduction="sum")
