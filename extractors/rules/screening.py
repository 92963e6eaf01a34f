"""Tells the passages that cannot hold a rule by their lack of any word that rules are made of."""

from ...kg.passage import Passage
from .wording import pattern, plain

_PAYMENT = (
    r"(?:cover|pay|paid|reimburs|allow|bill|report|benefit|compensa|eligib|availab|claim|charg)"
)
_RULE_WORD = pattern(
    rf"""
    (?:\b(?:not?|never|cannot|non|only|neither)\b|n't)[^.;]{{0,60}}?{_PAYMENT}
    |{_PAYMENT}[^.;]{{0,80}}?\b(?:only|when|if|unless|where|after|every|includes?|with|for|not|as long)\b
    |\b(?:once|twice|per|every|annual\w*|lifetime|daily|weekly|monthly|yearly|times)\b
    |\b(?:a|each|any|same|one) (?:\w+\s)?(?:day|date|week|month|year|visit)\b|\d\s?/\s?\w
    |\b(?:(?<!not\s)limit|max|exceed|up to|more than|exclu|denied|disallow|restrict|capped|outside the)
    |authoriz|approv|precert|\b(?-i:PA)\b|necess|\brequire|prescri|\bage[sd]?\b|years old|\bunder \d
    |\b(?:part|component) of|included in|inclusive|integral|incidental|bundled|separately|\breview
    """
)
# What stands under these headings quotes rules that are stated elsewhere, or no longer hold.
_APPARATUS = pattern(r"\b(?:revision history|change log|summary of changes|table of contents)\b")
_CONTENTS_LINE = pattern(r"\.{5,}\s?\d")


def has_a_rule_word(text: str) -> bool:
    return _RULE_WORD.search(text) is not None


def may_hold_a_rule(passage: Passage) -> bool:
    if _CONTENTS_LINE.search(passage.text) or any(map(_APPARATUS.search, passage.headings)):
        return False
    near = (*passage.headings[-1:], *passage.lead_ins, *passage.columns, passage.text)
    return has_a_rule_word(plain("\n".join(near)))
