"""Turns the network's scores for words into mentions."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..mention import Mention
from .network import Tag
from .windows import Word

_SURE = 0.45
_LOWEST_SCORE = 0.2
_LOOSE_PUNCTUATION = frozenset(",.;:|\n")


def decode_mentions(
    words: Sequence[Word], tags: np.ndarray, roles: np.ndarray, labels: Sequence[str]
) -> list[Mention]:
    """`tags` and `roles` hold a row of probabilities for each word."""
    within = 1 - tags[:, Tag.OUTSIDE]
    spans = list(_spans(words, tags, within >= _SURE))
    # Doubtful words make spans of their own, and never stretch a sure one.
    doubtful = _spans(words, tags, within >= _LOWEST_SCORE)
    spans += [(first, end) for first, end in doubtful if within[first:end].max() < _SURE]
    mentions = []
    for first, end in spans:
        weights = within[first:end]
        chances = np.average(roles[first:end], axis=0, weights=weights)
        # A span holds at least one role.
        scores = weights.mean() * chances / min(1, chances.sum())
        mentions += [
            Mention(labels[role], words[first].start, words[end - 1].end, float(scores[role]))
            for role in np.flatnonzero(scores >= _LOWEST_SCORE)
        ]
    return sorted(mentions, key=lambda mention: (mention.start, mention.label))


def _spans(words: Sequence[Word], tags: np.ndarray, kept: np.ndarray) -> Iterator[tuple[int, int]]:
    runs: list[list[int]] = []
    for index in np.flatnonzero(kept).tolist():
        if words[index].start == words[index].end:
            continue
        continues = tags[index, Tag.INSIDE] > tags[index, Tag.BEGIN]
        if runs and runs[-1][1] == index and continues and _adjoin(words[index - 1], words[index]):
            runs[-1][1] += 1
        else:
            runs.append([index, index + 1])
    for first, end in runs:
        while first < end and words[first].text in _LOOSE_PUNCTUATION:
            first += 1
        while first < end and words[end - 1].text in _LOOSE_PUNCTUATION:
            end -= 1
        if first < end:
            yield first, end


def _adjoin(left: Word, right: Word) -> bool:
    """False across a line of context, and where a row's reading order jumps."""
    return left.end <= right.start and left.text != "\n"
