"""Teaches a model from examples."""

from collections.abc import Iterable, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from ....kg.progress import Progress, no_progress
from ....ontology.term import Term
from ..neural.model import RuleModel
from ..neural.windows import Window
from .anchoring import Anchor
from .augmentation import Augmenter
from .descent import Schedule, descend
from .examples import Example
from .lessons import Lesson, lessons_of, loss_of

_VARIED_SHARE = 0.8
# Hiding a few words keeps the model from resting a decision on any one of them.
_HIDDEN_SHARE = 0.04


def fit(
    model: RuleModel,
    examples: Sequence[Example],
    schedule: Schedule,
    *,
    augment: bool = True,
    terms: Iterable[Term] = (),
    rehearsed: Sequence[Example] = (),
    anchor: Anchor | None = None,
    confirmed: Sequence[Example] = (),
    seed: int = 0,
    progress: Progress = no_progress,
) -> None:
    """Trains in place. Each epoch also draws from `rehearsed`, so that little is forgotten.

    With an `anchor`, those and the `confirmed` passages are held to it and not to their labels.
    """
    random = Random(seed)
    torch.manual_seed(seed)
    model.add_labels(m.label for example in (*examples, *rehearsed) for m in example.mentions)
    augmenter = Augmenter([*examples, *rehearsed], terms, random) if augment else None
    mask_token: int | None = model.encoder.tokenizer.mask_token_id

    def lessons(example: Example) -> list[Lesson]:
        if not augmenter or random.random() >= _VARIED_SHARE:
            return lessons_of(model, example)
        varied = lessons_of(model, augmenter.vary(example))
        if mask_token is None:
            return varied
        for window in (lesson.window for lesson in varied):
            count = int(_HIDDEN_SHARE * len(window.positions) + random.random())
            for position in random.sample(window.positions, count):
                window.tokens[position] = mask_token
        return varied

    def draw_epoch() -> list[tuple[Lesson | Window, int]]:
        known = random.sample(rehearsed, min(len(rehearsed), len(examples)))
        taught, held = (examples, [*confirmed, *known]) if anchor else ([*examples, *known], [])
        items = [(one, one.window) for example in taught for one in lessons(example)]
        windows = [w for example in held for w in model.window_maker.windows(example.passage)]
        return [(item, len(w.tokens)) for item, w in (*items, *zip(windows, windows, strict=True))]

    def loss(items: list[Lesson | Window]) -> Tensor:
        taught = [item for item in items if isinstance(item, Lesson)]
        held = [item for item in items if not isinstance(item, Lesson)]
        total = loss_of(network, taught) if taught else network.tensor(np.zeros((), np.float32))
        return total + anchor.loss(network, held) if anchor and held else total

    network = model.network
    descend(
        network,
        network.heads,
        draw_epoch,
        loss,
        schedule,
        random=random,
        task="Training",
        progress=progress,
    )
