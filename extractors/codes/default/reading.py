"""A note as sentences of stems, each stem with its place and its stance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .context import Stance, stances
from .sections import sentences
from .words import stemmed, tokens

# Text without punctuation is read in pieces of this many words.
_LONGEST_SENTENCE = 120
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
    for section, start, end in sentences(text):
        whole = tokens(text, start, end)
        for first in range(0, len(whole), _LONGEST_SENTENCE):
            run = whole[first : first + _LONGEST_SENTENCE]
            flags, given = stances([t.text for t in run]), _SECTION_STANCES.get(section, 0)
            words = [
                Word(stem, run[at].start, run[after - 1].end, flags[at] | given)
                for stem, at, after in stemmed(run)
            ]
            places: dict[str, list[int]] = {}
            for at, word in enumerate(words):
                # Under "Allergies", "penicillin" says "penicillin allergy".
                implied = ("allergy",) if section == "allergies" else ()
                for stem in (word.stem, *also_counts_as(word.stem), *implied):
                    places.setdefault(stem, []).append(at)
            if words:
                yield Sentence(section, words, places)
