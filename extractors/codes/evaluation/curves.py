"""Recall against budget, as Moros et al. plot it."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from ..budgets.hierarchy import Hierarchy
from .ranking import Ranking, macro_recall, membership, micro_recall

LEAVES, HIERARCHY = "leaves", "hierarchy"
TOP, AVERAGE, THRESHOLD = "Top-K", "Average-K", "Threshold"
PARENTS_AFTER = ", parents added after"
# By name, the upper bound of Hybrid in tenths of the budget.
HYBRIDS = {f"Hybrid {tenths / 10}": tenths for tenths in (12, 15, 18)}
_LEAST_RANGE = 30


@dataclass(frozen=True, slots=True)
class Point:
    # LEAVES or HIERARCHY: what is counted, both as budget and as recall.
    level: str
    method: str
    # Codes a note. For the threshold, and where parents are added after, as many as result.
    budget: float
    micro_recall: float
    macro_recall: float


@dataclass(frozen=True, slots=True)
class Curves:
    points: list[Point]
    # By level, how many true codes a note has on average.
    true_codes: dict[str, float]

    def of(self, level: str, method: str) -> list[Point]:
        return [point for point in self.points if (point.level, point.method) == (level, method)]


def recall_curves(
    matrix: np.ndarray, truth: csr_array, at_threshold: csr_array, tree: Hierarchy
) -> Curves:
    closure = membership(tree.paths, len(tree.nodes))
    truths = {LEAVES: truth, HIERARCHY: truth @ closure}
    true_codes = {level: float(each.sum() / len(matrix)) for level, each in truths.items()}
    largest = {level: max(_LEAST_RANGE, ceil(2 * mean)) for level, mean in true_codes.items()}

    def point(level: str, method: str, chosen: csr_array, budget: float | None = None) -> Point:
        spent = float(chosen.sum() / len(matrix)) if budget is None else budget
        recalls = micro_recall(chosen, truths[level]), macro_recall(chosen, truths[level])
        return Point(level, method, spent, *recalls)

    points = [
        point(LEAVES, THRESHOLD, at_threshold),
        point(HIERARCHY, THRESHOLD, at_threshold @ closure),
    ]
    leaves = Ranking(matrix, largest[LEAVES], 2 * largest[LEAVES])
    for k in range(1, largest[LEAVES] + 1):
        for method, chosen in ((TOP, leaves.top(k)), (AVERAGE, leaves.average(k))):
            points.append(point(LEAVES, method, chosen, k))
            points.append(point(HIERARCHY, method + PARENTS_AFTER, chosen @ closure))
        for method, tenths in HYBRIDS.items():
            points.append(point(LEAVES, method, leaves.average(k, k * tenths // 10), k))
    nodes = Ranking(tree.scores(matrix), largest[HIERARCHY], largest[HIERARCHY])
    for k in range(1, largest[HIERARCHY] + 1):
        points += [point(HIERARCHY, TOP, nodes.top(k), k)]
        points += [point(HIERARCHY, AVERAGE, nodes.average(k), k)]
    return Curves(points, true_codes)
