"""Ranks the terms that an unlinked phrase may mean, and links it if it only rewords one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .lexicon import Lexicon
from .linker import Linker
from .words import EMPTY_WORDS, stems

Embed = Callable[[Sequence[str]], np.ndarray]
# A kind of term and a phrase.
Key = tuple[str, str]

_CANDIDATES = 12
_SHOWN = 5
_LEAST_SIMILARITY = 0.3
_SAME_ROOT = 5


@dataclass(frozen=True, slots=True)
class Suggestion:
    term_id: str
    # The label or synonym that is nearest to the phrase.
    name: str
    similarity: float


def suggest(
    keys: Iterable[Key], linker: Linker, embed: Embed | None
) -> dict[Key, list[Suggestion]]:
    """Best first. Only the terms that a search by words finds are embedded."""
    found = {key: linker.lexicon(key[0]).search(key[1], _CANDIDATES) for key in keys}
    names = {name for near in found.values() for _, name, _ in near}
    texts = sorted(names | {phrase for (_, phrase), near in found.items() if near})
    vectors = dict(zip(texts, embed(texts), strict=True)) if embed and texts else {}

    def ranked(phrase: str, near: list[tuple[str, str, float]]) -> list[Suggestion]:
        scored = [
            Suggestion(
                term_id,
                name,
                round(float(vectors[phrase] @ vectors[name]) if vectors else overlap, 3),
            )
            for term_id, name, overlap in near
        ]
        scored.sort(key=lambda suggestion: -suggestion.similarity)
        return [one for one in scored[:_SHOWN] if one.similarity >= _LEAST_SIMILARITY]

    return {key: ranked(key[1], near) for key, near in found.items()}


def rewords(phrase: str, name: str, lexicon: Lexicon) -> bool:
    """Whether each word of a phrase has its counterpart in a name.

    Embeddings put "lower" close to "upper", and "gold crowns" close to "crowns". So a word may
    differ only if it shares its root with the word in its place, or if no term uses it.
    """
    said, named = (set(stems(text)) - EMPTY_WORDS for text in (phrase, name))
    extra, missing = said - named, named - said
    roots = {word[:_SAME_ROOT] for word in missing}
    return len(extra) == len(missing) <= 1 and all(
        word[:_SAME_ROOT] in roots
        or not (lexicon.knows_all(word) or word.startswith(("non", "un")))
        for word in extra
    )
