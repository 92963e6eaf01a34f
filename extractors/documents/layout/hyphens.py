"""Joins lines, and decides from the document's own words whether a line-end hyphen stays."""

import re
from collections.abc import Iterable

_LETTERS = re.compile(r"[^\W\d_]+")
_PUNCTUATION = ".,;:()[]\"“”'’?!*"
_KEEPS_HYPHEN = {"non", "self", "well", "out", "full", "half", "two", "three", "four", "five"}


class Unwrapper:
    def __init__(self, words: Iterable[str]) -> None:
        whole = set()
        is_tail = False
        for word in words:
            if not is_tail:
                whole.add(word)
            is_tail = word.endswith("-")
        self._known = {word.strip(_PUNCTUATION).lower() for word in whole}

    def join(self, lines: list[str]) -> str:
        parts = lines[:1]
        for line in lines[1:]:
            before = parts[-1]
            if not before.endswith(("-", "–", "—", "/")) or before[-2:-1] in ("", " "):
                parts.append(" ")
            elif line.startswith(("and ", "or ")) and before.endswith("-"):
                parts.append(" ")  # "pre- and postoperative"
            elif before.endswith("-") and self._is_break(before, line):
                parts[-1] = before[:-1]
            parts.append(line)
        return "".join(parts)

    def _is_break(self, before: str, line: str) -> bool:
        """Whether the hyphen is there only because the line ended."""
        head = before[:-1].rpartition(" ")[2].strip(_PUNCTUATION)
        found = _LETTERS.match(line)
        if not found or not head.isalpha() or found[0][0].isupper() != head[1:].isupper():
            return False
        head, tail = head.lower(), found[0].lower()
        if f"{head}-{tail}" in self._known or line[found.end() :].startswith("-"):
            return False
        if head + tail in self._known:
            return True
        return (
            len(head) > 1
            and head not in _KEEPS_HYPHEN
            and not (tail in self._known and (head in self._known or len(tail) > 3))
        )
