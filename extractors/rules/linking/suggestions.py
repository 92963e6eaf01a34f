"""Ranks the terms that an unlinked phrase may mean."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .linker import Linker

Embed = Callable[[Sequence[str]], np.ndarray]
Ranking = list[tuple[str, float]]

_CANDIDATES = 12
_SHOWN = 5
_LEAST_SIMILARITY = 0.3


def suggest(
    phrases: Iterable[tuple[str, str]], linker: Linker, embed: Embed | None
) -> dict[tuple[str, str], Ranking]:
    """For each kind and phrase. Only the terms that a search by words finds are embedded."""
    found = {key: linker.lexicon(key[0]).search(key[1], _CANDIDATES) for key in phrases}
    texts = sorted(
        {
            text
            for (_, phrase), near in found.items()
            for _, name, _ in near
            for text in (phrase, name)
        }
    )
    vectors = dict(zip(texts, embed(texts), strict=True)) if embed and texts else {}

    def similarity(phrase: str, name: str, overlap: float) -> float:
        return round(float(vectors[phrase] @ vectors[name]) if vectors else overlap, 3)

    ranked = {}
    for key, near in found.items():
        scored = [(term_id, similarity(key[1], name, overlap)) for term_id, name, overlap in near]
        best = sorted(scored, key=lambda entry: -entry[1])[:_SHOWN]
        ranked[key] = [entry for entry in best if entry[1] >= _LEAST_SIMILARITY]
    return ranked
