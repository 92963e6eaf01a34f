"""Finds running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from .page import Line, Page
from .rules import Lattice

_MARGIN = 0.19
_MAX_LINES = 7
# Left and right pages may differ, so a header can skip a page.
_NEARBY = (-2, -1, 1, 2)
_NUMBER = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(
    r"(?:page:? ?)\d+(?: ?(?:of|/) ?\d+)?|[-–—] ?\d+ ?[-–—]|\d+ of \d+|\d{1,4}|[ivx]{1,5}"
    r"|[a-z\d]{1,6}-\d{1,3}",
    re.IGNORECASE,
)


Edge = list[tuple[Line, float]]


def without_furniture(
    pages: list[Page], lines: list[list[Line]], lattices: list[list[Lattice]]
) -> list[list[Line]]:
    edges = [
        (index, edge)
        for index, (page, own) in enumerate(zip(pages, lines, strict=True))
        for edge in _edges(own, page.height)
    ]
    running = _running_lines(edges, len(pages))
    dropped: set[Line] = set()
    for index, edge in edges:
        own, tables, height = lines[index], lattices[index], pages[index].height
        is_boxed = any(table.ys[-1] < _MARGIN * height for table in tables)
        heads = [line for line, _ in edge if not is_boxed and _heads_columns(line, own)]
        found = []
        for line, _ in edge:
            is_head = any(abs(line.baseline - head.baseline) < 1.5 * line.size for head in heads)
            if is_head or _is_in_table(line, tables, height):
                break
            if line in running or (_PAGE_NUMBER.fullmatch(line.text) and _stands_apart(line, own)):
                found.append(line)
        inwards = own if edge and edge[0][1] > 0 else own[::-1]
        while found and _runs_into_body(inwards[inwards.index(found[-1]) :][:3]):
            found.pop()
        dropped.update(found)
    return [[line for line in own if line not in dropped] for own in lines]


def _running_lines(edges: list[tuple[int, Edge]], page_count: int) -> set[Line]:
    placed = [(index, line, offset) for index, edge in edges for line, offset in edge]
    seen: defaultdict[Hashable, list[float]] = defaultdict(list)
    for index, line, offset in placed:
        for key in _keys(line, index):
            seen[key, index].append(offset)
    repeated = {
        line
        for index, line, offset in placed
        for key in _keys(line, index)
        for step in _NEARBY
        if any(abs(offset - other) < 4 for other in seen.get((key, index + step), ()))
    }
    # Body text repeats by chance too, but at a height where most other lines do not.
    votes: Counter[int] = Counter()
    for _, line, offset in placed:
        votes[round(offset / 3)] += 2 if line in repeated else -1
    # A cover may set the running footer at another height.
    texts = Counter(line.text for line in repeated)
    return {
        line
        for _, line, offset in placed
        if (line in repeated and votes[round(offset / 3)] > 0)
        or (offset < 0 and texts[line.text] > max(5, page_count / 20))
    }


def _runs_into_body(inwards: list[Line]) -> bool:
    """Whether the first of three lines is set and spaced just like the other two."""
    if len(inwards) < 3:
        return False
    line, second, third = inwards
    gap = abs(second.baseline - line.baseline)
    is_alike = abs(line.size - second.size) < 0.3 and line.all_bold == second.all_bold
    return is_alike and gap < min(2.1 * line.size, abs(third.baseline - second.baseline) + 1)


def _edges(lines: list[Line], height: float) -> Iterator[Edge]:
    """The lines in each margin from the outside in, with their distance from the paper's edge."""
    top, bottom = lines[:_MAX_LINES], lines[: -_MAX_LINES - 1 : -1]
    yield [(line, line.baseline) for line in top if line.baseline < _MARGIN * height]
    yield [
        (line, line.baseline - height) for line in bottom if line.baseline > (1 - _MARGIN) * height
    ]


def _keys(line: Line, index: int) -> Iterator[Hashable]:
    """What stays the same from page to page: the words, or all but a number that counts pages."""
    yield tuple(sorted(line.text.split()))
    shape = tuple(sorted(_NUMBER.sub("#", line.text).split()))
    for number in _NUMBER.findall(line.text)[-6:]:
        yield shape, int(number) - index
    if page := re.search(r"(?i)\bpage (\d{1,5})\b(?! ?[.,)])", line.text):
        yield int(page[1]) - index


def _is_in_table(line: Line, lattices: list[Lattice], height: float) -> bool:
    """A table that lies wholly in the margin may be a boxed running header."""
    for lattice in lattices:
        top, bottom = lattice.ys[0], lattice.ys[-1]
        if top < line.baseline < bottom:
            is_in_body = bottom > _MARGIN * height and top < (1 - _MARGIN) * height
            return is_in_body or (len(lattice.ys) == 2 and not re.search(r"\d", line.text))
    return False


def _heads_columns(line: Line, lines: list[Line]) -> bool:
    """Whether it is the header row of a table without rules, repeated on each page."""
    if len(line.pieces) < 2 or line not in lines[:_MAX_LINES]:
        return False
    if line.words[-1].text.isdigit() or line.words[0].text.isdigit():
        return False
    start = lines.index(line) + 1
    return any(
        below.baseline - line.baseline < 7 * line.size and _shares_columns(line, below)
        for below in lines[start : start + 5]
        if not (line.all_bold and below.all_bold)
    )


def _shares_columns(line: Line, below: Line) -> bool:
    """Two pieces must line up exactly. Of more, it is enough that most stand over text."""
    pairs = [(top, piece) for top in line.pieces for piece in below.pieces]
    if len(line.pieces) == 2:
        return sum(abs(top[0].left - piece[0].left) < 1 for top, piece in pairs) == 2
    over = sum(a[0].left < b[-1].right and b[0].left < a[-1].right for a, b in pairs)
    return min(over, len(below.pieces)) >= 3


def _stands_apart(line: Line, lines: list[Line]) -> bool:
    distances = [abs(other.baseline - line.baseline) for other in lines if other is not line]
    return min(distances, default=line.size * 2) > 1.7 * line.size
