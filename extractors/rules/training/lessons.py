"""What the model should say of a window, and how far its output is from that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn import functional

from ..neural.model import RuleModel
from ..neural.network import RuleNetwork, Tag
from ..neural.windows import Window
from .examples import Example

UNKNOWN = -100
# Whether a passage holds a rule counts as much as this many of its words.
PASSAGE_WEIGHT = 3
LOSS_SCALE = 100


class Lesson(NamedTuple):
    window: Window
    # 1, 0, or UNKNOWN.
    has_rule: int
    tags: np.ndarray
    # For each word: its span, counted from 1, and how much the word weighs.
    spans: np.ndarray
    weights: np.ndarray
    # For each mention: its first word, last word and label; whether it is in one rule alone.
    mentions: np.ndarray
    sole: np.ndarray
    # By span and label: its roles in any rule and then in the rule of each mention, or UNKNOWN.
    roles: np.ndarray


def lessons_of(model: RuleModel, example: Example) -> list[Lesson]:
    windows = model.window_maker.windows(example.passage)
    lessons = [_lesson(window, example, model.labels) for window in windows]
    if len(windows) == 1 or not example.rules:
        return lessons
    # One window of a long passage need not show why the whole holds a rule.
    return [one if len(one.mentions) else one._replace(has_rule=UNKNOWN) for one in lessons]


def _lesson(window: Window, example: Example, labels: list[str]) -> Lesson:
    count = len(window.words)
    tags = np.full(count, Tag.OUTSIDE if example.complete else UNKNOWN)
    spans, weights = np.zeros(count, np.int64), np.full(count, example.complete, np.float32)
    starts = np.fromiter((word.start for word in window.words), int, count)
    ends = np.fromiter((word.end for word in window.words), int, count)
    shown, mentions = [], []
    for mention in example.mentions:
        inside = np.flatnonzero((starts < mention.end) & (ends > mention.start))
        if len(inside):
            tags[inside], tags[inside[0]] = Tag.INSIDE, Tag.BEGIN
            spans[inside] = spans[inside[0]] or spans.max() + 1
            weights[inside] = len(inside) ** -0.5
            shown.append(mention)
            mentions.append((inside[0], inside[-1], labels.index(mention.label)))
    placed = np.array(mentions, np.int64).reshape(-1, 3)
    in_rule = np.array([[m in rule for rule in example.rules] for m in shown], np.float32)
    in_rule = in_rule.reshape(len(shown), len(example.rules))
    roles = np.zeros((1 + len(shown), spans.max(initial=0) + 1, len(labels)), np.float32)
    roles[:, :, [labels.index(label) for label in example.unaligned if label in labels]] = UNKNOWN
    where = spans[placed[:, 0]], placed[:, 2]
    roles[0][where] = 1
    # From a mention of several rules, a role is as likely as it is common among them.
    roles[1:, *where] = in_rule @ in_rule.T / in_rule.sum(axis=1, keepdims=True)
    sole = (in_rule.sum(axis=1) == 1).astype(np.float32)
    return Lesson(window, bool(example.rules), tags, spans, weights, placed, sole, roles)


def loss_of(network: RuleNetwork, lessons: Sequence[Lesson]) -> Tensor:
    """A sum, so that a passage weighs the same in a batch of short ones and of long ones."""
    output = network([lesson.window for lesson in lessons])

    def joined(arrays: list[np.ndarray]) -> Tensor:
        return network.tensor(np.concatenate(arrays))

    mentions, pairs, word_rows, pair_rows, pair_weights = [], [], [], [], []
    first_word = first_mention = first_row = 0
    for lesson in lessons:
        count, span_count = len(lesson.mentions), lesson.roles.shape[1]
        asking, word = np.indices((count, len(lesson.spans))).reshape(2, -1)
        mentions.append(lesson.mentions + (first_word, first_word, 0))  # noqa: RUF005
        pairs.append(np.stack((first_mention + asking, first_word + word), axis=1))
        word_rows.append(first_row + lesson.spans)
        pair_rows.append(first_row + (1 + asking) * span_count + lesson.spans[word])
        pair_weights.append(lesson.weights[word] / max(count, 1) ** 0.5)
        first_word, first_mention = first_word + len(lesson.spans), first_mention + count
        first_row += (1 + count) * span_count
    roles = joined([lesson.roles.reshape(-1, lesson.roles.shape[-1]) for lesson in lessons])
    sole, pair_roles = network.rule_head(output.states, joined(mentions), joined(pairs))
    span_weights = joined([lesson.weights * (lesson.spans > 0) for lesson in lessons])
    has_rule = network.tensor(np.array([lesson.has_rule for lesson in lessons], np.float32))
    tags = joined([lesson.tags for lesson in lessons])
    return (
        _binary_loss(output.has_rule, has_rule, PASSAGE_WEIGHT)
        + functional.cross_entropy(output.tags, tags, reduction="sum")
        + _binary_loss(output.roles, roles[joined(word_rows)], span_weights[:, None])
        + _binary_loss(pair_roles, roles[joined(pair_rows)], joined(pair_weights)[:, None])
        + _binary_loss(sole, joined([lesson.sole for lesson in lessons]), 0.5)
    ) / LOSS_SCALE


def _binary_loss(logits: Tensor, targets: Tensor, weights: Tensor | float) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits, targets.clamp(min=0), (targets != UNKNOWN) * weights, reduction="sum"
    )
