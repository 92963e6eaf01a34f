"""The lifetime maximum for orthodontics, which summaries state in a few words of a table."""

from collections.abc import Iterator

from ..linking.in_context import ContextLinker
from ..linking.words import stems
from ..mention import Mention
from ..segments import Segment
from ..values.numbers import MONEY
from ..wording import blank, pattern
from .clauses import Clause
from .draft import Draft
from .facts import read_facts
from .vocabulary import is_filler

_PARTS = {
    "max_amount": pattern(MONEY),
    "period": pattern(r"\blifetime\b"),
    "service": pattern(r"\bortho(?:donti(?:cs?|a))?\b"),
}
_A_MAXIMUM = pattern(r"\bmax")
_SAYS_NO_MORE = pattern(
    r"""\bmax\b|\d+\s?%|\bseparate from (?:the\s|your\s)?(?:\w+\s){1,2}maximum
    |\bnot (?:applicable|covered)|\bN/A\b"""
)


def orthodontic_maximums(
    segments: list[Segment], text: str, linker: ContextLinker
) -> Iterator[Draft]:
    """Only rows that say nothing else. Of several plans' amounts, the highest is taken."""
    row = [segment for segment in segments if segment.own and segment.cell is not None]
    if not row or not _A_MAXIMUM.search(text, row[0].start, row[-1].end):
        return
    start, end = row[0].start, row[-1].end
    mentions = [
        Mention(label, *found.span())
        for label, wording in _PARTS.items()
        for found in wording.finditer(text, start, end)
    ]
    rest = _SAYS_NO_MORE.sub("", blank(text, [(m.start, m.end) for m in mentions])[start:end])
    if {m.label for m in mentions} != set(_PARTS) or not all(map(is_filler, stems(rest))):
        return
    facts = read_facts(mentions, text, linker)
    caps = [fact for fact in facts if fact.condition == "max_amount"]
    highest = max(caps, key=lambda cap: cap.value or 0)
    facts = [highest, *(fact for fact in facts if fact not in caps)]
    cell = next(part for part in reversed(row) if part.start <= highest.start)
    yield Draft(Clause(cell, cell.start, cell.end, facts), facts, is_beyond_the_model=True)
