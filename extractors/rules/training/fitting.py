"""Teaches a model its spans and passage kinds from examples."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ....kg.progress import Progress, no_progress
from ....ontology.term import Term
from ..neural.model import RuleModel
from ..neural.network import Kind, Tag
from ..neural.windows import Window
from .augmentation import Augmenter
from .descent import descend
from .examples import Example

_UNKNOWN = -100
# A passage's kind counts as much as this many of its words.
_KIND_WEIGHT = 3


class _Lesson(NamedTuple):
    """A window with what the model should say of it and of each of its words."""

    window: Window
    kind: int
    tags: list[int]
    # For the words of each span, by their index: the span's roles and the word's share in it.
    roles: dict[int, tuple[list[int], float]]
    unknown_roles: list[int]


def fit(
    model: RuleModel,
    examples: Sequence[Example],
    *,
    epochs: int,
    learning_rate: float,
    augment: bool = True,
    terms: Iterable[Term] = (),
    rehearsed: Sequence[Example] = (),
    seed: int = 0,
    progress: Progress = no_progress,
) -> None:
    """Trains in place. Each epoch also draws from `rehearsed`, so that little is forgotten."""
    random = Random(seed)
    torch.manual_seed(seed)
    model.add_labels(m.label for example in (*examples, *rehearsed) for m in example.mentions)
    augmenter = Augmenter([*examples, *rehearsed], terms, random) if augment else None

    def draw_epoch() -> list[tuple[_Lesson, int]]:
        drawn = [*examples, *random.sample(rehearsed, min(len(rehearsed), len(examples)))]
        if augmenter:
            drawn = [augmenter.vary(e) if random.random() < 0.85 else e for e in drawn]
        lessons = (lesson for example in drawn for lesson in lessons_of(model, example))
        return [(lesson, len(lesson.window.tokens)) for lesson in lessons]

    network = model.network
    descend(
        network,
        [network.kind_head, network.tag_head, network.role_head],
        draw_epoch,
        lambda lessons: _loss(model, lessons),
        epochs=epochs,
        learning_rate=learning_rate,
        random=random,
        task="Training",
        progress=progress,
    )


def lessons_of(model: RuleModel, example: Example) -> list[_Lesson]:
    spans: dict[tuple[int, int], list[int]] = {}
    for mention in example.mentions:
        role = model.labels.index(mention.label)
        spans.setdefault((mention.start, mention.end), []).append(role)
    unknown = [role for role, label in enumerate(model.labels) if label in example.unaligned]
    windows = model.window_maker.windows(example.passage)
    lessons = []
    for window in windows:
        tags: list[int] = [Tag.OUTSIDE if example.complete else _UNKNOWN] * len(window.words)
        roles = {}
        for (start, end), span_roles in spans.items():
            inside = [i for i, w in enumerate(window.words) if w.start < end and w.end > start]
            for index in inside:
                tags[index] = Tag.BEGIN if window.words[index].start <= start else Tag.INSIDE
                roles[index] = span_roles, len(inside) ** -0.5
        # One window of a long passage need not show why the whole is of its kind.
        shows_kind = len(windows) == 1 or roles or example.kind == Kind.NO_RULE
        kind = example.kind if shows_kind else _UNKNOWN
        lessons.append(_Lesson(window, kind, tags, roles, unknown))
    return lessons


def _loss(model: RuleModel, lessons: list[_Lesson]) -> Tensor:
    logits = model.network([lesson.window for lesson in lessons])
    targets, weights = torch.zeros(logits.roles.shape), torch.zeros(logits.roles.shape)
    first = 0
    for lesson in lessons:
        for index, (roles, share) in lesson.roles.items():
            targets[first + index, roles] = 1
            weights[first + index] = share
            weights[first + index, [r for r in lesson.unknown_roles if r not in roles]] = 0
        first += len(lesson.tags)
    device = logits.tags.device
    kinds = torch.tensor([lesson.kind for lesson in lessons], device=device)
    tags = torch.tensor([tag for lesson in lessons for tag in lesson.tags], device=device).long()
    kind_loss = functional.cross_entropy(logits.kinds, kinds, reduction="sum", label_smoothing=0.02)
    tag_loss = functional.cross_entropy(logits.tags, tags, reduction="sum")
    role_loss = functional.binary_cross_entropy_with_logits(
        logits.roles, targets.to(device), weights.to(device), reduction="sum"
    )
    # Sums, so that a passage weighs the same in a batch of short ones and of long ones.
    return (_KIND_WEIGHT * kind_loss + tag_loss + role_loss) / 100
