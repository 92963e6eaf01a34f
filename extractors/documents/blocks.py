"""What every format is read into: paragraphs and tables, with the look that hints at structure."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .markers import find_marker

BULLET = "•"
# Indents are in points. Formats that declare nesting indent by this much for each level.
INDENT_STEP = 36.0
_INDENT_TOLERANCE = 4.0

_RESPELLINGS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **dict.fromkeys([*range(9), *range(14, 28), *map(ord, "\xad\u200b\u2060\ufeff")], ""),
    **dict.fromkeys(map(ord, "\u2010\u2011"), "-"),
    # The ticks of the Wingdings font.
    **dict.fromkeys(map(ord, "\uf0fc\uf0fe"), "✓"),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
}
_UNFINISHED = re.compile(r"\b(?:a|an|the|of|per|than|every)$")
_RESPELLED = re.compile(f"[{''.join(map(chr, _RESPELLINGS))}]")


@dataclass(slots=True)
class Paragraph:
    """A paragraph, list item or heading. A list item's text starts with its marker."""

    text: str
    page: int | None = None
    indent: float = 0.0
    # Where a list item's words start: later paragraphs of the same item line up with it.
    text_indent: float | None = None
    # How many characters at the start are bold.
    bold: int = 0
    # Relative to the body text.
    size: float = 1.0
    # Set where the format itself declares a heading; 1 is outermost.
    heading_level: int | None = None

    @property
    def all_bold(self) -> bool:
        return self.bold >= len(self.text.rstrip(" .:–—-*"))


@dataclass(slots=True)
class Cell:
    """A cell that spans several rows is the same object in each of them."""

    blocks: "list[Block]" = field(default_factory=list)
    span: int = 1


@dataclass(slots=True)
class Row:
    cells: list[Cell]
    page: int | None = None
    is_header: bool = False


@dataclass(slots=True)
class Table:
    rows: list[Row]
    # A panel or side box, in one cell: its headings end with it.
    is_box: bool = False

    def own_cells(self) -> Iterator[list[Cell]]:
        """Each row's cells, without those that reach down into it from a row above."""
        seen: set[int] = set()
        for row in self.rows:
            yield [cell for cell in row.cells if id(cell) not in seen]
            seen.update(map(id, row.cells))


@dataclass(slots=True)
class Picture(Table):
    """May show a table or list, and so uses up a lead-in although it has no rows."""

    rows: list[Row] = field(default_factory=list)
    page: int | None = None


Block = Paragraph | Table
# A stretch of text, and whether it is bold.
Run = tuple[str, bool]


def boxed(blocks: list[Block]) -> Table:
    return Table([Row([Cell(blocks)])], is_box=True)


def under_notes_heading(notes: Sequence[Block]) -> list[Block]:
    """Footnotes follow the document, out of the reach of its last heading."""
    return [Paragraph("Notes", heading_level=1), *notes] if notes else []


def could_hold_table(width: float, height: float) -> bool:
    """Whether a picture of this size, in points, is more than an icon or a signature."""
    return width >= 200 and height >= 45


def footnote_mark(raised: str, before: str) -> str:
    """Sets a raised number or letter apart, so that it cannot change an amount or a code."""
    mark = raised.strip()
    is_mark = mark[:1].isdigit() or (len(mark) == 1 and mark.isalpha() and before[-1:].isdigit())
    return f" [{mark}]" if is_mark else raised


def respell(text: str) -> str:
    """Spells out ligatures and drops invisible characters."""
    return _RESPELLED.sub(lambda found: _RESPELLINGS[ord(found[0])], text)


def clean(text: str) -> str:
    return " ".join(respell(text).split())


def paragraph_of(runs: Iterable[Run]) -> Paragraph:
    runs = list(runs)
    plain = (i for i, (text, bold) in enumerate(runs) if not bold and text.strip())
    opening = runs[: next(plain, len(runs))]
    return Paragraph(
        clean("".join(text for text, _ in runs)),
        bold=len(clean("".join(text for text, _ in opening))),
    )


def split_at_breaks(runs: list[Run]) -> list[list[Run]]:
    """A line break ends a paragraph unless it falls in the middle of a sentence."""
    lines: list[list[Run]] = [[]]
    for text, bold in runs:
        first, *others = text.split("\n")
        lines[-1].append((first, bold))
        lines += [[(other, bold)] for other in others]
    parts = [lines[0]]
    for line in lines[1:]:
        text = "".join(text for text, _ in line).strip()
        before = "".join(text for text, _ in parts[-1][-5:]).rstrip()
        if (
            (text[:1].islower() or _UNFINISHED.search(before[-6:]))
            and text
            and not find_marker(text)
        ):
            parts[-1] += [(" ", False), *line]
        else:
            parts.append(line)
    return parts


def add_marker(paragraph: Paragraph, marker: str) -> None:
    """Writes out a marker that the format only implies."""
    paragraph.text = f"{marker} {paragraph.text}"
    if paragraph.bold:
        paragraph.bold += len(marker) + 1


def compare_indents(first: float, second: float) -> int:
    """1 if the first is deeper, -1 if it is shallower, 0 if they line up."""
    return (first - second > _INDENT_TOLERANCE) - (second - first > _INDENT_TOLERANCE)
