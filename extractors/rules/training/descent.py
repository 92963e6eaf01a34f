"""The gradient descent that span training and language-model tuning share."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from ....kg.progress import Progress
from ..neural.network import RuleNetwork
from ..neural.windows import batches_by_length

Item = TypeVar("Item")

_WARM_UP_SHARE = 0.06
_HEAD_RATE_FACTOR = 6
# Learning rates are given for an encoder this wide; a wider one takes smaller steps.
_REFERENCE_WIDTH = 384


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    batch_tokens: int = 512


def descend(
    network: RuleNetwork,
    heads: Sequence[nn.Module],
    draw_epoch: Callable[[], list[tuple[Item, int]]],
    loss_of: Callable[[list[Item]], Tensor],
    schedule: Schedule,
    *,
    random: Random,
    task: str,
    progress: Progress,
) -> None:
    """Trains the encoder and the heads. `draw_epoch` gives items with their lengths in tokens."""
    # Word vectors stay as they are: words that training never saw keep their place among those
    # that it did, and the saved changes are a third of the size.
    network.encoder.get_input_embeddings().requires_grad_(False)
    body = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    body += [network.shapes, network.zones]
    tops = [weight for head in heads for weight in head.parameters()]
    narrowness = min(1, _REFERENCE_WIDTH / network.encoder.config.hidden_size)
    rates = schedule.learning_rate * narrowness**2, schedule.learning_rate * _HEAD_RATE_FACTOR
    optimizer = torch.optim.AdamW([{"params": body}, {"params": tops}], fused=True)
    on_gpu = network.encoder.device.type == "cuda"
    network.train()
    try:
        for epoch in range(schedule.epochs):
            items = draw_epoch()
            random.shuffle(items)
            batches = batches_by_length([length for _, length in items], schedule.batch_tokens)
            random.shuffle(batches)
            for step, batch in enumerate(batches):
                done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
                pace = min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))
                for group, rate in zip(optimizer.param_groups, rates, strict=True):
                    group["lr"] = rate * pace
                with torch.autocast("cuda", torch.bfloat16, enabled=on_gpu):
                    loss = loss_of([items[index][0] for index in batch])
                loss.backward()
                nn.utils.clip_grad_norm_(body + tops, 1.0, foreach=True)
                optimizer.step()
                optimizer.zero_grad()
                progress(task, round(100 * done), 100)
    finally:
        network.eval()
