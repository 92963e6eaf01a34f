"""All that is counted or fitted on labelled notes before the stacker."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from typing import Self

from ..folder import State
from .context import Context
from .labelled import Labelled
from .linear import Linear
from .phrases import Mention, Phrase, Phrasebook, learn_phrases
from .titles import Titles, Translations

_ENDING = 4


@dataclass(frozen=True, slots=True)
class Counts:
    notes: int
    # Notes, by code, and by category as `category_label` writes it.
    labels: dict[str, int]
    # Notes that have a code's title, and those of them that have the code.
    stated: dict[str, int]
    stated_and_coded: dict[str, int]
    # Uses of a word or an ending, and those of them that were part of a code's evidence.
    uses: dict[str, int]
    uses_as_evidence: dict[str, int]

    def rarity(self, word: str) -> float:
        return math.log(1 + 5 * self.notes / (self.uses.get(word, 0) + 1))

    def salience(self, word: str) -> float:
        """How likely the word is part of evidence. A rare word is judged by its ending."""
        rate = 0.05
        for key in (_ending(word), word):
            rate = (self.uses_as_evidence.get(key, 0) + rate) / (self.uses.get(key, 0) + 1)
        return rate


@dataclass(frozen=True, slots=True)
class Knowledge:
    counts: Counts
    book: Phrasebook
    context: Context
    translations: Translations
    linear: Linear

    @classmethod
    def fit(cls, notes: Sequence[Labelled], titles: Titles) -> Self:
        book, mentions = learn_phrases(notes)
        labels = [{*note.codes, *map(category_label, note.codes)} for note in notes]
        reliable = [p for p in book.phrases if p.marked or 2 * p.hits >= p.seen]
        return cls(
            Counts(
                len(notes),
                Counter(label for given in labels for label in sorted(given)),
                Counter(code for note in notes for code in sorted(note.stated)),
                Counter(code for note in notes for code in sorted(note.stated & note.codes)),
                *_word_counts(notes, mentions, book),
            ),
            book,
            Context.fit(notes, mentions, book),
            titles.learn_translations((phrase.stems, phrase.code) for phrase in reliable),
            Linear.fit([note.words.stems for note in notes], labels),
        )

    def state(self) -> State:
        return {
            "counts": {part.name: getattr(self.counts, part.name) for part in fields(Counts)},
            "phrases": [astuple(phrase) for phrase in self.book.phrases],
            "context": self.context.weights,
            "translations": self.translations,
            "linear": self.linear.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            Counts(**state["counts"]),
            Phrasebook(Phrase(*phrase) for phrase in state["phrases"]),
            Context(state["context"]),
            state["translations"],
            Linear.from_state(state["linear"]),
        )


def category_label(code: str) -> str:
    """Differs from the code even where the category is itself one, as I10 is."""
    return code.partition(".")[0] + "*"


def _ending(word: str) -> str:
    return "-" + word[-_ENDING:]


def _word_counts(
    notes: Sequence[Labelled], mentions: Sequence[Sequence[Mention]], book: Phrasebook
) -> tuple[Counter[str], Counter[str]]:
    uses, as_evidence = Counter(), Counter()
    for note, found in zip(notes, mentions, strict=True):
        places = {p for phrases in note.evidence.values() for phrase in phrases for p in phrase}
        for mention in found:
            if book.phrases[mention.phrase].code in note.codes:
                places.update(range(mention.first, mention.last + 1))
        uses.update(note.words.stems)
        as_evidence.update(note.words.stems[place] for place in sorted(places))
    # Each word has one vote on its ending, so that a common word does not speak for rare ones.
    for word, count in list(uses.items()):
        uses[_ending(word)] += 1
        if 2 * as_evidence[word] >= count:
            as_evidence[_ending(word)] += 1
    return uses, as_evidence
