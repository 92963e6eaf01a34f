"""Varies an example without changing its labels: other words in its spans, another layout."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

from ....kg.passage import CELL_SEPARATOR, Passage
from ....kg.schema import schema
from ....ontology.term import Term
from ..mention import Mention
from .examples import Example

_CODE = re.compile(r"\b[A-Z]?\d{4,5}\b")
_LIST_MARKERS = ("•", "-", "1.", "12.", "(3)", "(b)", "a.", "C.", "(iv)", "04.")
_MAX_JOINED_CHARACTERS = 900


class _Piece(NamedTuple):
    text: str
    # The number of a rule, and a label.
    roles: frozenset[tuple[int, str]] = frozenset()

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(label for _, label in self.roles)


_Line = list[_Piece]


@dataclass(slots=True)
class _Draft:
    """An example cut at the ends of its spans, so that text can change without offsets."""

    headings: list[_Line]
    lead_ins: list[_Line]
    header: _Line
    body: _Line
    rule_count: int

    @property
    def lines(self) -> list[_Line]:
        return [*self.headings, *self.lead_ins, *filter(None, [self.header]), self.body]


def _draft(example: Example) -> _Draft:
    passage, text = example.passage, example.passage.full_text
    roles: dict[tuple[int, int], set[tuple[int, str]]] = defaultdict(set)
    for number, rule in enumerate(example.rules):
        for mention in rule:
            roles[mention.start, mention.end].add((number, mention.label))

    def line(start: int, end: int) -> _Line:
        cuts = sorted({start, end, *(at for span in roles for at in span if start < at < end)})
        return [_Piece(text[a:b], frozenset(roles.get((a, b), ()))) for a, b in pairwise(cuts)]

    starts = [0, *accumulate(len(row) + 1 for row in passage.context.split("\n")[:-1])]
    context = [line(start, after - 1) for start, after in pairwise(starts)]
    header = context.pop() if passage.columns else []
    count = len(passage.headings)
    body = line(starts[-1], len(text))
    return _Draft(context[:count], context[count:], header, body, len(example.rules))


def _text(line: _Line) -> str:
    return "".join(piece.text for piece in line)


def _finish(draft: _Draft, source: Example) -> Example:
    passage = Passage(
        source.passage.id,
        _text(draft.body),
        headings=tuple(map(_text, draft.headings)),
        lead_ins=tuple(map(_text, draft.lead_ins)),
        columns=tuple(_text(draft.header).split(CELL_SEPARATOR)) if draft.header else (),
    )
    rules: list[set[Mention]] = [set() for _ in range(draft.rule_count)]
    at = 0
    for line in draft.lines:
        for piece in line:
            for number, label in piece.roles:
                rules[number].add(Mention(label, at, at + len(piece.text)))
            at += len(piece.text)
        at += 1
    return replace(source, passage=passage, rules=tuple(map(frozenset, rules)))


def _term_kind(piece: _Piece) -> str | None:
    conditions = schema().conditions
    kinds = {conditions[label].term_kind if label in conditions else None for label in piece.labels}
    return kinds.pop() if len(kinds) == 1 else None


def _pool_key(piece: _Piece) -> object:
    """A name stands in for any name of its kind, whatever its role; a code, for a code."""
    if kind := _term_kind(piece):
        return kind, bool(_CODE.search(piece.text))
    return piece.labels, piece.text[0].isdigit()


def _is_unlabelled(line: _Line) -> bool:
    return not any(piece.roles for piece in line)


class Augmenter:
    def __init__(self, examples: Sequence[Example], terms: Iterable[Term], random: Random) -> None:
        self._random = random
        self._spans: dict[object, list[str]] = defaultdict(list)
        self._names: dict[object, list[str]] = defaultdict(list)
        self._headings: list[_Line] = []
        # Passages that stand alone, to set beside another.
        self._neighbours: list[_Draft] = []
        for example in examples:
            draft = _draft(example)
            for piece in (piece for line in draft.lines for piece in line):
                if piece.roles and not re.search(r"[\n|]", piece.text):
                    self._spans[_pool_key(piece)].append(piece.text)
            stands_alone = not draft.lead_ins and not draft.header
            if example.complete and stands_alone and all(map(_is_unlabelled, draft.headings)):
                self._neighbours.append(draft)
                if not example.rules:
                    self._headings += draft.headings
        for term in terms:
            names = (name for name in (term.label, *term.synonyms) if len(name.split()) <= 6)
            self._names[term.kind, False] += [n for n in names if not re.search(r"[\d\n|]", n)]

    def vary(self, example: Example) -> Example:
        draft = _draft(example)
        # Unlabelled context of an incomplete example may hold the value that has no span.
        if example.complete:
            self._vary_context(draft)
        if not draft.header:
            self._run_context_into_body(draft)
            self._join(draft)
        swapped: dict[str, str] = {}
        for line in draft.lines:
            line[:] = [self._swap(piece, swapped) for piece in line]
        return _finish(draft, example)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _swap(self, piece: _Piece, swapped: dict[str, str]) -> _Piece:
        if not piece.roles:
            return piece
        if piece.text not in swapped:  # A service that is named twice stays one service.
            swapped[piece.text] = self._other_words(piece)
        return _Piece(swapped[piece.text], piece.roles)

    def _other_words(self, piece: _Piece) -> str:
        key = _pool_key(piece)
        # Names fit any sentence. Other spans often break its grammar, so change less often.
        if not self._chance(0.35 if _term_kind(piece) else 0.15):
            return piece.text
        pool = self._names[key] if self._names[key] and self._chance(0.35) else self._spans[key]
        return self._random.choice(pool or [piece.text])

    def _vary_context(self, draft: _Draft) -> None:
        if self._chance(0.4):
            draft.headings = [line for line in draft.headings if not _is_unlabelled(line)]
        if self._headings and self._chance(0.15):
            draft.headings.insert(0, list(self._random.choice(self._headings)))

    def _run_context_into_body(self, draft: _Draft) -> None:
        if draft.body and draft.body[0].text[0].isalpha() and self._chance(0.1):
            draft.body.insert(0, _Piece(f"{self._random.choice(_LIST_MARKERS)} "))
        if draft.lead_ins and self._chance(0.25):
            joint = _Piece(self._random.choice((" ", "\n", " • ")))
            draft.body = [*draft.lead_ins.pop(), joint, *draft.body]
        if draft.headings and not draft.lead_ins and self._chance(0.25):
            joint = _Piece(self._random.choice((" ", "\n", ". ", ": ", " - ")))
            draft.body = [*draft.headings.pop(), joint, *draft.body]
        if self._chance(0.3):
            draft.body = [_Piece(p.text.replace("\n", " "), p.roles) for p in draft.body]

    def _join(self, draft: _Draft) -> None:
        """Sets another passage beside this one, so that nothing leaks between their rules."""
        if not self._neighbours or not self._chance(0.15):
            return
        neighbour = self._random.choice(self._neighbours)
        # Its rules would fall under this passage's headings and lead-ins.
        is_governed = neighbour.rule_count and not all(map(_is_unlabelled, draft.lines[:-1]))
        if is_governed or len(_text(draft.body + neighbour.body)) > _MAX_JOINED_CHARACTERS:
            return
        other = [
            _Piece(text, frozenset((draft.rule_count + number, label) for number, label in roles))
            for text, roles in neighbour.body
        ]
        # What follows a heading or a lead-in must be the passage that they speak of.
        in_order = draft.headings or draft.lead_ins or self._chance(0.5)
        first, second = (draft.body, other) if in_order else (other, draft.body)
        draft.body = [*first, _Piece(self._random.choice(" \n")), *second]
        draft.rule_count += neighbour.rule_count
