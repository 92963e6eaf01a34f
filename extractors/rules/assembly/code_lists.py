"""Codes in one list share their role, however a finder marked each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..linking.codes import SERVICE_CODES
from ..mention import Mention
from ..wording import overlap
from .facts import term_kind

_DESCRIPTION = r"(?:\s?\((?:[^()]|\([^()]*\))*\))?"
_DESCRIBED_CODES = re.compile(SERVICE_CODES + _DESCRIPTION)
_JOINT = r"(?:,\s?|\s|/)?(?:(?:and/or|and|or)\s)?(?:(?:[A-Z]+\s)?codes?\s)?"
_CODE_LIST = re.compile(rf"(?:{SERVICE_CODES}{_DESCRIPTION}{_JOINT})+")


def whole_lists(mentions: list[Mention], text: str) -> list[Mention]:
    """Gives every code of a list each role that any of them has."""
    for codes, marked in _marked_lists(mentions, text):
        mentions = [mention for mention in mentions if mention not in marked]
        for label in {mention.label for mention in marked}:
            score = max(mention.score for mention in marked if mention.label == label)
            mentions += [replace(code, label=label, score=score) for code in codes]
    return mentions


def unmarked_codes(mentions: Sequence[Mention], text: str) -> Iterator[Mention]:
    """The codes that have no role, in lists whose other codes have one and the same."""
    for codes, marked in _marked_lists(mentions, text):
        if len({mention.label for mention in marked}) == 1:
            spare = (code for code in codes if not any(overlap(code, m) for m in mentions))
            yield from (replace(code, label=marked[0].label) for code in spare)


def _marked_lists(
    mentions: Sequence[Mention], text: str
) -> Iterator[tuple[list[Mention], list[Mention]]]:
    names = [mention for mention in mentions if term_kind(mention.label) == "service"]
    for listed in _CODE_LIST.finditer(text) if names else ():
        codes = [Mention("", *c.span()) for c in _DESCRIBED_CODES.finditer(text, *listed.span())]
        inside = (name for name in names if codes[0].start <= name.start)
        yield codes, [name for name in inside if any(overlap(name, code) for code in codes)]
