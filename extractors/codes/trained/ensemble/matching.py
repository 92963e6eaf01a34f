"""Finds wordings of codes in a note: in any order, with gaps, and with words missing."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..words import Words
from .spelling import Links, Speller

# A wording's words count for less the further they lie from its centre, up to this many words.
_REACH = 8
_OFFSETS = np.arange(-_REACH, _REACH + 1)
_NEARNESS = (1 - 0.045 * np.abs(_OFFSETS)).astype(np.float32)
_BLOCK_WORDS = 250
_SHORTLIST = 1000
_KEPT_A_BLOCK = 160
_LEAST_COVER = 0.3


class Match(NamedTuple):
    wording: int
    # Ranks matches: high for a complete match of a telling wording.
    quality: float
    # The share of the wording's weight that was found, without and with regard to distance.
    cover: float
    near_cover: float
    weight: float
    # The least sure of the words found, and the weight of the heaviest that was not found.
    weakest: float
    heaviest_missing: float
    # The note's words that matched, in order, and the one that weighs most.
    places: tuple[int, ...]
    key: int


class Matcher:
    def __init__(self, wordings: Sequence[Sequence[str]], weights: Mapping[str, float]) -> None:
        vocabulary = sorted({word for wording in wordings for word in wording})
        self.speller = Speller(vocabulary)
        rows = [sorted({self.speller.number[word] for word in wording}) for wording in wordings]
        columns = np.array([number for row in rows for number in row], np.int32)
        sizes = np.array([len(row) for row in rows], np.int32)
        values = np.array([weights[word] for word in vocabulary], np.float32)[columns]
        layout = columns, np.append(0, sizes.cumsum()).astype(np.int32)
        shape = len(rows), len(vocabulary)
        self._totals = csr_array((values, *layout), shape).sum(axis=1)
        self._shares = csr_array((values / self._totals.repeat(sizes), *layout), shape)
        self._worth = self._totals**0.25

    def find(
        self, words: Words, links: Mapping[str, Links], preference: np.ndarray | None = None
    ) -> Iterator[Match]:
        """Of equal mentions of a wording, takes the one where `preference` is highest."""
        if preference is None:
            preference = np.zeros(len(words), np.float32)
        cuts = words.sentences.searchsorted(words.sentences[::_BLOCK_WORDS]).tolist()
        for start, end in pairwise([*cuts, len(words)]):
            linked = [
                (place, number, sure)
                for place in range(start, end)
                for number, sure in links[words.stems[place]].items()
            ]
            if linked:
                yield from self._in_block(words, np.array(linked).T, preference)

    def _in_block(self, words: Words, linked: np.ndarray, preference: np.ndarray) -> list[Match]:
        places, numbers = linked[:2].astype(np.int64)
        sure = linked[2].astype(np.float32)
        best = np.zeros(len(self.speller.number), np.float32)
        np.maximum.at(best, numbers, sure)
        shortlist = _highest((self._shares @ best) ** 2 * self._worth, _SHORTLIST)
        if not len(shortlist):
            return []

        # Sentences are laid out with room between them, so that no match spans two.
        slots = places + _REACH * words.sentences[places]
        slots += 2 * _REACH - slots[0]
        present, rows = np.unique(numbers, return_inverse=True)
        row_of = np.full(len(best), len(present))
        row_of[present] = np.arange(len(present))
        exact = np.zeros((len(present) + 1, slots[-1] + 2 * _REACH + 1), np.float32)
        exact[rows, slots] = sure
        near = np.zeros_like(exact)
        around = (rows * exact.shape[1] + slots)[:, None] + _OFFSETS
        np.maximum.at(near.ravel(), around.ravel(), (sure[:, None] * _NEARNESS).ravel())
        place_at = np.zeros(exact.shape[1], np.int64)
        place_at[slots] = places

        shares = self._shares[shortlist]
        centres = np.unique(slots)
        local = (shares.data, row_of[shares.indices], shares.indptr)
        covers = csr_array(local, (len(shortlist), len(near))) @ near.take(centres, axis=1)
        centre = (covers + 0.01 * np.tanh(preference[place_at[centres]] / 2)).argmax(axis=1)
        near_cover = covers[np.arange(len(centre)), centre]
        quality = near_cover**2 * self._worth[shortlist] * (near_cover >= _LEAST_COVER)
        kept = _highest(quality, _KEPT_A_BLOCK)

        shares = shares[kept]
        window = centres[centre[kept]].repeat(np.diff(shares.indptr))[:, None] + _OFFSETS
        seen = exact[row_of[shares.indices][:, None], window]
        nearest = np.arange(len(seen)), (seen * _NEARNESS).argmax(axis=1)
        found = list(
            zip(
                shares.data.tolist(),
                seen[nearest].tolist(),
                place_at[window[nearest]].tolist(),
                strict=True,
            )
        )
        return [
            self._describe(
                int(shortlist[row]), float(quality[row]), float(near_cover[row]), found[start:end]
            )
            for row, (start, end) in zip(kept, pairwise(shares.indptr.tolist()), strict=True)
        ]

    def _describe(
        self, wording: int, quality: float, near_cover: float, parts: list[tuple[float, float, int]]
    ) -> Match:
        """`parts` has each word's share of the wording, how surely it was found, and where."""
        total = float(self._totals[wording])
        found = [part for part in parts if part[1]]
        cover = sum(share * sure for share, sure, _ in found)
        return Match(
            wording,
            quality,
            cover,
            near_cover,
            cover * total,
            min(sure for _, sure, _ in found),
            total * max((share for share, sure, _ in parts if not sure), default=0),
            tuple(sorted({place for _, _, place in found})),
            max(found)[2],
        )


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    """The indices of at most `count` positive values."""
    positive = np.flatnonzero(values > 0)
    if len(positive) <= count:
        return positive
    return positive[np.argpartition(values[positive], -count)[-count:]]
