"""Puts in parentheses the words that only describe a service, without moving a character.

Both finders already pass over parentheses, and would otherwise take counts and services from
"D0274 Bitewings, four images" or from "maintenance, which includes scaling,". A list that runs on
from its verb gets a colon in the same way.
"""

import re

from ...kg.passage import Passage
from ..documents.wording import LEADER
from .linking.codes import SERVICE_CODE
from .screening import read_text
from .values.parts import EACH_PART
from .verbs import VERB, has_verb
from .wording import blank, pattern, plain

_GLOSS = pattern(
    rf"""(?<=\w), (?=which (?:includes?|consists?|removes|takes in)\b|whether\b|that is,)
    (?:(?!\b(?:only|unless|except|limit\w*|once|twice)\b)[^.;:()\n|]){{5,200}}?,(?= {VERB})"""
)
_OPENS_A_LIMIT = r"(?:Limit(?:ed|ation)?|Covered|Payable|Prior|Pre-?auth\w+|Requires|Once|Twice)\b"
_DESCRIBED_CODE = re.compile(
    rf"""(?:^|(?<=;\s)){SERVICE_CODE}
    (?P<it>\s[A-Z][^;:()\n]{{3,120}}?
    (?:;(?=\s{SERVICE_CODE}\s)|(?<=\w)\s(?={_OPENS_A_LIMIT})|,\s{EACH_PART}$))""",
    re.VERBOSE,
)
# It ends where a colon would stand before three or more items.
_OPENS_A_ROW = pattern(
    rf"""\b(?:not (?:cover|(?:pay|paid|payable|provided) for)
    |no (?:benefits?|payment|coverage) (?:\w+\s){{1,3}}for)(?:,| )
    (?!(?:the following|these)\b)
    (?=(?:(?!(?<!that\s){VERB})[^.;:\n|])+;[^.;:\n|]+;[^:\n|]+?(?:\.\s|\.?$))"""
)
_HOLDS_A_LIMIT = pattern(r"\b(?:once|twice|every|only|ages?|years?|months?|lifetime|not)\b")


def text_to_read(passage: Passage) -> str:
    """The plain text that the finders read, at the offsets of `full_text`."""
    text, start = plain(read_text(passage)), len(passage.context)
    text = blank(text, (dots.span() for dots in LEADER.finditer(text)))
    text = _OPENS_A_ROW.sub(lambda opening: f"{opening[0][:-1]}:", text)
    places = [gloss.span() for gloss in _GLOSS.finditer(text)]
    if not passage.columns:
        places += [
            (start + code.start("it"), start + code.end("it"))
            for code in _DESCRIBED_CODE.finditer(text[start:])
            if not has_verb(code["it"]) and not _HOLDS_A_LIMIT.search(code["it"])
        ]
    for first, end in places:
        opening = " (" if text[first] == "," else "("
        text = f"{text[:first]}{opening}{text[first + len(opening) : end - 1]}){text[end:]}"
    return text
