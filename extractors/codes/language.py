"""Tells English notes from others by their commonest words."""

from collections.abc import Iterable

_ENGLISH = frozenset(["the", "and", "with", "for", "from", "were", "this", "history"])
_LEAST_ENGLISH_SHARE = 0.01
# Shorter notes, and lists of drugs or results, do without such words in English too.
_WORDS_TO_TELL = 60


def is_english(texts: Iterable[str]) -> bool:
    words = [word for text in texts for word in text.lower().split()]
    return sum(word in _ENGLISH for word in words) > _LEAST_ENGLISH_SHARE * len(words)


def is_foreign(text: str) -> bool:
    """Whether the text is long enough to tell, and has not one of those words."""
    words = text.lower().split()
    return len(words) >= _WORDS_TO_TELL and _ENGLISH.isdisjoint(words)
