"""Finds the words that state each value of a known rule, so that nobody has to label spans.

The finders propose spans, and a span is kept where reading it gives the rule's value.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ....kg.rule import Rule
from ....kg.schema import schema
from ..assembly.facts import term_kind
from ..linking.codes import stated_codes
from ..linking.in_context import ContextLinker
from ..linking.linker import Link
from ..linking.words import EMPTY_WORDS, short_name, stems
from ..mention import Mention
from ..neural.labels import PERIOD, label_of
from ..values.ages import find_ages
from ..values.dates import DATE
from ..values.numbers import MONEY, NUMBER
from ..values.periods import PERIOD as PERIOD_WORDING
from ..values.reading import read_value
from ..wording import pattern, plain
from .examples import Example
from .gold import GoldPassage
from .scoring import normal_period

Range = tuple[int, int]

# A finder's span may state the right value in the wrong one of these roles.
_FAMILIES = (
    ("max_units", "min_units", "items_per_unit"),
    ("min_age", "max_age"),
    ("effective_from", "effective_to"),
    ("requires", "does_not_require", "unless"),
)
# What holds where a rule says nothing, and so needs no words.
_UNSPOKEN = {
    ("min_age", 0), ("max_age", 120), (PERIOD, (1, "lifetime")), ("covered_only", False),
    ("direction=same_or_earlier", "same_or_earlier"),
}  # fmt: skip
_WORDINGS = {
    PERIOD: PERIOD_WORDING,
    "max_units": pattern(rf"{NUMBER}|\b(?:once|twice)\b"),
    "max_amount": pattern(MONEY),
    "effective_from": pattern(DATE),
}
_WORD = re.compile(r"[\w'-]+")
_SENTENCE_END = re.compile(r"\.\s|\n")
_LONGEST_NAME_WORDS = 8
_LEAST_NAME_AGREEMENT = 0.66


class _Value(NamedTuple):
    label: str
    value: Any
    linked: bool = True


def _values(rule: Rule) -> Iterator[_Value]:
    if rule.get("period_unit"):
        yield _Value(PERIOD, normal_period(rule.get("period_amount", 1), rule.get("period_unit")))
    for name, stated in rule.conditions.items():
        if label_of(name) != PERIOD and schema().conditions[name].value_type != "rule":
            for value in stated if isinstance(stated, tuple) else [stated]:
                yield _Value(label_of(name, str(value)), value)
    for name, phrases in rule.unlinked.items():
        yield from (_Value(name, phrase, linked=False) for phrase in phrases)
    if rule.type != "service_limitation":
        yield _Value(label_of("type", rule.type), rule.type)


def _family(label: str) -> str:
    condition, _, choice = label.partition("=")
    if condition == "type":
        return condition
    first = next((family[0] for family in _FAMILIES if condition in family), condition)
    return term_kind(label) or first + choice


def _sort(label: str) -> str:
    """As `_family`, whatever the choice."""
    return _family(label.partition("=")[0])


def _range(mention: Mention) -> Range:
    return mention.start, mention.end


def _overlap(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def align(
    entry: GoldPassage,
    by_patterns: Sequence[Mention],
    linker: ContextLinker,
    by_model: Sequence[Mention] = (),
) -> Example:
    """A value that no words are found for makes the example incomplete, never negative."""
    text = plain(entry.passage.full_text)
    proposals = [*by_model, *by_patterns]
    search = _Search(text, by_model, by_patterns, linker)
    spans: dict[Range, set[str]] = {}
    rules: list[set[Mention]] = []
    # The rules that lack each label.
    missing: dict[str, list[set[Mention]]] = defaultdict(list)
    for rule in entry.rules:
        rules.append(mentions := set())
        # Values that stand in one place only tell which place of the others is meant.
        values = list(_values(rule))
        for value in sorted(values, key=lambda value: len(search.find(value, values, spans))):
            places = _nearest(search.find(value, values, spans), value, mentions, text)
            placed = set(filter(None, (_place(value.label, at, spans) for at in places)))
            mentions |= placed
            is_same_day = rule.type == "mutual_exclusion" and value == _Value(PERIOD, (1, "day"))
            if not placed and not is_same_day and value[:2] not in _UNSPOKEN:
                missing[value.label].append(mentions)
    if entry.exhaustive:
        unaligned = _pair_leftovers(missing, proposals, spans)
    else:
        unaligned = {*missing, *(mention.label for mention in proposals)}
    complete = entry.exhaustive and not unaligned
    marks = tuple(map(frozenset, rules))
    return Example(
        entry.passage, marks, complete, frozenset(unaligned), _overruled(by_model, spans)
    )


def _overruled(by_model: Sequence[Mention], spans: dict[Range, set[str]]) -> frozenset[str]:
    return frozenset(
        mention.label
        for mention in by_model
        for at, labels in spans.items()
        if "=" in mention.label and mention.score >= 0.5 and _overlap(_range(mention), at)
        if mention.label not in labels and _sort(mention.label) in map(_sort, labels)
    )


def _nearest(places: list[Range], value: _Value, known: set[Mention], text: str) -> list[Range]:
    """The place closest to the rule's other words and, for a term, the rest of its list."""
    landmarks = [m.start for m in known if not term_kind(m.label)] or [m.start for m in known]
    if not places or not landmarks:
        return places
    best = min(places, key=lambda at: min(abs(at[0] - landmark) for landmark in landmarks))
    if not term_kind(value.label):
        return [best]
    return [at for at in places if not _SENTENCE_END.search(text, *sorted((at[0], best[0])))]


