"""The code system's own wordings, which reach codes that no labelled note has."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from ...code_system import CodeSystem
from ...default.detail import Detail
from ...default.phrases import listed_phrases
from ..words import Words, stem, written_words
from .matching import Match, Matcher

# Titles are English whatever the notes' language, and notes do not write these parts of them.
_UNWRITTEN = re.compile(
    r"\(.*?\)|\[.*?\]|\b(without|not elsewhere|not specified|not stated|not intractable)\b[^,]*"
    r"|'s\b|\binitial encounter\b|\b(un)?specified (site|part|organism|type)s?\b"
    r"|\b(unspecified|specified|other|nos|nec|of|the|and|or|in|to|due|with|by|for|as|on|at)\b",
    re.IGNORECASE,
)
_WITH_SEVENTH = len("S72.001A")
_ALIGNMENT_ROUNDS = 5
_LEAST_TRANSLATION = 0.2

# For a word of the notes, the title words that it stands for, and how surely.
Translations = dict[str, dict[str, float]]


class Titles:
    def __init__(self, system: CodeSystem, labels: Collection[str]) -> None:
        self.system, self.labels = system, sorted(labels)
        self.open_codes = _open_codes(system, labels)
        self.usual_names = _usual_names(system, {*self.open_codes, *labels})
        self.wordings_of: dict[str, list[tuple[str, ...]]] = {}
        codes_of: dict[tuple[str, ...], list[str]] = defaultdict(list)
        categories_of = defaultdict(set)
        for code in sorted({*self.open_codes, *labels}):
            self.wordings_of[code] = self._wordings(code)
            for wording in self.wordings_of[code]:
                codes_of[wording].append(code)
                for word in wording:
                    categories_of[word].add(system.category(code))
        self.codes_of = list(codes_of.values())
        self._matcher = Matcher(
            list(codes_of),
            {word: math.log(1 + 2000 / (len(used) + 2)) for word, used in categories_of.items()},
        )

    def find(
        self, words: Words, translations: Translations, preference: np.ndarray | None = None
    ) -> list[tuple[str, Match]]:
        speller = self._matcher.speller
        links = speller.links(words.stems)
        for word in links.keys() & translations.keys():
            links[word] = merged = dict(links[word])
            for title_word, sure in translations[word].items():
                if (number := speller.number.get(title_word)) is not None:
                    merged[number] = max(sure, merged.get(number, 0))
        matches = self._matcher.find(words, links, preference)
        return [(code, match) for match in matches for code in self.codes_of[match.wording]]

    def learn_translations(self, phrases: Iterable[tuple[Sequence[str], str]]) -> Translations:
        """Aligns the words of phrases with those of their codes' titles, as IBM model 1 does."""
        pairs = [
            ((*dict.fromkeys(words), ""), self.wordings_of[code][0])
            for words, code in phrases
            if self.wordings_of.get(code)
        ]
        uses = Counter(word for words, _ in pairs for word in words)
        speller = self._matcher.speller
        alike = speller.links(uses)
        cells: dict[tuple[str, str], int] = {}
        rows = [
            (cells.setdefault((word, title_word), len(cells)), pair * 100 + place)
            for pair, (words, title) in enumerate(pairs)
            for place, title_word in enumerate(title[:100])
            for word in words
        ]
        if not rows:
            return {}
        cell, choice = np.array(rows).T
        # A title word goes to its cognate if the phrase has one.
        head_start = np.array([alike[w].get(speller.number[t], 0) for w, t in cells]) * 3
        chances = np.array([uses[word] + 0.7 for word, _ in cells])
        sure = np.full(len(cells), 0.3)
        for _ in range(_ALIGNMENT_ROUNDS):
            claim = (sure + head_start)[cell]
            sure = np.bincount(cell, claim / np.bincount(choice, claim)[choice]) / chances
        translations: Translations = defaultdict(dict)
        for (word, title_word), value in zip(cells, sure.tolist(), strict=True):
            if word and value >= _LEAST_TRANSLATION:
                translations[word][title_word] = round(value**0.6, 3)
        return dict(translations)

    def _wordings(self, code: str) -> list[tuple[str, ...]]:
        """The title first. An "unspecified" code also takes the wordings of its parent."""
        system, usual = self.system, self.usual_names.get(code, ())
        if code not in system:
            code = system.nearest_listed(code) or code
        texts = [system.label(code), *system.synonyms(code)]
        while code.endswith("9") and "." in code and (code := system.parent(code) or ""):
            texts += [system.label(code), *system.synonyms(code)]
        return list(filter(None, dict.fromkeys(map(_telling_words, [*texts, *usual]))))


def _usual_names(system: CodeSystem, offered: Collection[str]) -> dict[str, list[str]]:
    """From the default coder's lists. A name of a leaf serves an incomplete label above it too."""
    detail, names = Detail(system), defaultdict(list)
    for text, codes, is_hint in listed_phrases(system.name):
        for code in codes:
            if code in system and not is_hint:
                leaf = detail.leaf(code)[0]
                for node in {leaf, leaf[:-1], *system.ancestors(leaf)}:
                    if node in offered and (node == leaf[:-1] or detail.leaf(node)[0] == leaf):
                        names[node].append(text)
    return dict(names)


def _open_codes(system: CodeSystem, labels: Collection[str]) -> frozenset[str]:
    """Those that may be offered though no labelled note has them: the billable ones.

    ICD-10-CM repeats a title for each seventh character. One is enough, and where the labels
    mostly leave that character out, so does the model.
    """
    first_of: dict[str, str] = {}
    for code in system.leaves:
        if len(code) == _WITH_SEVENTH and code[-1].isalpha():
            first_of.setdefault(code[:-1], code)
    plain = [code for code in system.leaves if code[:-1] not in first_of]
    without = sum(code in first_of for code in labels)
    with_seventh = sum(code[:-1] in first_of for code in labels)
    return frozenset([*plain, *(first_of if without > with_seventh else first_of.values())])


def _telling_words(title: str) -> tuple[str, ...]:
    return tuple(sorted({stem(word) for word, _ in written_words(_UNWRITTEN.sub(" ", title))}))


def best_by_code(matches: Iterable[tuple[str, Match]]) -> Mapping[str, Match]:
    """The best first."""
    best: dict[str, Match] = {}
    for code, match in sorted(matches, key=lambda found: -found[1].quality):
        best.setdefault(code, match)
    return best
