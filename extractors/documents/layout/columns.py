"""Puts the text of a page with several columns in reading order."""

from collections import Counter
from itertools import groupby, pairwise
from operator import itemgetter

from .. import wording
from ..markers import find_marker, is_marker
from .grid import Grid
from .page import Frame, Line, lines_of, wrap_edge

Item = Line | Grid
# Some items, and their two columns if they have any.
_Run = tuple[list[Item], list[tuple[list[Item], Frame]]]
_MIN_LINES = 4
_MAX_COLUMNS = 4


def in_reading_order(
    items: list[Item], frame: Frame, known: set[float], depth: int = 0
) -> list[list[Item]]:
    """Runs of items, each one column wide, from items sorted from the top down.

    `known` collects the gutters found, by which a last column of a line or two is recognised.
    """
    gutters = _gutters(items, frame, known) if depth < _MAX_COLUMNS - 1 else []
    cuts = {gutter: _cut(items, gutter, frame, gutter in known) for gutter in gutters}
    # The wide spaces of justified text line up for a few lines by chance.
    gutter = max(cuts, key=lambda gutter: _in_columns(cuts[gutter]), default=None)
    if gutter is None or not _in_columns(cuts[gutter]):
        return [items]
    known.add(gutter)
    ordered: list[list[Item]] = [[]]
    for run, columns in cuts[gutter]:
        for column, own in columns:
            ordered += in_reading_order(column, own, known, depth + 1)
        if columns:
            ordered.append([])
        else:
            ordered[-1] += run
    return [run for run in ordered if run]


def _cut(items: list[Item], gutter: float, frame: Frame, is_known: bool) -> list[_Run]:
    return [(run, _split(run, gutter, frame, is_known)) for run in _runs(items, gutter)]


def _in_columns(runs: list[_Run]) -> int:
    return sum(len(run) for run, columns in runs if columns)


def _gutters(items: list[Item], frame: Frame, known: set[float]) -> list[float]:
    """Just left of where many lines start, away from the margins."""
    lines = [item for item in items if isinstance(item, Line)]
    width = max((line.right for line in lines), default=0) - frame.left
    starts = Counter(round(piece[0].left) - 2 for line in lines for piece in line.pieces)
    # Two items of a list say as much as four lines of prose.
    later = (piece[0] for line in lines for piece in line.pieces[1:])
    starts.update(round(word.left) - 2 for word in later if is_marker(word.text))
    inner = {x: n for x, n in starts.items() if 0.25 * width < x - frame.left < 0.75 * width}
    common = [x for x in inner if sum(inner.get(x + i, 0) for i in range(40)) >= _MIN_LINES]
    return sorted({*common, *known.intersection(inner)})[:8]


def _runs(items: list[Item], gutter: float) -> list[list[Item]]:
    """Cuts where text starts or stops crossing the gutter. A title goes with what it heads."""
    is_wide = [_crosses(item, gutter) for item in items]
    wide_below = None
    for index, item in reversed(list(enumerate(items))):
        if is_wide[index] or item.right >= gutter:
            wide_below = index if is_wide[index] else None
        elif wide_below and isinstance(item, Line) and item.all_bold and _is_alone(items, index):
            is_wide[index:wide_below] = [True] * (wide_below - index)
            wide_below = index
    runs = groupby(zip(items, is_wide, strict=True), itemgetter(1))
    return [[item for item, _ in run] for _, run in runs]


def _is_alone(items: list[Item], index: int) -> bool:
    """Whether it is no part of a paragraph that wraps."""
    below = items[index + 1]
    return not (isinstance(below, Line) and below.is_run_on)


def _crosses(item: Item, gutter: float) -> bool:
    if isinstance(item, Grid):
        return item.left < gutter - 8 and gutter < item.right
    return any(piece[0].left < gutter < piece[-1].right for piece in item.pieces)


def _split(
    run: list[Item], gutter: float, frame: Frame, is_known: bool
) -> list[tuple[list[Item], Frame]]:
    """The two columns of a run, if it is text in columns rather than a table."""
    if len(run) < _MIN_LINES or any(_crosses(item, gutter) for item in run):
        return []
    words = [word for item in run if isinstance(item, Line) for word in item.words]
    left_frame, right_frame = Frame(frame.left, gutter, frame.page), Frame(0, 0, frame.page)
    left = lines_of([word for word in words if word.left < gutter], left_frame)
    right = lines_of([word for word in words if word.left >= gutter], right_frame)
    if len(left) < 3 or len(right) < (1 if is_known else 3) or not _are_columns(left, right):
        return []
    left_frame.right = wrap_edge(left) or gutter
    right_frame.left = _margin(right, left)
    right_frame.right = wrap_edge(right) or right_frame.left + gutter - frame.left
    grids = [item for item in run if isinstance(item, Grid)]
    sides = (
        ([*left, *(grid for grid in grids if grid.right <= gutter)], left_frame),
        ([*right, *(grid for grid in grids if grid.right > gutter)], right_frame),
    )
    return [(sorted(side, key=lambda item: item.baseline), own) for side, own in sides]


def _margin(right: list[Line], left: list[Line]) -> float:
    """A column that is narrower than its neighbour by one of its indents is all indented."""
    start, frame = min(line.left for line in right), left[0].frame
    shortfall = frame.right - frame.left - ((wrap_edge(right) or float("inf")) - start)
    indents = {0.0, *(line.left - frame.left for line in left)}
    if all(find_marker(line.text) for line in right if line.left < start + 2):
        shortfall = max(shortfall, min(line.left for line in left[-8:]) - frame.left)
    return start - min(indents, key=lambda indent: abs(indent - max(shortfall, 0)))


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    if sum(len(line.pieces) > 1 for line in left) > 0.5 * len(left):
        return False
    if all(sum(bool(find_marker(x.text)) for x in side) > len(side) / 2 for side in (left, right)):
        return True
    if len(right) < 3:
        return right[0].baseline < left[0].baseline + 2 and wrap_edge(left) is not None
    if any(sum(len(line.words) for line in side) < 3.5 * len(side) for side in (left, right)):
        return False
    # Columns of text are equally wide. There may be two of them on the right.
    left_width = min(line.left for line in right) - min(line.left for line in left)
    right_width = max(line.right for line in right) - min(line.left for line in right)
    if right_width < 0.65 * left_width:
        return False
    # A table's first column holds names, or has a title. A column of text holds sentences.
    ends = [above for above, line in pairwise(left) if _may_start(above, line)]
    ends = [line for line in ends if line is not left[0] or line.baseline > right[0].baseline - 2]
    has_titles = left[0].all_bold and right[0].all_bold
    if ends and not has_titles and all(wording.ends_sentence(line.text) for line in ends):
        return True
    # In a table, text starts anew on both sides at once.
    starts = [_starts(left), _starts(right)]
    level = {round(y) + step for y in starts[1] for step in (-1, 0, 1)}
    together = sum(round(y) in level for y in starts[0])
    fewest = min(map(len, starts))
    return together < 2 or together < 0.7 * fewest or together < 0.3 * max(map(len, starts))


def _starts(lines: list[Line]) -> list[float]:
    """The heights at which a paragraph may start."""
    later = [line.baseline for above, line in pairwise(lines) if _may_start(above, line)]
    return [lines[0].baseline, *later]


def _may_start(above: Line, line: Line) -> bool:
    return not line.is_run_on and not wording.is_open_ended(above.text)
