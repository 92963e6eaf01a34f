"""A note as sentences of stems, each stem with its place and its stance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .context import Stance, stances
from .sections import has_empty_line, sentences
from .words import Token, stemmed, tokens

# Text without punctuation is read in pieces of this many words.
_LONGEST_SENTENCE = 120
# A line such as "Denies:" or "Mother:" speaks for the items of up to this many words below it.
_LONGEST_ITEM = 5
_SECTION_STANCES = {"past": Stance.PAST.value, "family": Stance.FAMILY.value}


class Word(NamedTuple):
    stem: str
    start: int
    end: int
    stance: int


@dataclass(slots=True)
class Sentence:
    section: str
    # With punctuation, and without fillers.
    words: list[Word]
    # Where in `words` each stem stands, by itself or through a narrower or misspelt word.
    places: dict[str, list[int]]


def read(text: str, also_counts_as: Callable[[str], tuple[str, ...]]) -> Iterator[Sentence]:
    for section, run, flags in _runs(text):
        words = [
            Word(stem, run[at].start, run[after - 1].end, flags[at])
            for stem, at, after in stemmed(run)
        ]
        # Under "Allergies", "penicillin" says "penicillin allergy".
        implied = ("allergy",) if section == "allergies" else ()
        places: dict[str, list[int]] = {}
        for at, word in enumerate(words):
            for stem in (word.stem, *also_counts_as(word.stem), *implied):
                places.setdefault(stem, []).append(at)
        if words:
            yield Sentence(section, words, places)


def _runs(text: str) -> Iterator[tuple[str, list[Token], list[int]]]:
    """Each sentence's section and tokens, and their stances."""
    lead, last_section, last_end = 0, "", 0
    for section, start, end in sentences(text):
        whole = tokens(text, start, end)
        is_item = len(whole) <= _LONGEST_ITEM and all(token.text != ":" for token in whole)
        if not is_item or section != last_section or has_empty_line(text, last_end, start):
            lead = 0
        last_section, last_end = section, end
        for first in range(0, len(whole), _LONGEST_SENTENCE):
            run, given = whole[first : first + _LONGEST_SENTENCE], _SECTION_STANCES.get(section, 0)
            flags = stances([token.text for token in run])
            yield section, run, [flag | given | lead for flag in flags]
            if run[-1].text == ":":
                lead = flags[-1]
