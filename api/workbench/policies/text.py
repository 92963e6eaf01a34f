"""A stretch of a document, with the words that support its rules marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ....kg.passage import CELL_SEPARATOR, Passage
from ....kg.rule import Rule, Span
from ....kg.schema import schema
from ...index import Index

# How many passages are shown before and after the one in focus.
REACH = 20


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    # The conditions of the chosen rule that these words support.
    conditions: tuple[str, ...]
    supports_another: bool

    @property
    def title(self) -> str:
        known = schema().conditions
        return ", ".join(known[name].label if name in known else "rule" for name in self.conditions)


@dataclass(frozen=True, slots=True)
class Shown:
    passage: Passage
    rules: list[Rule]
    # One for a paragraph, and one for each column of a table row.
    cells: list[list[Piece]]
    # Headings that begin here, and the lines of context on which the chosen rule draws.
    headings: tuple[str, ...]
    context: list[list[Piece]]
    # The footnotes and exceptions of the passage under review.
    notes: list[list[Piece]]
    begins_table: bool
    is_focus: bool


def stretch(index: Index, policy: str, focus: Passage, chosen: Rule | None) -> list[Shown]:
    passages = index.text(policy).around(focus, REACH)
    befores = [Passage("", ""), *passages]
    shown = []
    for before, passage, rules in zip(
        befores, passages, index.rules(policy).on(passages), strict=False
    ):
        is_focus = passage.is_same(focus)
        own = chosen.spans if chosen and is_focus else ()
        others = [span for rule in rules if rule.status != "rejected" for span in rule.spans]
        shown.append(
            Shown(
                passage,
                rules,
                [marked(text, offset, own, others) for text, offset in _cells(passage)],
                _new_headings(before, passage),
                list(_marked_context(passage, own)),
                _marked_notes(passage, own) if is_focus else [],
                bool(passage.columns) and passage.columns != before.columns,
                is_focus,
            )
        )
    return shown


def marked(text: str, offset: int, own: Sequence[Span], others: Sequence[Span] = ()) -> list[Piece]:
    """`text` stands at `offset` of the text to which the spans refer. Spans may overlap."""
    ends = (end - offset for span in (*own, *others) for end in (span.start, span.end))
    cuts = sorted({0, len(text), *(end for end in ends if 0 < end < len(text))})

    def support(part: tuple[int, int]) -> tuple[tuple[str, ...], bool]:
        place = part[0] + offset
        conditions = tuple(sorted({s.condition for s in own if s.start <= place < s.end}))
        return conditions, not conditions and any(s.start <= place < s.end for s in others)

    return [
        Piece("".join(text[start:end] for start, end in parts), *supports)
        for supports, parts in groupby(pairwise(cuts), support)
    ]


def _marked_context(passage: Passage, own: Sequence[Span]) -> Iterator[list[Piece]]:
    lines = (marked(line, offset, own) for line, offset in _split(passage.context, "\n", 0))
    return (pieces for pieces in lines if any(piece.conditions for piece in pieces))


def _marked_notes(passage: Passage, own: Sequence[Span]) -> list[list[Piece]]:
    places = zip(passage.notes, passage.note_places, strict=True)
    return [marked(note, start, own) for note, (start, _) in places]


def _cells(passage: Passage) -> list[tuple[str, int]]:
    offset = len(passage.context)
    cells = list(_split(passage.text, CELL_SEPARATOR, offset))
    return cells if len(cells) == len(passage.columns) else [(passage.text, offset)]


def _split(text: str, separator: str, offset: int) -> Iterator[tuple[str, int]]:
    for part in text.split(separator):
        yield part, offset
        offset += len(part) + len(separator)


def _new_headings(before: Passage, passage: Passage) -> tuple[str, ...]:
    depths = range(len(passage.headings))
    first = next((n for n in depths if passage.headings[: n + 1] != before.headings[: n + 1]), None)
    return () if first is None else passage.headings[first:]
