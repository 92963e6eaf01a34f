"""Reads names and notes into the same stems, so that "renal calculi" meets "kidney stone"."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from .lists import PhraseTable, entries

PUNCTUATION = frozenset(",:()?")

_TOKEN = re.compile(
    r"""(?:(?<=[/\d])|(?<=\d\ ))L\b                   # litres, which must not be read as "left"
    | (?P<token>[a-z](?:[/&][a-z])+(?:'d)?\b | 2/2(?![/\d]) | \d+\.\d+
        | \([-+]\) | \[[\ x]\] | [☐☑☒]
        | (?:non[-\ ])?(?:[^\W_]|[\u0300-\u036f])+(?:['’]t\b)? | [,:()?]) (?:['’]s\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
# The signs and tick boxes of forms.
_MARKS = {"(-)": "negative", "(+)": "positive", "[ ]": "negative", "☐": "negative"}
_MARKS |= dict.fromkeys(["[x]", "[X]", "☑", "☒"], ",")
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"ae(?=.)|^oe|oe(?=[^s])", "e"),
        (r"(?<=..)ies$", "y"),
        (r"(?<=ss|sh|ch)es$", ""),
        (r"(?<=...)oses$", "osis"),
        (r"(?<=..[^sui])s$", ""),
        (r"(?<=...)our$", "or"),
        (r"(?<=ch)e$", ""),
        (r"(?<=...)otic$", "osis"),
        (r"(?<=..)(em|pen|card|ur|pleg|phas)ic$", r"\1ia"),
        (r"(path|troph)ic$", r"\1y"),
        (r"(?<=...)at(ed|ing|ive)$", "ation"),
        (r"(?<=...)ct(ed|ing|ive)$", "ction"),
        (r"tensive$", "tension"),
        (r"pneic$", "pnea"),
        (r"(?<=hemorrhag)ic$", "e"),
        (r"graphy$", "gram"),
    ]
]
_CONDITION_ENDING = re.compile(
    r"..(itis|osis|iasis|oma|emia|uria|pathy|algia|penia|plegia|paresis|megaly|cele|rrhea|plasia"
    r"|trophy|ectasia|ectasis|ism|ectomy|otomy|ostomy|plasty|scopy|centesis|pexy|rrhaphy)$"
)


class Token(NamedTuple):
    """Lower-case. The words of an abbreviation all have its place."""

    text: str
    start: int
    end: int


def tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The words and punctuation of a text or a part of it, with abbreviations written out."""
    plain = plain_tokens(text, start, end)
    found: list[Token] = []
    for first, last, entry in _abbreviations().scan([token.text for token in plain]):
        run = plain[first:last]
        if entry and all(text.startswith(written, run[at].start) for at, written in entry[1]):
            found += (Token(word, run[0].start, run[-1].end) for word in entry[0])
        else:
            found += run
    return found


def plain_tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    matches = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(_folded(found["token"]), *found.span()) for found in matches if found["token"]]


def stemmed(run: Sequence[Token]) -> Iterator[tuple[str, int, int]]:
    """Each stem with the slice of tokens that it stands for. Fillers are left out."""
    plain, fillers = [_stem(token.text) for token in run], word_class("filler")
    for first, last, equivalent in _equivalents().scan(plain):
        for stem in equivalent or (plain[first],):
            if stem not in fillers:
                yield stem, first, last


@lru_cache(maxsize=20_000)
def stems(text: str) -> frozenset[str]:
    return frozenset([stem for stem, _, _ in stemmed(tokens(text))]) - PUNCTUATION


@cache
def word_class(name: str) -> frozenset[str]:
    """A class of `word_classes.txt`, as stems."""
    return frozenset(_stem(word) for head, word in entries("word_classes.txt") if head == name)


def looks_like_condition(stem: str) -> bool:
    return stem in word_class("condition") or _CONDITION_ENDING.search(stem) is not None


@cache
def broader_stems() -> dict[str, tuple[str, ...]]:
    """What else a word of a note counts as: an adenocarcinoma is a cancer."""
    broader: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for wide, narrow in entries("words.txt", "<"):
        broader[_stem(narrow)] += tuple(_plain_stems(wide))
    return dict(broader)


@lru_cache(maxsize=100_000)
def _folded(word: str) -> str:
    if word in _MARKS:
        return _MARKS[word]
    letters = unicodedata.normalize("NFKD", word.lower().replace("’", "'"))
    return "".join(c for c in letters if c not in "- " and not unicodedata.combining(c))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    for pattern, replacement in _SPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def _plain_stems(text: str) -> list[str]:
    return [_stem(token.text) for token in plain_tokens(text)]


@cache
def _abbreviations() -> PhraseTable[tuple[list[str], list[tuple[int, str]]]]:
    """The long form, and those words of the short form whose capitals matter."""
    table = PhraseTable()
    for long, short in entries("abbreviations.txt"):
        words = plain_tokens(short)
        written = (short[word.start : word.end] for word in words)
        capitals = [(at, word) for at, word in enumerate(written) if word != word.lower()]
        table.add([word.text for word in words], ([t.text for t in plain_tokens(long)], capitals))
    return table


@cache
def _equivalents() -> PhraseTable[list[str]]:
    table = PhraseTable()
    for usual, other in entries("words.txt"):
        table.add(_plain_stems(other), _plain_stems(usual))
    return table
