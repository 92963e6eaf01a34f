"""The words of a note in any language, with their places."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from ..note import Span

# Scripts that are written without spaces are read a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
# A single line break may be a wrapped line, and so ends nothing.
_SENTENCE_END = regex.compile(r"[.;!?]\s|[。！？；।]|\n[ \t\r]*[\n*•#-]")
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_LONGEST_SENTENCE = 120
_LONGEST_STEM = 40


@dataclass(frozen=True, slots=True)
class Words:
    stems: list[str]
    # For each word: its start and end in the text, and the number of its sentence.
    starts: np.ndarray
    ends: np.ndarray
    sentences: np.ndarray

    def __len__(self) -> int:
        return len(self.stems)

    def span(self, first: int, last: int) -> Span:
        return int(self.starts[first]), int(self.ends[last])

    def within(self, span: Span) -> range:
        """The words that a span of characters touches."""
        return range(
            int(self.ends.searchsorted(span[0], "right")), int(self.starts.searchsorted(span[1]))
        )


def written_words(text: str) -> list[tuple[str, Span]]:
    return [(found[0], found.span()) for found in _WORD.finditer(text)]


def read_words(text: str) -> Words:
    found = written_words(text)
    starts, ends = np.array([span for _, span in found], np.int32).reshape(-1, 2).T
    stops = np.array([stop.start() for stop in _SENTENCE_END.finditer(text)], np.int32)
    sentences = stops.searchsorted(starts)
    place_in_sentence = np.arange(len(found)) - sentences.searchsorted(sentences)
    numbers = np.cumsum(place_in_sentence % _LONGEST_SENTENCE == 0, dtype=np.int32) - 1
    return Words([stem(word) for word, _ in found], starts, ends, numbers)


@lru_cache(maxsize=500_000)
def stem(word: str) -> str:
    """Drops case, accents, and the commonest endings of number and gender.

    Other inflections are left to fuzzy matching. Acronyms are short, and keep their letters.
    """
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word[:_LONGEST_STEM])).casefold()
    for endings in ("s", "aeo"):
        if len(plain) > 4 and plain[-1] in endings:
            plain = plain[:-1]
    return plain
