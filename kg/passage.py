"""A piece of a policy document with the context that gives it its meaning."""

import hashlib
import re
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile

CELL_SEPARATOR = " | "
FOOTNOTE_MARK = r"\*{1,4}|[†‡]{1,2}|[¹²³⁴⁵⁶⁷⁸⁹]|\[(?:\^?\d{1,2}|[a-z])\]"


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, list item or table row. Only its text may hold a line break."""

    id: str
    text: str
    document: str = ""
    page: int | None = None
    # Offsets in the text of the whole document, as its reader produced it.
    start: int = 0
    end: int = 0
    headings: tuple[str, ...] = ()
    lead_ins: tuple[str, ...] = ()
    # For a table row: `text` holds one cell for each column, joined by CELL_SEPARATOR.
    columns: tuple[str, ...] = ()
    # Words elsewhere that may change what it says: its footnotes first, then exceptions to it.
    notes: tuple[str, ...] = ()

    @property
    def context(self) -> str:
        """Headings, lead-ins and the header row, each on a line of its own."""
        header = [CELL_SEPARATOR.join(self.columns)] if self.columns else []
        return "".join(f"{line}\n" for line in (*self.headings, *self.lead_ins, *header))

    @property
    def full_text(self) -> str:
        """What extractors read, and what the offsets of a span refer to."""
        return self.context + "\n".join((self.text, *self.notes))

    @property
    def source(self) -> str:
        """What it is read together with: its document. A ready-made passage stands alone."""
        is_ready_made = self.document.endswith(".jsonl") or self.start == self.end
        return self.id if is_ready_made else self.document

    @property
    def footnotes(self) -> tuple[str, ...]:
        return tuple(takewhile(re.compile(FOOTNOTE_MARK).match, self.notes))

    @property
    def note_places(self) -> list[tuple[int, int]]:
        """Where each note starts and ends in `full_text`."""
        lines = (self.context + self.text, *self.notes)
        starts = accumulate(len(line) + 1 for line in lines)
        return [(start, after - 1) for start, after in pairwise(starts)]

    @property
    def fingerprint(self) -> str:
        """The same while the words stay the same, wherever they move in the document."""
        identity = "\0".join((self.document, self.id, self.full_text))
        return hashlib.sha256(identity.encode()).hexdigest()[:20]

    def is_same(self, other: "Passage") -> bool:
        """Whether the fingerprints are equal, without computing them."""
        is_named_alike = self.id == other.id and self.document == other.document
        return is_named_alike and self.full_text == other.full_text

    @property
    def place(self) -> str:
        """Where a person finds the passage."""
        page = f"page {self.page}" if self.page else ""
        return ", ".join(filter(None, (self.document, page, " > ".join(self.headings))))
