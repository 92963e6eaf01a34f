"""The encoder with its heads: for the passage, for spans, for roles and for rules."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...encoders import Encoder
from .windows import STYLES, Window


class Tag(IntEnum):
    OUTSIDE = 0
    BEGIN = 1
    INSIDE = 2


class Output(NamedTuple):
    """`has_rule` has a logit for each window; the others, a row for each of their words in turn."""

    has_rule: Tensor
    tags: Tensor
    roles: Tensor
    states: Tensor


def _role_layer(width: int, count: int, bias: float = -3.5) -> nn.Linear:
    layer = nn.Linear(width, count)
    # Few roles hold for any one word; starting there saves the first epoch.
    nn.init.constant_(layer.bias, bias)
    return layer


def _with_more_roles(old: nn.Linear, count: int) -> nn.Linear:
    new = _role_layer(old.in_features, old.out_features + count).to(old.weight.device)
    new.weight.data[:-count], new.bias.data[:-count] = old.weight.data, old.bias.data
    return new


class RuleHead(nn.Module):
    """Reads a passage again from one mention: which role has each word in that mention's rule?

    It sees the two ends, how far apart they are, and a tally of what lies between them, from which
    it learns that another cap or the end of a sentence parts two rules.
    """

    _HIDDEN, _MATCH, _TALLY, _DISTANCES = 256, 96, 48, 16

    def __init__(self, width: int, label_count: int) -> None:
        super().__init__()
        self.label = nn.Embedding(label_count, self._HIDDEN)
        nn.init.normal_(self.label.weight, std=0.3)
        self.span = nn.Linear(width, self._HIDDEN)
        self.sole = nn.Linear(self._HIDDEN, 1)
        self.query = nn.Linear(self._HIDDEN, self._HIDDEN + self._MATCH)
        self.key = nn.Linear(width, self._HIDDEN + self._MATCH)
        self.tally = _role_layer(width, self._TALLY)
        self.distance = nn.Embedding(2 * self._DISTANCES + 1, self._HIDDEN)
        nn.init.zeros_(self.distance.weight)
        self.pair = nn.Linear(self._MATCH + 2 * self._TALLY, self._HIDDEN)
        self.roles = _role_layer(self._HIDDEN, label_count, bias=-6)

    def add_roles(self, count: int) -> None:
        self.roles = _with_more_roles(self.roles, count)
        rows = functional.pad(self.label.weight.data, (0, 0, 0, count))
        self.label = nn.Embedding.from_pretrained(rows, freeze=False)

    def forward(self, states: Tensor, mentions: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """For each mention, a logit that it is in one rule alone; for each pair, those of roles.

        A row of `mentions` is its first word, its last and its label. One of `pairs` is a mention
        and a word.
        """
        first, last, label = mentions.T
        asking, word = pairs.T
        ends = self.span(states[first] + states[last]) / 2
        spans = functional.gelu(ends + self.label(label))
        sizes = [self._HIDDEN, self._MATCH]
        query, query_match = self.query(spans)[asking].split(sizes, dim=-1)
        key, key_match = self.key(states)[word].split(sizes, dim=-1)
        nearest = word.clamp(first[asking], last[asking])
        tallies = self.tally(states).float().sigmoid().cumsum(dim=0)
        between = (tallies[word] - tallies[nearest]).div(2).tanh()
        offset = word - nearest
        steps = (2 * (offset.abs() + 1).log2()).long().clamp(max=self._DISTANCES) * offset.sign()
        joint = torch.cat((query_match * key_match, between.relu(), (-between).relu()), dim=-1)
        hidden = query + key + self.pair(joint) + self.distance(steps + self._DISTANCES)
        return self.sole(spans).squeeze(-1), self.roles(functional.gelu(hidden))


class RuleNetwork(nn.Module):
    def __init__(self, encoder: Encoder, label_count: int) -> None:
        super().__init__()
        self.encoder = encoder.network
        self._padding = encoder.tokenizer.pad_token_id or 0
        vector_width = self.encoder.get_input_embeddings().embedding_dim
        self.shapes = nn.Parameter(torch.zeros(STYLES[0], 1, vector_width))
        self.zones = nn.Parameter(torch.zeros(1, STYLES[1], vector_width))
        width = self.encoder.config.hidden_size
        self.passage_head = nn.Linear(width, 1)
        self.tag_head = nn.Linear(width, len(Tag))
        self.role_head = _role_layer(width, label_count)
        self.rule_head = RuleHead(width, label_count)

    @property
    def heads(self) -> list[nn.Module]:
        return [self.passage_head, self.tag_head, self.role_head, self.rule_head]

    def add_roles(self, count: int) -> None:
        self.role_head = _with_more_roles(self.role_head, count)
        self.rule_head.add_roles(count)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.shapes.device, non_blocking=True)

    def encode(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The state of each token, and the mask of those that are not padding."""
        rows = np.zeros((3, len(windows), max(len(window.tokens) for window in windows)), np.int64)
        rows[0] = self._padding
        for row, window in enumerate(windows):
            rows[:2, row, : len(window.tokens)] = window.tokens, window.styles
            rows[2, row, : len(window.tokens)] = 1
        tokens, styles, mask = self.tensor(rows)
        vectors = self.encoder.get_input_embeddings()(tokens)
        vectors = vectors + functional.embedding(styles, (self.shapes + self.zones).flatten(0, 1))
        return self.encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state, mask

    def forward(self, windows: Sequence[Window]) -> Output:
        states, mask = self.encode(windows)
        # One sentence is enough for a passage to hold a rule, however long the rest.
        strongest = self.passage_head(states).squeeze(-1).masked_fill(mask == 0, -torch.inf)
        places = [
            np.array(w.positions, np.int64) + n * mask.shape[1] for n, w in enumerate(windows)
        ]
        words = states.flatten(0, 1)[self.tensor(np.concatenate(places))]
        has_rule = strongest.logsumexp(dim=1) - 5
        return Output(has_rule, self.tag_head(words), self.role_head(words), words)
