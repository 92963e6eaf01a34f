"""The phrases that labelled notes use for codes, and how often each was right."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..words import Words
from .labelled import Labelled
from .mining import mine_phrases


@dataclass(slots=True)
class Phrase:
    """Counts are of notes. A hit is a note that has both the phrase and its code."""

    stems: Sequence[str]
    code: str
    # Marked as evidence for the code, and found by its title.
    marked: int = 0
    located: int = 0
    seen: int = 0
    hits: int = 0
    # Where it is no part of a longer phrase.
    seen_alone: int = 0
    hits_alone: int = 0
    # Where one sentence has all of its words, in any order.
    seen_loosely: int = 0
    hits_loosely: int = 0


class Mention(NamedTuple):
    phrase: int
    first: int
    last: int
    # The codes of the longer phrases that it is part of.
    inside: frozenset[str]


class Phrasebook:
    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.phrases = list(phrases)
        self._numbers: dict[tuple[str, ...], list[int]] = {}
        for number, phrase in enumerate(self.phrases):
            for length in range(1, len(phrase.stems) + 1):
                self._numbers.setdefault(tuple(phrase.stems[:length]), [])
            self._numbers[tuple(phrase.stems)].append(number)

    def mentions(self, words: Words) -> list[Mention]:
        """The phrases that the note has word for word."""
        stems, sentences, numbers_of = words.stems, words.sentences.tolist(), self._numbers
        found: list[tuple[int, int, list[int]]] = []
        for first, word in enumerate(stems):
            key, last = (word,), first
            while (numbers := numbers_of.get(key)) is not None:
                if numbers:
                    found.append((first, last, numbers))
                last += 1
                if last == len(stems) or sentences[last] != sentences[first]:
                    break
                key += (stems[last],)
        over = defaultdict(list)
        for entry in found:
            for place in range(entry[0], entry[1] + 1):
                over[place].append(entry)
        mentions = []
        for first, last, numbers in found:
            inside = frozenset(
                self.phrases[number].code
                for start, end, longer in over[first]
                if end >= last and end - start > last - first
                for number in longer
            )
            mentions += [Mention(number, first, last, inside) for number in numbers]
        return mentions


def learn_phrases(notes: Sequence[Labelled]) -> tuple[Phrasebook, list[list[Mention]]]:
    """Also gives each note's mentions."""
    marked, located = Counter(), Counter()
    for note in notes:
        for counts, source in ((marked, note.evidence), (located, note.located)):
            counts.update(
                {
                    (tuple(note.words.stems[place] for place in places), code)
                    for code, phrases in source.items()
                    for places in phrases
                }
            )
    keys = sorted({*marked, *located, *mine_phrases(notes)})
    book = Phrasebook(Phrase(key[0], key[1], marked[key], located[key]) for key in keys)
    mentions = [book.mentions(note.words) for note in notes]
    for note, found in zip(notes, mentions, strict=True):
        alone = {mention.phrase for mention in found if not mention.inside}
        for number in {mention.phrase for mention in found}:
            phrase = book.phrases[number]
            hit = phrase.code in note.codes
            phrase.seen += 1
            phrase.hits += hit
            phrase.seen_alone += number in alone
            phrase.hits_alone += hit and number in alone
    _count_loosely(book.phrases, notes)
    return book, mentions


def _count_loosely(phrases: Sequence[Phrase], notes: Sequence[Labelled]) -> None:
    sentences_with = {word: set() for phrase in phrases for word in phrase.stems}
    for row, note in enumerate(notes):
        for word, sentence in zip(note.words.stems, note.words.sentences.tolist(), strict=True):
            if word in sentences_with:
                sentences_with[word].add(sentence * len(notes) + row)
    for phrase in phrases:
        shared = set.intersection(*sorted((sentences_with[w] for w in phrase.stems), key=len))
        rows = {sentence % len(notes) for sentence in shared}
        phrase.seen_loosely = len(rows)
        phrase.hits_loosely = sum(phrase.code in notes[row].codes for row in rows)
