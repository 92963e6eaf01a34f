"""The lifetime maximum and the ages for orthodontics, which summaries give in a few words."""

from collections.abc import Iterator

from ..linking.in_context import ContextLinker
from ..linking.words import stems
from ..mention import Mention
from ..segments import Segment
from ..values.ages import find_ages, read_ages
from ..values.numbers import MONEY
from ..wording import blank, pattern
from .clauses import Clause
from .draft import Draft
from .facts import AGES, Fact, having, read_facts
from .vocabulary import is_filler

_NAME = pattern(r"(?<!non-)\bortho(?:donti(?:cs?|a))?\b")
_MONEY = pattern(MONEY)
_LIFETIME = pattern(r"\blifetime\b")
_A_MAXIMUM = pattern(r"\bmax")
_SAYS_NO_MORE = pattern(
    r"""\bmax\b|\d+\s?%|\bseparate from (?:the\s|your\s)?(?:\w+\s){1,2}maximum|\bcopayment
    |\bnot (?:applicable|covered)(?=.*\$)|\bN/A\b|\b(?:non-)?network\b"""
)
_OF_OTHERS = pattern(r"\b(?:adults?|employees?|subscribers?|not)\b")
# A higher age is that up to which children may join the plan.
_OLDEST = 21


def orthodontic_limits(
    segments: list[Segment], text: str, linker: ContextLinker
) -> Iterator[Draft]:
    """Only entries that say nothing else. Of several plans' amounts, the highest is taken."""
    parts = [s for s in segments if s.own and s.cell is not None]
    parts = parts or [s for s in segments if s.own]
    in_columns = [cell for cell in parts if _NAME.match(cell.column)]
    parts = [parts[0], *in_columns] if in_columns else parts
    if not parts or (parts[0].cell is None and len(parts) > 1):
        return
    titles = [above for above in parts[-1].parents if above.kind != "column"][-1:]
    places = (*parts, *filter(None, [parts[-1].header]), *titles)
    name = next(filter(None, (_NAME.search(text, p.start, p.end) for p in places)), None)
    mentions = [mention for part in parts for mention in _mentions(part, text)] if name else []
    if not name or not mentions:
        return
    mentions.append(Mention("service", *name.span()))
    unread = blank(text, [(mention.start, mention.end) for mention in mentions])
    rest = " ".join(unread[part.start : part.end] for part in parts)
    facts = _limit(read_facts(mentions, text, linker), rest)
    if facts and all(map(is_filler, stems(_SAYS_NO_MORE.sub("", rest)))):
        cell = next(part for part in reversed(parts) if part.start <= facts[0].start)
        yield Draft(Clause(cell, cell.start, cell.end, facts), facts, is_beyond_the_model=True)


def _mentions(part: Segment, text: str) -> Iterator[Mention]:
    for label, wording in (("max_amount", _MONEY), ("period", _LIFETIME)):
        yield from (Mention(label, *m.span()) for m in wording.finditer(text, part.start, part.end))
    for start, end in find_ages(part.text):
        for bound in read_ages(part.text[start:end]):
            yield Mention(bound, part.start + start, part.start + end)


def _limit(facts: list[Fact], other_words: str) -> list[Fact]:
    """The facts of one whole limit, with its cap or age first."""
    caps, ages, names = (having(facts, *kind) for kind in (["max_amount"], AGES, ["service"]))
    if caps and not ages and having(facts, "period") and _A_MAXIMUM.search(other_words):
        return [max(caps, key=lambda cap: cap.value or 0), *having(facts, "period"), *names]
    oldest = {age.value for age in having(ages, "max_age")}
    is_for_children = len(oldest) == 1 and 0 < (min(oldest) or 0) <= _OLDEST
    is_alone = facts == having(facts, *AGES, "service") and not _OF_OTHERS.search(other_words)
    return [*ages, *names] if is_for_children and is_alone else []
