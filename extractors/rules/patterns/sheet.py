"""A sentence in which the words that have been read are struck out."""

import re
from collections.abc import Iterator

from ..mention import Mention
from ..segments import Segment
from ..wording import blank

READ = "\0"


class Sheet:
    """Positions are counted from the start of the segment."""

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.text = segment.text
        self.unread = segment.text
        self.marks: list[Mention] = []

    def find(self, wanted: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Matches in what is unread when the search begins."""
        return wanted.finditer(self.unread)

    def mark(self, label: str, start: int, end: int, *, strike: bool = True) -> None:
        self.marks.append(Mention(label, start, end))
        if strike:
            self.strike(start, end)

    def mark_all(self, label: str, wanted: re.Pattern[str]) -> None:
        """Marks each match, or its group `it` if the pattern has one."""
        for match in self.find(wanted):
            self.mark(label, *match.span("it" if match.groupdict().get("it") else 0))

    def unmark(self, start: int, end: int) -> None:
        self.marks = [mark for mark in self.marks if not start <= mark.start < end]
        self.unread = self.unread[:start] + self.text[start:end] + self.unread[end:]

    def strike(self, start: int, end: int) -> None:
        self.unread = blank(self.unread, [(start, end)], READ)

    def marked(self, *prefixes: str, start: int = 0, end: int | None = None) -> list[Mention]:
        end = len(self.text) if end is None else end
        found = (m for m in self.marks if m.label.startswith(prefixes) and start <= m.start < end)
        return sorted(found, key=lambda mark: mark.start)

    def mentions(self) -> list[Mention]:
        shift = self.segment.start
        return [Mention(mark.label, mark.start + shift, mark.end + shift) for mark in self.marks]
