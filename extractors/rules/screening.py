"""Tells the passages that are not read at all, and those in which no pattern can match."""

from collections.abc import Sequence

from ...kg.passage import Passage
from .linking.codes import SERVICE_CODE
from .wording import pattern, plain

_PAYMENT = (
    r"(?:cover|pay|paid|reimburs|allow|bill|report|benefit|compensa|eligib|availab|claim|charg|fee)"
)
_RULE_WORD = pattern(
    rf"""
    (?:\b(?:not?|never|cannot|non|only|neither)\b|n't)[^.;]{{0,60}}?{_PAYMENT}
    |{_PAYMENT}[^.;]{{0,80}}?\b(?:only|when|if|unless|where|after|every|includes?|with|for|not
    |as long)\b
    |\b(?:once|twice|per|every|annual\w*|lifetime|daily|weekly|monthly|yearly|times|intervals)\b
    |\b(?:a|each|any|same|one) (?:\w+\s)?(?:day|date|week|month|year|visit)\b|\d\s?/\s?\w
    |\b(?:(?<!not\s)limit|max|exceed|up to|more than|exclu|den[iy]|recoup|replace|only\b|as many as
    |disallow|restrict|capped|outside the)
    |\bauth|approv|\bneeds?\b|\bneeded|narrative|\bmust\b[^.]{{0,40}}(?:claim|attach|submit)
    |precert|\b(?-i:PA)\b|necess|\brequire|prescri|\bage[sd]?\b|years old|\b(?:under|over) (?:\d
    |twe|\w+teen)|older|younger
    |\b(?:part|components?) of|included (?:in|with)|by report|inclusive|integral|incidental|bundled
    |separately|\breview
    """
)
# What stands under these headings quotes rules that are stated elsewhere, or no longer hold.
_APPARATUS = pattern(r"\b(?:revision history|change log|summary of changes|table of contents)\b")
LONGEST_PASSAGE = 20_000
_LEAD_IN_END = 250
_COVER = pattern(
    r"\b(?:covered|covers?|payable|reimburs(?:ed|able)|a benefit|eligible for|maximum)\b"
)
_EXCLUSIONS = pattern(r"(?:\w+\s)?exclusions\W*")
_CODE = pattern(SERVICE_CODE)
_COST_TABLE = pattern(r"\bnetwork\b|you pay")
_MARK = pattern(r"^(?:[(\[][a-z][)\]]|[\W\d])+")
_CONTENTS_LINE = pattern(r"\.{5,}\s?\d")


def read_text(passage: Passage) -> str:
    """The start of `full_text` that the finders read. Other notes are passages of their own."""
    return passage.context + "\n".join((passage.text, *passage.footnotes))


def attached_footnotes(passages: Sequence[Passage]) -> set[str]:
    """The ids of the footnotes that are read with the passages that they are for."""
    notes = {(p.document, _after_mark(note)) for p in passages for note in p.footnotes}
    return {p.id for p in passages if (p.document, _after_mark(p.text)) in notes}


def _after_mark(footnote: str) -> str:
    return _MARK.sub("", footnote)


def is_too_long(passage: Passage) -> bool:
    """Each sentence is read against the others, which takes too long in a whole chapter."""
    return len(passage.full_text) > LONGEST_PASSAGE


def has_a_rule_word(text: str) -> bool:
    return _RULE_WORD.search(text) is not None


def speaks_of_cover(passage: Passage) -> bool:
    return _COVER.search(passage.text) is not None


def stands_among_exclusions(passage: Passage) -> bool:
    return any(map(_EXCLUSIONS.fullmatch, passage.headings[-1:]))


def may_hold_a_rule(passage: Passage) -> bool:
    if is_too_long(passage) or _CONTENTS_LINE.search(passage.text):
        return False
    return not any(map(_APPARATUS.search, passage.headings))


def has_rule_words(passage: Passage) -> bool:
    if _CODE.search(passage.text) and passage.columns and not _COST_TABLE.search(passage.context):
        return True
    lead_ins = [line[-_LEAD_IN_END:] for line in passage.lead_ins if not passage.columns]
    near = (*passage.headings[-1:], *lead_ins, *passage.columns, passage.text, *passage.footnotes)
    return has_a_rule_word(plain("\n".join(near)))