def _pair_leftovers(
    missing: dict[str, list[set[Mention]]],
    proposals: Sequence[Mention],
    spans: dict[Range, set[str]],
) -> set[str]:
    """Gives a name or choice with no words the only span of its sort that states nothing else.

    That is what a correction looks like: the finder saw the words, and took them for another.
    Returns the labels that still have no words.
    """
    spare = [
        mention
        for mention in proposals
        if mention.score >= 0.5 and not any(_overlap(_range(mention), at) for at in spans)
    ]
    unaligned = set()
    for label in sorted(missing):
        fitting = [_range(mention) for mention in spare if _sort(mention.label) == _sort(label)]
        rivals = {_family(other) for other in missing if _sort(other) == _sort(label)}
        is_clear = len(rivals) == 1 and all(_overlap(at, fitting[0]) for at in fitting)
        has_no_number = "=" in label or term_kind(label)
        if fitting and is_clear and has_no_number and (found := _place(label, fitting[0], spans)):
            for rule in missing[label]:
                rule.add(found)
        else:
            unaligned.add(label)
    return unaligned


def _place(label: str, at: Range, spans: dict[Range, set[str]]) -> Mention | None:
    """Spans never cross: words of one family share the span that came first."""
    crossed = [other for other in spans if _overlap(at, other)]
    if crossed and crossed != [at]:
        kin = [other for other in crossed if _family(label) in map(_family, spans[other])]
        if not kin:
            return None
        at = kin[0]
    spans.setdefault(at, set()).add(label)
    return Mention(label, *at)


