"""Proposes codes for a note, each with the features that the stacker judges it by."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from ..words import Words
from .knowledge import Knowledge, category_label
from .matching import Match, Matcher
from .phrases import Mention, Phrase
from .titles import Titles, best_by_code

_FROM_MATCHES = 80
_FROM_LINEAR = 100
_MOST_EVIDENCE = 3
# A mention this far below the best in log-odds, as a denied one is, is no evidence.
_WEAKER_BY = 2
_EXACT_WIDTH = 20
_MATCH_WIDTH = 18
_RECORD_WIDTH = 9


@dataclass(frozen=True, slots=True)
class Candidates:
    codes: list[str]
    features: np.ndarray
    # For each code, the first and last words of its mentions, the best first.
    places: list[list[tuple[int, int]]]


class Proposer:
    def __init__(self, knowledge: Knowledge, titles: Titles) -> None:
        self._known, self._titles = knowledge, titles
        self._phrases = knowledge.book.phrases
        self._matcher = Matcher(
            [phrase.stems for phrase in self._phrases],
            {w: knowledge.counts.rarity(w) for phrase in self._phrases for w in phrase.stems},
        )
        labels = knowledge.linear.labels
        self._column = {label: column for column, label in enumerate(labels)}
        self._is_code = np.array([not label.endswith("*") for label in labels], bool)
        self._shares = (
            np.array([knowledge.counts.labels[label] for label in labels]) / knowledge.counts.notes
        )
        self._about_code = cache(self._about_code)

    def propose(self, words: Words, others: Sequence[Mapping[str, float]] = ()) -> Candidates:
        """`others` has the best scores of each other backbone for this note."""
        known = self._known
        preference = known.context.before_each(words)
        salience = [known.counts.salience(word) for word in words.stems]
        exact, mentioned, claimed = self._exact(words)
        links = self._matcher.speller.links(words.stems)
        loose = best_by_code(
            (self._phrases[match.wording].code, match)
            for match in self._matcher.find(words, links, preference)
        )
        titled = best_by_code(
            (code, match)
            for code, match in self._titles.find(words, known.translations, preference)
            if code in self._titles.open_codes or code in known.counts.labels
        )
        linear = known.linear.score(words.stems)
        ranked = np.argsort(-(linear + 0.5 * self._shares), kind="stable")
        likely = [known.linear.labels[n] for n in ranked[self._is_code[ranked]][:_FROM_LINEAR]]
        codes = sorted(
            {*exact, *likely, *islice(loose, _FROM_MATCHES), *islice(titled, _FROM_MATCHES)}.union(
                *others
            )
        )
        rank = {code: math.log(_FROM_LINEAR / place) for place, code in enumerate(likely, 1)}
        records = {code: _record(self._phrases[m.wording]) for code, m in loose.items()}
        blocks = [
            _block(codes, exact, _EXACT_WIDTH),
            _block(codes, self._matched(codes, loose, words, salience, claimed), _MATCH_WIDTH),
            _block(codes, records, _RECORD_WIDTH),
            _block(codes, self._matched(codes, titled, words, salience, claimed), _MATCH_WIDTH),
            [self._about_code(code) for code in codes],
            [
                [rank.get(code, 0), *self._topic(code, linear), math.log1p(len(words))]
                for code in codes
            ],
            *(
                _in_category(codes, {c: m.near_cover for c, m in found.items()})
                for found in (loose, titled)
            ),
            _in_category(codes, {code: row[1] for code, row in exact.items()}),
            *(_of_backbone(codes, scores) for scores in others),
        ]
        places = [
            mentioned.get(code) or _best_place(loose.get(code), titled.get(code)) for code in codes
        ]
        return Candidates(codes, np.hstack(blocks, dtype=np.float32), places)

    def _exact(
        self, words: Words
    ) -> tuple[dict[str, list[float]], dict[str, list[tuple[int, int]]], list[float]]:
        """By code, features and places; and for each word, how surely a phrase accounts for it."""
        known = self._known
        by_code: dict[str, list[tuple[float, float, Mention]]] = defaultdict(list)
        claimed = [0.0] * len(words)
        for mention in known.book.mentions(words):
            phrase = self._phrases[mention.phrase]
            around = known.context.around(words, mention.first, mention.last)
            odds = around + known.context.of_mention(words, mention, known.book)
            by_code[phrase.code].append((odds, around, mention))
            for place in range(mention.first, mention.last + 1):
                claimed[place] = max(claimed[place], _rate(phrase.hits, phrase.seen))
        features, places = {}, {}
        for code, found in by_code.items():
            found.sort(key=lambda entry: -entry[0])
            odds, around, best = found[0]
            phrases = [self._phrases[number] for number in {m.phrase for _, _, m in found}]
            spans = list(dict.fromkeys((m.first, m.last) for _, _, m in found))
            places[code] = _apart([(m.first, m.last) for o, _, m in found if o > odds - _WEAKER_BY])
            features[code] = [
                1,
                max(_rate(phrase.hits, phrase.seen) for phrase in phrases),
                odds,
                around,
                max(entry[1] for entry in found),
                math.log(len(spans)),
                math.log(len(phrases)),
                all(m.inside - {code} for _, _, m in found),
                any(o != code and category_label(o) == category_label(code) for o in best.inside),
                min(spans)[0] / len(words),
                max(spans)[0] / len(words),
                *_record(self._phrases[best.phrase]),
            ]
        return features, places, claimed

    def _matched(
        self,
        codes: Sequence[str],
        matches: Mapping[str, Match],
        words: Words,
        salience: Sequence[float],
        claimed: Sequence[float],
    ) -> dict[str, list[float]]:
        # The best quality among the matches that use a word, and how many come close to it.
        best: dict[int, float] = {}
        rivals: dict[int, int] = defaultdict(int)
        for match in matches.values():
            for place in match.places:
                rivals[place] += match.quality >= 0.9 * best.setdefault(place, match.quality)
        features = {}
        for code in matches.keys() & codes:
            match = matches[code]
            first, last = match.places[0], match.places[-1]
            features[code] = [
                1,
                match.quality,
                match.cover,
                match.near_cover**3,
                math.log1p(match.weight),
                match.weakest,
                match.heaviest_missing,
                math.log(len(match.places)),
                math.log1p(last - first + 1 - len(match.places)),
                match.quality / best[match.key],
                match.quality / min(best[place] for place in match.places),
                math.log(rivals[match.key]),
                self._known.context.around(words, first, last),
                self._known.counts.rarity(words.stems[match.key]),
                salience[match.key],
                min(salience[place] for place in match.places),
                claimed[match.key],
                min(claimed[place] for place in match.places),
            ]
        return features

    def _topic(self, code: str, linear: np.ndarray) -> list[float]:
        columns = (self._column.get(label) for label in (code, category_label(code)))
        return [0 if n is None else math.asinh(20 * linear[n]) for n in columns]

    def _about_code(self, code: str) -> list[float]:
        counts, system = self._known.counts, self._titles.system
        title = system.label(code).lower()
        stated, coded = counts.stated.get(code, 0), counts.stated_and_coded.get(code, 0)
        return [
            code in counts.labels,
            math.log1p(counts.labels.get(code, 0)),
            math.log1p(counts.labels.get(category_label(code), 0)),
            math.log1p(stated - coded),
            _rate(coded, stated),
            len(code),
            code in self._titles.open_codes,
            code in self._titles.usual_names,
            code.endswith("9"),
            "unspecified" in title,
            title.startswith("other"),
            math.log1p(title.count(" ")),
            system.kind(code) == "procedure",
        ]


def _rate(hits: int, seen: int) -> float:
    return (hits + 0.4) / (seen + 1)


def _record(phrase: Phrase) -> list[float]:
    return [
        _rate(phrase.hits, phrase.seen),
        _rate(phrase.hits_alone, phrase.seen_alone),
        _rate(phrase.hits_loosely, phrase.seen_loosely),
        phrase.marked / (phrase.hits_loosely + 1),
        math.log1p(phrase.marked),
        math.log1p(phrase.located),
        math.log1p(phrase.seen),
        math.log1p(phrase.seen_loosely),
        math.log(len(phrase.stems)),
    ]


def _block(codes: Sequence[str], rows: Mapping[str, Sequence[float]], width: int) -> np.ndarray:
    block = np.zeros((len(codes), width), np.float32)
    for number, code in enumerate(codes):
        if code in rows:
            block[number] = rows[code]
    return block


def _in_category(codes: Sequence[str], scores: Mapping[str, float]) -> np.ndarray:
    """The best score in each code's category."""
    best: dict[str, float] = defaultdict(float)
    for code, score in scores.items():
        best[category_label(code)] = max(best[category_label(code)], score)
    return np.array([best[category_label(code)] for code in codes])[:, None]


def _of_backbone(codes: Sequence[str], scores: Mapping[str, float]) -> np.ndarray:
    rows = {code: [1, score, math.log(score + 1e-5)] for code, score in scores.items()}
    return np.hstack([_block(codes, rows, 3), _in_category(codes, scores)])


def _best_place(*matches: Match | None) -> list[tuple[int, int]]:
    best = max(filter(None, matches), key=lambda match: match.near_cover, default=None)
    return [(best.places[0], best.places[-1])] if best else []


def _apart(spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The first few that do not overlap."""
    kept: list[tuple[int, int]] = []
    for first, last in spans:
        if len(kept) < _MOST_EVIDENCE and all(last < a or first > b for a, b in kept):
            kept.append((first, last))
    return kept
