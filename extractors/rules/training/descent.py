"""The gradient descent that span training and language-model tuning share."""

from collections.abc import Callable, Sequence
from itertools import takewhile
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
    # For a trained model: its lower layers stay, its heads go slowly, and nothing drops out.
    is_gentle: bool = False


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
    body = [network.shapes, network.zones, *network.encoder.parameters()]
    held = _lower_half(network) if schedule.is_gentle else []
    for weight in held:
        weight.requires_grad_(False)
    body = [weight for weight in body if weight.requires_grad]
    tops = [weight for head in heads for weight in head.parameters()]
    narrowness = min(1, _REFERENCE_WIDTH / network.encoder.config.hidden_size)
    head_factor = 1 if schedule.is_gentle else _HEAD_RATE_FACTOR
    rates = schedule.learning_rate * narrowness**2, schedule.learning_rate * head_factor
    optimizer = torch.optim.AdamW([{"params": body}, {"params": tops}], fused=True)
    on_gpu = network.encoder.device.type == "cuda"
    network.train(not schedule.is_gentle)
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


def _lower_half(network: RuleNetwork) -> list[nn.Parameter]:
    """An encoder lists its weights from the input upwards."""
    encoder = network.encoder
    stacks = (one for one in encoder.modules() if isinstance(one, nn.ModuleList))
    layers = next((s for s in stacks if len(s) == encoder.config.num_hidden_layers), [encoder])
    first_free = next(layers[len(layers) // 2].parameters())
    lower = takewhile(lambda weight: weight is not first_free, encoder.parameters())
    return [network.shapes, network.zones, *lower]
