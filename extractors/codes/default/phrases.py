"""The phrase lists: what clinicians write for common codes."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .lists import DATA, lines


class ListedPhrase(NamedTuple):
    text: str
    # Empty for words that are known to name no code.
    codes: tuple[str, ...]
    is_hint: bool


def listed_phrases(system: str) -> Iterator[ListedPhrase]:
    for path in sorted((DATA / "phrases").glob("*.txt")):
        for line in lines(path):
            icd10, icd9, phrases = line.split(" ", 2)
            column = icd10 if system == "icd10cm" else icd9
            # What the other system alone can code must not keep this one from its own names.
            if column == "-" and icd10 != icd9:
                continue
            codes = () if column == "-" else tuple(column.split("+"))
            for phrase in phrases.split("; "):
                for words in product(*(word.split("|") for word in phrase.lstrip("~").split())):
                    yield ListedPhrase(" ".join(words).replace("_", " "), codes, phrase[0] == "~")
