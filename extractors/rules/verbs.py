"""The finite verbs of policy text, which tell a sentence from a title or a list item."""

from .wording import any_of, pattern

_FINITE_VERB = any_of(
    "is are was were will shall may must can cannot should would does do has have requires require "
    "needs covers pays reimburses allows includes include excludes applies apply means describes "
    "describe provides"
)
_AFTER_PRONOUN = r"(?:(?<=\bwe )|(?<=\bwe also )|(?<=\byou ))(?!and|or|for|to|in)[a-z]+"
_NEED = r"(?<!the\s)(?<!al\s)need(?=\s(?:prior|pre\w*|approval|authorization|an?|no|our)\b)"
VERB = rf"\b(?:{_FINITE_VERB}|{_NEED}|\w+n't|{_AFTER_PRONOUN})\b"
_VERB = pattern(VERB)
_SUBORDINATE = pattern(r"\b(?:that|which|who|when|if|unless|except|where)\b")


def has_verb(text: str) -> bool:
    return _VERB.search(text) is not None


def main_clause(text: str) -> str:
    return _SUBORDINATE.split(text)[0]