class _Search:
    def __init__(
        self,
        text: str,
        by_model: Sequence[Mention],
        by_patterns: Sequence[Mention],
        linker: ContextLinker,
    ) -> None:
        self._text, self._linker = text, linker
        self._terminology = linker.linker.terminology
        self._by_model = set(by_model)
        self._proposals = sorted([*by_model, *by_patterns], key=lambda mention: -mention.score)

    def find(
        self, wanted: _Value, rule: Sequence[_Value], taken: dict[Range, set[str]]
    ) -> list[Range]:
        """Where the model is right it keeps its own span, so that only corrections are taught."""
        kin = [m for m in self._proposals if _family(m.label) == _family(wanted.label)]
        stating = [(m, at) for m in kin for at in self._stating(wanted, rule, m)]
        in_role = [(m, at) for m, at in stating if m.label == wanted.label and m.score >= 0.5]
        if stating:
            best = [(m, at) for m, at in in_role if m in self._by_model] or in_role or stating[:1]
            return [at for _, at in best]
        if kind := term_kind(wanted.label):
            return self._by_name(kind, wanted)
        unproposed = [at for at in self._wordings(wanted.label) if self._reads(wanted, at)]
        return [at for at in unproposed if not any(_overlap(at, other) for other in taken)][:1]

    def _stating(self, wanted: _Value, rule: Sequence[_Value], mention: Mention) -> list[Range]:
        """A list of names stays one span, unless the rule holds only some of them."""
        whole = _range(mention)
        kind = term_kind(wanted.label)
        if not kind:
            return [whole] if self._reads(wanted, whole) else []
        links = self._linker.link(kind, self._text[mention.start : mention.end])
        naming = [link for link in links if self._names(kind, wanted, link)]
        listed = [value for value in rule if value.label == wanted.label]
        if naming and all(any(self._names(kind, v, link) for v in listed) for link in links):
            return [whole]
        return [(mention.start + link.start, mention.start + link.end) for link in naming]

    def _names(self, kind: str, wanted: _Value, link: Link) -> bool:
        return any(self._is_related(kind, wanted.value, found) for found in link.term_ids) or (
            not wanted.linked and stems(link.name) == stems(wanted.value)
        )

    def _is_related(self, kind: str, one: str, other: str) -> bool:
        """A rule may list the codes of a group that the text names, or the reverse."""
        covers = self._terminology.covers
        return covers(kind, one, other) or covers(kind, other, one)

    def _reads(self, wanted: _Value, at: Range) -> bool:
        words = self._text[slice(*at)]
        value = read_value(wanted.label, words)
        if wanted.label == PERIOD and value:
            value = normal_period(*value)
        return value == wanted.value

    def _wordings(self, label: str) -> list[Range]:
        if _family(label) == "min_age":
            return list(find_ages(self._text))
        wording = _WORDINGS.get(_family(label))
        return [match.span() for match in wording.finditer(self._text)] if wording else []

    def _by_name(self, kind: str, wanted: _Value) -> list[Range]:
        """A code that the text states, else the words most like one of the term's names."""
        names = [wanted.value]
        if wanted.linked:
            codes = stated_codes(kind, self._text)
            if stated := [(start, end) for code, start, end in codes if code == wanted.value]:
                return stated[:1]
            term = self._terminology.get(kind, wanted.value)
            names = [term.label, *term.synonyms] if term else [wanted.value.replace("-", " ")]
            names += [short_name(name) for name in names]
        targets = {frozenset(stems(name)) - EMPTY_WORDS for name in names} - {frozenset()}
        words = [(match.span(), set(stems(match[0]))) for match in _WORD.finditer(self._text)]
        best: tuple[float, list[Range]] = (_LEAST_NAME_AGREEMENT, [])
        for target in sorted(targets, key=lambda target: (-len(target), sorted(target))):
            for agreement, at in self._phrases_like(target, words):
                best = (agreement, [at]) if agreement > best[0] else best
        return best[1]

    def _phrases_like(
        self, target: frozenset[str], words: list[tuple[Range, set[str]]]
    ) -> Iterator[tuple[float, Range]]:
        for first, ((start, _), opening) in enumerate(words):
            seen: set[str] = set()
            for (_, end), own in words[first : first + _LONGEST_NAME_WORDS]:
                if not opening & target or re.search(r"[.;|\n]", self._text[start:end]):
                    break
                seen |= own - EMPTY_WORDS
                yield 2 * len(seen & target) / (len(seen) + len(target)), (start, end)
