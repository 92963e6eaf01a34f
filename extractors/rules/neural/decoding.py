"""Turns the network's scores for words into mentions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..mention import Mention
from .network import Tag
from .words import Word

_LOWEST_SCORE = 0.1
_LOOSE_PUNCTUATION = frozenset(",.;:|\n")


class Found(NamedTuple):
    """A mention with the indexes of its first word, its last and its label."""

    mention: Mention
    first: int
    last: int
    role: int


def decode_mentions(
    words: Sequence[Word], tags: np.ndarray, roles: np.ndarray, labels: Sequence[str]
) -> list[Found]:
    """`tags` and `roles` hold a row of probabilities for each word."""
    within = 1 - tags[:, Tag.OUTSIDE]
    if not (within >= _LOWEST_SCORE).any():
        return []
    sure = _best_tags(tags)
    spans = list(_spans(words, sure))
    # Doubtful words make spans of their own, and never stretch a sure one.
    doubtful = _spans(words, _best_tags(tags * (_LOWEST_SCORE / (1 - _LOWEST_SCORE), 1, 1)))
    spans += [(first, end) for first, end in doubtful if not any(sure[first:end])]
    found = []
    for first, end in spans:
        weights = within[first:end]
        chances = np.average(roles[first:end], axis=0, weights=weights)
        # A span holds at least one role.
        scores = weights.mean() * chances / min(1, chances.sum())
        place = words[first].start, words[end - 1].end
        found += [
            Found(Mention(labels[role], *place, float(scores[role])), first, end - 1, role)
            for role in np.flatnonzero(scores >= _LOWEST_SCORE).tolist()
        ]
    return sorted(found, key=lambda one: (one.mention.start, one.mention.label))


def _best_tags(tags: np.ndarray) -> list[int]:
    """The likeliest sequence in which every span has a beginning (Viterbi).

    Word by word, a long span would fall apart at each weak word in it.
    """
    totals = [0.0, -np.inf, -np.inf]
    steps = []
    for row in np.log(tags + 1e-9).tolist():
        best = totals.index(max(totals))
        open_span = Tag.BEGIN if totals[Tag.BEGIN] >= totals[Tag.INSIDE] else Tag.INSIDE
        steps.append((best, best, open_span))
        totals = [totals[before] + score for before, score in zip(steps[-1], row, strict=True)]
    path = [totals.index(max(totals))]
    for step in reversed(steps[1:]):
        path.append(step[path[-1]])
    return path[::-1]


def _spans(words: Sequence[Word], tags: list[int]) -> Iterator[tuple[int, int]]:
    runs: list[list[int]] = []
    for index, (word, tag) in enumerate(zip(words, tags, strict=True)):
        if tag == Tag.OUTSIDE or word.start == word.end:
            continue
        if tag == Tag.INSIDE and runs and runs[-1][1] == index and _adjoin(words[index - 1], word):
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
    return left.end <= right.start and left.text != "\n" and left.zone == right.zone
