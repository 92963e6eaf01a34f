"""Finds, in the classification's wording, the words that a note must have."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .words import stems, word_class

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# Clauses that say what is not known, which is true of a note that says nothing.
_UNSTATED = re.compile(
    r"""\b(?:with\ or\ )?without\b.*?(?=,\ with\ |$)
    | \bnot\ (?:elsewhere|otherwise|stated|specified|intractable|having)\b[^,]*
    | \b(?:except|other\ than)\b[^,]*
    | \bunspecified\ (?:as\ to|whether)\b[^,]*
    | ,[^,]*\b(?:unspecified(?!\ (?:site\ of|with))|uncomplicated|not\ applicable)\b
      (?!\ with)[^,]*(?=,|$)
    | \bor\ unspecified\b | \bunspecified\ or\b | \bother\ (?:and|or)\ unspecified\b
    | \bclosed\b(?=.*\b(?:fracture|dislocation)) | ,\ closed$""",
    re.VERBOSE,
)
_OTHER = re.compile(r"\bother\b|\bnec\b")
_SITES = re.compile(r"(.+? (?:of|in|to) )((?:[^,]+, )*[^,]+?),? (?:and|or) ([^,]+)")
_PAIR = re.compile(r"([\w'-]+) (and|or) ([\w'-]+)")
# Shorter ones are too often ordinary words or surnames: Still, Pick, Bell.
_EPONYM = re.compile(r"^([\w-]{7,})'s? (?:disease|syndrome)$|\[([A-Z][a-z]{6,})\]$")
_EPONYM_ALONE = 0.9
# A note may say just one side of "or", and the classification's "and" means "and/or".
_ONE_SIDE = {"or": 0.95, "and": 0.75}
# "Other" stands for some detail, which the name does not give.
_OTHER_WEIGHT = 0.45


@lru_cache(maxsize=20_000)
def stated_part(title: str) -> str:
    """`Asthma (bronchial), unspecified, uncomplicated` needs only `asthma`."""
    text = " ".join(_BRACKETS.sub(" ", title).split())
    # Capitals tell an abbreviation from a word, but the first tells nothing.
    text = " ".join(word if word[1:2].isupper() else word.lower() for word in text.split())
    return _UNSTATED.sub(" ", text.replace(" ,", ",")).strip(" ,")


def stated_stems(title: str) -> frozenset[str]:
    return stems(stated_part(title)) - word_class("joint")


def is_residual(title: str) -> bool:
    return _OTHER.search(stated_part(title)) is not None


def wordings(title: str) -> Iterator[tuple[str, float]]:
    """The ways to state a title, each with how surely it means the title's code."""
    text, others = _OTHER.subn(" ", stated_part(title))
    text, weight = " ".join(text.split()), _OTHER_WEIGHT if others else 1.0
    yield text, weight
    if eponym := _EPONYM.search(title):
        yield eponym[1] or eponym[2], weight * _EPONYM_ALONE
    if (sites := _SITES.fullmatch(text)) and not _PAIR.search(sites[1]):
        for site in [*sites[2].split(", "), sites[3]]:
            yield sites[1] + site, weight * _ONE_SIDE["and"]
    elif pair := _PAIR.search(text):
        for side in (pair[1], pair[3]):
            yield text[: pair.start()] + side + text[pair.end() :], weight * _ONE_SIDE[pair[2]]
