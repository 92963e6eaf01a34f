"""The encoder with its heads: the kind of passage, where spans lie, and the roles of each."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...encoders import Encoder
from .windows import Window


class Kind(IntEnum):
    NO_RULE = 0
    RULE = 1
    INEXPRESSIBLE = 2


class Tag(IntEnum):
    OUTSIDE = 0
    BEGIN = 1
    INSIDE = 2


class Logits(NamedTuple):
    """`kinds` has a row for each window; the others, for each word of the windows in turn."""

    kinds: Tensor
    tags: Tensor
    roles: Tensor


def _role_head(width: int, count: int) -> nn.Linear:
    head = nn.Linear(width, count)
    # Few roles hold for any one span; starting there saves the first epoch.
    nn.init.constant_(head.bias, -3.5)
    return head


class RuleNetwork(nn.Module):
    def __init__(self, encoder: Encoder, label_count: int) -> None:
        super().__init__()
        self.encoder = encoder.network
        self._padding = encoder.tokenizer.pad_token_id or 0
        self._has_segments = getattr(self.encoder.config, "type_vocab_size", 0) > 1
        width = self.encoder.config.hidden_size
        self.kind_head = nn.Linear(width, len(Kind))
        self.tag_head = nn.Linear(width, len(Tag))
        self.role_head = _role_head(width, label_count)

    def add_roles(self, count: int) -> None:
        old = self.role_head
        new = _role_head(old.in_features, old.out_features + count).to(old.weight.device)
        new.weight.data[:-count], new.bias.data[:-count] = old.weight.data, old.bias.data
        self.role_head = new

    def encode(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The state of each token, and the mask of those that are not padding."""
        device = self.tag_head.weight.device
        rows = [torch.tensor(window.tokens) for window in windows]
        tokens = pad_sequence(rows, batch_first=True, padding_value=self._padding)
        columns = torch.arange(tokens.shape[1])
        mask = columns < torch.tensor([[len(row)] for row in rows])
        inputs = {"input_ids": tokens, "attention_mask": mask.long()}
        if self._has_segments:
            in_context = columns < torch.tensor([[window.body_start] for window in windows])
            inputs["token_type_ids"] = (in_context & (columns > 0)).long()
        output = self.encoder(**{name: value.to(device) for name, value in inputs.items()})
        return output.last_hidden_state, mask.to(device)

    def forward(self, windows: Sequence[Window]) -> Logits:
        states, mask = self.encode(windows)
        means = (states * mask.unsqueeze(-1)).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        rows = [row for row, window in enumerate(windows) for _ in window.positions]
        words = states[rows, [position for window in windows for position in window.positions]]
        return Logits(self.kind_head(means), self.tag_head(words), self.role_head(words))
