"""Finds names in sentences: their words in any order, but close together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..note import Span
from .context import Stance
from .index import Index
from .names import Name
from .reading import Sentence
from .words import PUNCTUATION, word_class

_WHOLE = 0.999
# A part of a name is a candidate when it is this much of it, and among the sentence's best.
_LEAST_PART = 0.35
_PARTS_PER_SENTENCE = 12
_PART_WEIGHT = 0.45
# What a word of the name counts for when the note has it only in another sentence.
_ELSEWHERE = 0.6

# What is left of a match for each thing that stands between its words.
_PAST_QUALIFIER, _PAST_WORD, _PAST_JOINT, _PAST_CONDITION, _PAST_COMMA = 0.97, 0.88, 0.6, 0.55, 0.4
_THROUGH_ANOTHER_WORD = 0.93
_LOOSEST = 0.15
_SENTENCES_AT_ONCE = 200
# Of one word in a sentence. Every repeat is a rival of every other, and more of them add nothing.
_MOST_REPEATS = 6


@dataclass(slots=True)
class Mention:
    name: Name
    sentence: Sentence
    # Of its words in the sentence.
    places: frozenset[int]
    stance: int
    whole: bool
    # 1 when nothing stands between its words.
    tightness: float
    # How surely the words mean the name's codes, whatever is said of them.
    strength: float
    # Of two names for the same words, the one with rarer stems says more.
    rarity: float
    # Whether the note has all of the name's words, in whichever sentences.
    in_note: bool = True

    @property
    def span(self) -> Span:
        words = self.sentence.words
        return words[min(self.places)].start, words[max(self.places)].end


def find_mentions(sentences: Sequence[Sentence], index: Index) -> Iterator[list[Mention]]:
    """For each sentence, its whole names and its best parts of names."""
    affirmed = {
        stem
        for sentence in sentences
        for stem, places in sentence.places.items()
        if not sentence.words[places[0]].stance & (Stance.NEGATED | Stance.FAMILY).value
    }
    in_note = index.coverage([affirmed]).toarray()[0]
    for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
        block = sentences[first : first + _SENTENCES_AT_ONCE]
        coverage = index.coverage([sentence.places for sentence in block])
        for row, sentence in enumerate(block):
            cells = slice(coverage.indptr[row], coverage.indptr[row + 1])
            enough = coverage.data[cells] >= _LEAST_PART
            numbers, shares = coverage.indices[cells][enough], coverage.data[cells][enough]
            yield list(_in_sentence(sentence, index, numbers, shares, in_note[numbers]))


def _in_sentence(
    sentence: Sentence, index: Index, numbers: np.ndarray, shares: np.ndarray, in_note: np.ndarray
) -> Iterator[Mention]:
    for number in np.sort(numbers[shares >= _WHOLE]):
        name = index.names[number]
        yield from _located(name, name.stems, sentence, index, name.weight)
    credit = shares + _ELSEWHERE * (in_note - shares).clip(0)
    strengths = np.where(shares < _WHOLE, _PART_WEIGHT * index.weights[numbers] * credit**3, 0)
    taken = 0
    for at in np.lexsort((numbers, -strengths))[: 8 * _PARTS_PER_SENTENCE]:
        if not strengths[at] or taken == _PARTS_PER_SENTENCE:
            return
        name = index.names[int(numbers[at])]
        present = [stem for stem in name.stems if stem in sentence.places]
        # "Left kidney" alone is no part of "Injury of left kidney".
        if name.codes and not index.conditions.isdisjoint(present):
            taken += 1
            for mention in _located(name, present, sentence, index, float(strengths[at])):
                mention.in_note = bool(in_note[at] >= _WHOLE)
                yield mention


def _located(
    name: Name, stems: Sequence[str], sentence: Sentence, index: Index, strength: float
) -> Iterator[Mention]:
    """One mention around each occurrence of the rarest word."""
    for anchor in sentence.places[max(stems, key=index.rarity)][:_MOST_REPEATS]:
        at = {s: _nearest(sentence, s, anchor) for s in stems}
        places = frozenset(at.values())
        stance = _stance(sentence, places)
        if stance is None or stance & name.needs != name.needs:
            continue
        tightness = _tightness(name, sentence, places, index)
        if tightness >= _LOOSEST:
            indirect = sum(sentence.words[place].stem != stem for stem, place in at.items())
            left = strength * tightness * _THROUGH_ANOTHER_WORD**indirect
            whole, rarity = stems == name.stems, sum(map(index.rarity, stems))
            yield Mention(name, sentence, places, stance, whole, tightness, left, rarity)


def _nearest(sentence: Sentence, stem: str, anchor: int) -> int:
    """The word itself goes before a narrower one that is hardly closer."""
    places, words = sentence.places[stem], sentence.words
    if len(places) == 1:
        return places[0]
    return min(places, key=lambda at: abs(at - anchor) + 1.5 * (words[at].stem != stem))


def _stance(sentence: Sentence, places: frozenset[int]) -> int | None:
    """None when a negation parts the words: "diabetes without neuropathy" has no such name."""
    flags = [sentence.words[place].stance for place in sorted(places)]
    together = 0
    for flag in flags:
        together |= flag
    if together & Stance.DENIAL.value:
        return flags[0]  # The negation is of the name: "no show", "absence of kidney".
    is_parted = any((together ^ flag) & Stance.NEGATED.value for flag in flags)
    return None if is_parted else together


def _tightness(name: Name, sentence: Sentence, places: frozenset[int], index: Index) -> float:
    tightness = 1.0
    for at in range(min(places) + 1, max(places)):
        stem = sentence.words[at].stem
        if at in places or stem in name.stems:
            continue
        if stem in PUNCTUATION:
            is_loose = stem == "," and not _only_qualifies(sentence, at + 1, name, index)
            tightness *= _PAST_COMMA if is_loose else _PAST_QUALIFIER
        elif stem in word_class("joint"):
            tightness *= _PAST_QUALIFIER if name.joined else _PAST_JOINT
        elif stem in word_class("qualifier"):
            tightness *= _PAST_QUALIFIER
        else:
            tightness *= _PAST_CONDITION if stem in index.conditions else _PAST_WORD
    return tightness


def _only_qualifies(sentence: Sentence, start: int, name: Name, index: Index) -> bool:
    """Whether what follows a comma says only how or where: "cellulitis, left leg"."""
    for word in sentence.words[start:]:
        if word.stem in PUNCTUATION or word.stem in word_class("joint"):
            break
        is_own = word.stem in name.stems and word.stem not in index.conditions
        if not is_own and word.stem not in word_class("qualifier"):
            return False
    return True
