"""Learns from the words around a mention whether it gets coded.

This is how negation, family history and the like are learned, with no list for any language.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from ..words import Words
from .labelled import Labelled
from .phrases import Mention, Phrasebook

_REACH_BEFORE = 12
_REACH_AFTER = 5
_PENALTY = 2.0
# How large a kind of cue's weights may grow. A word far away has to prove itself more often.
_FREEDOM = {"phrase": 2.0, "<1": 0.8, "<2": 0.8, "<near": 0.6, "<far": 0.4, ">1": 0.8, ">": 0.4}
_MOST_MENTIONS = 200_000


@dataclass(frozen=True, slots=True)
class Context:
    """Logistic regression, as a weight for each cue."""

    weights: dict[str, float]

    def around(self, words: Words, first: int, last: int) -> float:
        """In log-odds: below 0 where mentions go uncoded."""
        return self._sum(_cues_around(words, first, last))

    def before_each(self, words: Words) -> np.ndarray:
        return np.array(
            [self._sum(_cues_before(words, place)) for place in range(len(words))], np.float32
        )

    def of_mention(self, words: Words, mention: Mention, book: Phrasebook) -> float:
        """What the phrase, its code and its neighbours add to `around`."""
        return self._sum(_own_cues(words, mention, book))

    def _sum(self, cues: list[str]) -> float:
        return sum(filter(None, map(self.weights.get, cues)))

    @classmethod
    def fit(
        cls, notes: Sequence[Labelled], mentions: Sequence[Sequence[Mention]], book: Phrasebook
    ) -> Self:
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        columns, ends, coded = [], [0], []
        for note, found in zip(notes, mentions, strict=True):
            if len(coded) > _MOST_MENTIONS:
                break
            for mention in found:
                cues = _cues_around(note.words, mention.first, mention.last)
                columns += map(numbers.__getitem__, cues + _own_cues(note.words, mention, book))
                ends.append(len(columns))
                coded.append(book.phrases[mention.phrase].code in note.codes)
        if not coded:
            return cls({})
        scale = np.array([_FREEDOM.get(cue.partition(" ")[0], 1.0) for cue in numbers])
        cases = csr_array((scale[columns], columns, ends))
        weights = (_logistic_regression(cases, np.array(coded, float)) * scale).round(3).tolist()
        return cls({cue: w for cue, w in zip(numbers, weights, strict=True) if abs(w) >= 0.02})


def _neighbours(words: Words, place: int, step: int, reach: int) -> list[str]:
    """The words of the same sentence on one side, the nearest first."""
    sentence, sentences = words.sentences[place], words.sentences
    if step < 0:
        return words.stems[max(place - reach, sentences.searchsorted(sentence)) : place][::-1]
    return words.stems[place + 1 : min(place + 1 + reach, sentences.searchsorted(sentence + 1))]


def _cues_before(words: Words, first: int) -> list[str]:
    before = _neighbours(words, first, -1, _REACH_BEFORE)
    return [
        "<1 " + " ".join(before[:1]),
        "<2 " + " ".join(before[:2]),
        *["<near " + word for word in before[:4]],
        *["<far " + word for word in dict.fromkeys(before)],
    ]


def _cues_around(words: Words, first: int, last: int) -> list[str]:
    after = _neighbours(words, last, 1, _REACH_AFTER)
    return [*_cues_before(words, first), ">1 " + " ".join(after[:1]), *["> " + w for w in after]]


def _own_cues(words: Words, mention: Mention, book: Phrasebook) -> list[str]:
    code = book.phrases[mention.phrase].code
    beside = _neighbours(words, mention.first, -1, 2) + _neighbours(words, mention.last, 1, 3)
    return [
        "any",
        f"phrase {mention.phrase}",
        f"code {code}",
        *[f"{code} beside {word}" for word in beside],
        *[f"{code} inside {other}" for other in sorted(mention.inside)],
        f"inside {bool(mention.inside)} {code in mention.inside}",
    ]


def _logistic_regression(cases: csr_array, truth: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = cases @ weights
        misfit = (np.logaddexp(0, odds) - truth * odds).sum()
        slope = cases.T @ (expit(odds) - truth)
        return misfit + _PENALTY * weights @ weights / 2, slope + _PENALTY * weights

    start = np.zeros_like(cases.T @ truth)
    return minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40, "maxcor": 5}
    ).x
