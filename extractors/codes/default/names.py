"""Gathers every name of a code: phrases, synonyms, titles, and those of the other system."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....ontology.icd9 import icd9_terms
from ....ontology.icd10 import icd10_terms
from ..code_system import CodeSystem
from .chronic import ChronicCodes
from .context import Stance
from .crosswalk import Crosswalk
from .detail import Detail
from .kinds import kinds
from .phrases import listed_phrases
from .titles import wordings
from .words import looks_like_condition, stems, word_class

# How surely a name means its code, by where it comes from.
_EDITOR, _PHRASE, _TITLE, _INCLUSION_TERM, _HINT = 1.0, 0.95, 0.8, 0.75, 0.45
_BORROWED = 0.85
# Titles such as "Upper lip" and "Activity, walking" are in many notes that do not mean them.
_NO_CONDITION = {1: 0.5, 2: 0.6, 3: 0.85}  # By the number of words.
_GENERIC = 0.45
_KIND_WEIGHTS = {"cause": 0.35, "status": 0.62}
_MOST_CODES_PER_NAME = 3

_OF_THE_PAST = re.compile(r"(?:(family) |personal )?history of (.+)", re.IGNORECASE)
_SIDE = re.compile(r"\b(right|left|bilateral)\b")
_NO_NAME = re.compile(r"classifiable to|\b[A-Z]\d\d\b|\(group ")
_WITH_SEVENTH_CHARACTER = len("S37.29XA")


class Name(NamedTuple):
    text: str
    # Sorted, each once.
    stems: tuple[str, ...]
    # No code, for words that are known to name none.
    codes: tuple[str, ...]
    weight: float
    # The stance that a mention must have: PAST, FAMILY or none.
    needs: int
    # Whether it has a word such as "with" or "and".
    joined: bool
    chronic: bool = False


def gather_names(system: CodeSystem, detail: Detail) -> list[Name]:
    icd10 = CodeSystem("icd10cm", icd10_terms())
    other = icd10 if system.name == "icd9cm" else CodeSystem("icd9cm", icd9_terms())
    crosswalk = Crosswalk(other, system)
    trusted = [*_added_synonyms(system, icd10), *_phrases(system)]
    official = [*_official(system, icd10), *_borrowed(other, icd10, crosswalk)]
    conditions = condition_stems(trusted)

    def doubted(name: Name) -> Name:
        if is_generic(name):
            return name._replace(weight=name.weight * _GENERIC)
        # Only eponyms and abbreviations have kept their capital.
        if name.text[:1].isupper() or any(
            stem in conditions or looks_like_condition(stem) for stem in name.stems
        ):
            return name
        return name._replace(weight=name.weight * _NO_CONDITION[min(len(name.stems), 3)])

    return list(_best_of_each(system, detail, [*trusted, *map(doubted, official)]))


def is_generic(name: Name) -> bool:
    """Such as "wound" or "cyst", which say little without a site."""
    return len(name.stems) == 1 and name.stems[0] in word_class("condition")


def condition_stems(names: Iterable[Name]) -> set[str]:
    """The words that are a trusted name by themselves."""
    alone = (name for name in names if len(name.stems) == 1 and name.codes)
    return {name.stems[0] for name in alone if name.weight >= _PHRASE}


def _name(text: str, codes: tuple[str, ...], weight: float) -> Iterator[Name]:
    """Nothing, for a text with no word to look for."""
    needs = Stance.AFFIRMED
    if past := _OF_THE_PAST.fullmatch(text):
        needs, text = Stance.FAMILY if past[1] else Stance.PAST, past[2]
    words = stems(text)
    if needed := words - word_class("joint"):
        yield Name(text, tuple(sorted(needed)), codes, weight, needs.value, needed != words)


def _phrases(system: CodeSystem) -> Iterator[Name]:
    for text, codes, is_hint in listed_phrases(system.name):
        if all(code in system for code in codes):
            yield from _name(text, codes, _HINT if is_hint else _PHRASE)


def _added_synonyms(system: CodeSystem, icd10: CodeSystem) -> Iterator[Name]:
    for code in system:
        published = icd10.synonyms(code) if system.name == icd10.name else ()
        for synonym in system.synonyms(code):
            if synonym not in published:
                yield from _name(synonym, (code,), _EDITOR)


def _official(system: CodeSystem, icd10: CodeSystem) -> Iterator[Name]:
    for code in system:
        if _needs_no_name(system, code):
            continue
        published = icd10.synonyms(code) if system.name == icd10.name else ()
        included = [(term, _INCLUSION_TERM) for term in system.synonyms(code) if term in published]
        trust = min((_KIND_WEIGHTS.get(k, 1.0) for k in kinds(system.name, code)), default=1.0)
        for title, weight in [(system.label(code), _TITLE), *included]:
            if not _NO_NAME.search(title):
                for text, sureness in wordings(title):
                    yield from _name(text, (code,), weight * trust * sureness)


def _needs_no_name(system: CodeSystem, code: str) -> bool:
    """Headings such as "Operations on nose", and codes that are reached from their parent."""
    if "-" in code or len(code) == _WITH_SEVENTH_CHARACTER:
        return True
    if system.name == "icd9cm":
        return system.kind(code) == "procedure" and bool(system.children(code))
    title, above = system.label(code), system.label(system.parent(code) or code)
    is_a_side = title.startswith(above) and _SIDE.search(title, len(above)) is not None
    return is_a_side or (code[0] in "VY" and len(code) > len("V43.5"))


def _borrowed(other: CodeSystem, icd10: CodeSystem, crosswalk: Crosswalk) -> Iterator[Name]:
    for name in _official(other, icd10):
        code = name.codes[0]
        if _SIDE.search(name.text) or "cause" in kinds(other.name, code):
            continue
        if other.kind(code) == "diagnosis" and (codes := crosswalk(code)):
            yield name._replace(codes=codes, weight=name.weight * _BORROWED)


def _best_of_each(system: CodeSystem, detail: Detail, names: list[Name]) -> Iterator[Name]:
    """Of names with the same words, the few most trusted, and of those the vaguest code first."""
    chronic = ChronicCodes(system.name)
    alike = defaultdict(list)
    for name in names:
        alike[name.stems, name.needs].append(name)

    def rank(name: Name) -> tuple[float, int, int]:
        code = name.codes[0] if name.codes else ""
        return -name.weight, len(code), -system.label(code).lower().count("unspecified")

    for group in alike.values():
        best: dict[tuple[str, ...], Name] = {}
        for name in sorted(group, key=rank):
            best.setdefault(tuple(detail.leaf(code)[0] for code in name.codes), name)
        for leaves, name in list(best.items())[:_MOST_CODES_PER_NAME]:
            lasts = any(system.kind(code) == "diagnosis" and code in chronic for code in leaves)
            yield name._replace(weight=round(name.weight, 3), chronic=lasts)
