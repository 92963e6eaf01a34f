"""Masked-language-model tuning: the encoder reads policy text before it learns spans."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import torch
from torch import Tensor, nn

from ....kg.errors import InputError
from ....kg.passage import Passage
from ....kg.progress import Progress, no_progress
from ..neural.model import RuleModel
from ..neural.windows import Window
from .descent import Schedule, descend

_MASKED_SHARE = 0.15
_LEARNING_RATE = 1e-4


def tune_language_model(
    model: RuleModel,
    passages: Sequence[Passage],
    *,
    epochs: int,
    seed: int = 0,
    progress: Progress = no_progress,
) -> None:
    mask_token = model.encoder.tokenizer.mask_token_id
    if mask_token is None:
        raise InputError(f'"{model.encoder.name}" has no mask token. Train with `--mlm none`.')
    windows = [w for passage in passages for w in model.window_maker.windows(passage) if w.words]
    if not windows:
        return
    random = Random(seed)
    torch.manual_seed(seed)
    # Sentence encoders come without a language-model head, so a small one is learned. It chooses
    # among the tokens of these texts, which is many times faster than the whole vocabulary.
    vocabulary = sorted({token for window in windows for token in window.tokens})
    classes = {token: index for index, token in enumerate(vocabulary)}
    encoder = model.network.encoder
    vectors = encoder.get_input_embeddings().weight.detach()[vocabulary]
    width, vector_width = encoder.config.hidden_size, vectors.shape[1]
    output = nn.Linear(vector_width, len(vocabulary))
    output.weight.data.copy_(vectors)
    head = nn.Sequential(
        nn.Linear(width, vector_width), nn.GELU(), nn.LayerNorm(vector_width), output
    ).to(encoder.device)

    def loss_of(batch: list[Window]) -> Tensor:
        masked, rows, columns, answers = [], [], [], []
        for row, window in enumerate(batch):
            tokens = list(window.tokens)
            count = max(1, round(_MASKED_SHARE * len(tokens)))
            for column in random.sample(range(1, len(tokens) - 1), count):
                rows.append(row)
                columns.append(column)
                answers.append(classes[tokens[column]])
                stand_ins = (mask_token, random.choice(vocabulary), tokens[column])
                (tokens[column],) = random.choices(stand_ins, weights=(8, 1, 1))
            masked.append(replace(window, tokens=tokens))
        states, _ = model.network.encode(masked)
        targets = torch.tensor(answers, device=states.device)
        return nn.functional.cross_entropy(head(states[rows, columns]), targets)

    descend(
        model.network,
        [head],
        lambda: [(window, len(window.tokens)) for window in windows],
        loss_of,
        Schedule(epochs, _LEARNING_RATE),
        random=random,
        task="Reading policy text",
        progress=progress,
    )
