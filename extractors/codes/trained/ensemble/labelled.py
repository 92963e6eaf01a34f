"""A labelled note as the learners read it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from ...note import Note
from ..words import Words, read_words
from .titles import Titles, best_by_code

_LONGEST_PHRASE = 12
# A title that matches this well is taken as stated, and this well as evidence for a given code.
_STATED = 0.8
_LOCATED = 0.7


@dataclass(frozen=True, slots=True)
class Labelled:
    words: Words
    codes: frozenset[str]
    # By code, the words of each phrase that justifies it.
    evidence: dict[str, list[tuple[int, ...]]]
    # The same for codes without evidence, where their titles are found.
    located: dict[str, list[tuple[int, ...]]]
    # Codes whose titles the note has, whether it was given them or not.
    stated: frozenset[str]

    @classmethod
    def read(cls, note: Note, titles: Titles) -> Self:
        words, codes = read_words(note.text), frozenset(note.codes or ())
        evidence = defaultdict(list)
        for code in sorted(codes & note.evidence.keys()):
            for span in note.evidence[code]:
                if 0 < len(places := tuple(words.within(span))) <= _LONGEST_PHRASE:
                    evidence[code].append(places)
        for phrases in evidence.values():
            phrases[:] = _joined(phrases, words)
        best = best_by_code(titles.find(words, {}))
        located = {
            code: [tuple(range(match.places[0], match.places[-1] + 1))]
            for code, match in best.items()
            if code in codes and code not in evidence and match.near_cover >= _LOCATED
        }
        stated = frozenset(code for code, match in best.items() if match.near_cover >= _STATED)
        return cls(words, codes, dict(evidence), located, stated)


def _joined(phrases: list[tuple[int, ...]], words: Words) -> list[tuple[int, ...]]:
    """Different spans of a code in one sentence are parts of one phrase: "ulcer ... rectal"."""
    joined: list[tuple[int, ...]] = []
    for phrase in sorted(set(phrases)):
        last = joined[-1] if joined else ()
        if (
            last
            and words.sentences[last[-1]] == words.sentences[phrase[0]]
            and last[-1] < phrase[0]
            and len(last + phrase) <= _LONGEST_PHRASE
            and words.stems[phrase[0]] != words.stems[last[0]]
        ):
            joined[-1] += phrase
        else:
            joined.append(phrase)
    return joined
