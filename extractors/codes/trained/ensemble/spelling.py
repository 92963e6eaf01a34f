"""Finds the words of a vocabulary that a note's word may be: inflected, misspelt or cognate."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz import fuzz, process

# Medicine's Greek and Latin words differ between languages mostly in these ways.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("ph", "f"), ("qu|k", "c"), ("h", ""), ("y", "i"), ("[ao]e", "e"), ("z", "s"),
        ("^es(?=[ptcf])", "s"), ("^[pm](?=n)", ""), ("ti(?=[oa])", "ci"), ("m(?=[mfp])", "n"),
        (r"(\D)\1", r"\1"), ("(?<=...)(?:ia|[aeio])$", ""), ("(?<=...)ou$", "os"),
    ]
]  # fmt: skip
_SHORTEST = 4
_LEAST_RATIO = 76
_MOST_LINKS = 4
_WORDS_AT_ONCE = 1000
_MOST_REMEMBERED = 500_000

# A word's number in the vocabulary, and how surely it is meant, up to 1.
Links = dict[int, float]


class Speller:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.number = {word: number for number, word in enumerate(vocabulary)}
        self._fuzzy = [number for word, number in self.number.items() if _may_vary(word)]
        self._respelt = [_respell(vocabulary[number]) for number in self._fuzzy]
        self._known: dict[str, Links] = {}

    def links(self, stems: Iterable[str]) -> dict[str, Links]:
        known = self._known if len(self._known) < _MOST_REMEMBERED else {}
        wanted = set(stems)
        new = {word: {} for word in wanted if word not in known}
        varying = [word for word in new if _may_vary(word)] if self._fuzzy else []
        for first in range(0, len(varying), _WORDS_AT_ONCE):
            words = varying[first : first + _WORDS_AT_ONCE]
            ratios = process.cdist(
                [_respell(word) for word in words],
                self._respelt,
                scorer=fuzz.ratio,
                score_cutoff=_LEAST_RATIO,
                dtype=np.uint8,
            )
            new.update(zip(words, map(self._closest, ratios), strict=True))
        for word, links in new.items():
            if word in self.number:
                # A word that is itself listed is seldom a variant of another.
                new[word] = {n: sure * 0.75 for n, sure in links.items()} | {self.number[word]: 1}
        known.update(new)
        self._known = known
        return {word: known[word] for word in wanted}

    def _closest(self, ratios: np.ndarray) -> Links:
        found = np.flatnonzero(ratios)
        if not len(found):
            return {}
        ranked = sorted(zip(ratios[found].tolist(), found.tolist(), strict=True), reverse=True)
        best = ranked[0][0]
        return {
            self._fuzzy[index]: 0.97 - (100 - ratio) * 0.018 - (best - ratio) * 0.012
            for ratio, index in ranked[:_MOST_LINKS]
        }


def _may_vary(word: str) -> bool:
    return len(word) >= _SHORTEST and word.isalpha()


def _respell(word: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word
