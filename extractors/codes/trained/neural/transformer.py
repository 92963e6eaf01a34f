"""A pretrained transformer that reads a note in chunks, with label attention over all of them."""

import json
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .....kg.errors import InputError
from ....encoders import DEFAULT_ENCODER, load_encoder
from ...note import Span
from ..folder import State
from .attention import LabelAttention, Network

_CHUNK_TOKENS = 128
_CHUNKS_AT_ONCE = 64
_ENCODER_RATE = 5e-5
_HEAD_RATE = 2e-3


class Transformer(Network):
    """Its folder holds the tokenizer and all weights, so coding downloads nothing."""

    tokens_at_once = 4_096

    def __init__(
        self, labels: int, config: dict[str, Any], tokenizer: str, encoder: Any = None
    ) -> None:
        from transformers import AutoConfig, AutoModel

        super().__init__()
        self._settings = {"config": config, "tokenizer": tokenizer}
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # The special tokens that open and close a text, such as [CLS] and [SEP].
        sample = self._tokenizer.encode("a")
        inner = [place for place, part in enumerate(sample.sequence_ids) if part is not None]
        self._opening, self._closing = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        # These fields can name a kernel on the hub, which would be downloaded and run.
        config = {name: value for name, value in config.items() if "implementation" not in name}
        self.encoder = encoder or AutoModel.from_config(
            AutoConfig.for_model(**config), trust_remote_code=False
        )
        width = self.encoder.config.hidden_size
        self.head = LabelAttention(width, width, labels)

    @classmethod
    def pretrained(cls, name: str | None, labels: int) -> Self:
        loaded = load_encoder(name or DEFAULT_ENCODER)
        config = loaded.network.config
        if config.is_encoder_decoder or not hasattr(loaded.tokenizer, "backend_tokenizer"):
            raise InputError(
                f'"{name}" is not a plain encoder with a fast tokenizer. Name one such as BERT.'
            )
        fields = json.loads(config.to_json_string(use_diff=False))
        fields.pop("_name_or_path", None)
        return cls(labels, fields, loaded.tokenizer.backend_tokenizer.to_str(), loaded.network)

    def tokenize(self, text: str) -> tuple[np.ndarray, Sequence[Span]]:
        # Half a surrogate pair, which JSON allows, would stop the tokenizer.
        text = text.encode(errors="replace").decode()
        tokens = self._tokenizer.encode(text, add_special_tokens=False)
        return np.array(tokens.ids or [0], np.int32), tokens.offsets or [(0, 0)]

    def read(self, notes: Sequence[np.ndarray]) -> list[Tensor]:
        room = _CHUNK_TOKENS - len(self._opening) - len(self._closing)
        chunks = [part for note in notes for part in np.array_split(note, -(-len(note) // room))]
        states = []
        for first in range(0, len(chunks), _CHUNKS_AT_ONCE):
            batch = chunks[first : first + _CHUNKS_AT_ONCE]
            ids = [torch.tensor([*self._opening, *part.tolist(), *self._closing]) for part in batch]
            mask = pad_sequence([torch.ones_like(chunk) for chunk in ids], batch_first=True)
            read = self.encoder(
                input_ids=pad_sequence(ids, batch_first=True).to(self.device),
                attention_mask=mask.to(self.device),
            ).last_hidden_state
            states += [
                chunk.narrow(0, len(self._opening), len(part))
                for chunk, part in zip(read.unbind(), batch, strict=True)
            ]
        return list(torch.cat(states).split([len(note) for note in notes]))

    def settings(self) -> State:
        return self._settings

    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [
            (list(self.encoder.parameters()), _ENCODER_RATE),
            (list(self.head.parameters()), _HEAD_RATE),
        ]
