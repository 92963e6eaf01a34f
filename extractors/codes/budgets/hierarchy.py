"""Scores for parents, so that a budget can be spent on the hierarchy."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ....kg.errors import InputError
from .selection import as_matrix


class Hierarchy:
    """The tree above some codes, in which an only child and its parent are one node.

    Such a node has the child's name. A parent scores no lower than its children and has an
    earlier column, so whatever a budget chooses from `scores` is closed under parents.

    >>> tree = Hierarchy(["a1", "a2", "b1"], {"a1": "a", "a2": "a", "b1": "b"}.get)
    >>> dict(zip(tree.nodes, tree.scores([[0.5, 0.5, 0.25]])[0].tolist()))
    {'a': 0.75, 'b1': 0.25, 'a1': 0.5, 'a2': 0.5}
    """

    def __init__(
        self,
        codes: Sequence[str],
        parent: Callable[[str], str | None],
        children: Callable[[str], Collection[str]] | None = None,
    ) -> None:
        """`children` names the siblings that are not among `codes`, if they are to count."""
        paths = [_path_from_root(code, parent) for code in codes]
        links = {(path[n - 1], path[n]) for path in paths for n in range(1, len(path))}
        if children:
            links |= {(above, child) for above in dict(links) for child in children(above)}
        branches, scored = Counter(above for above, _ in links), set(codes)
        paths = [[node for node in path if branches[node] > 1 or node in scored] for path in paths]
        depths = {node: depth for path in paths for depth, node in enumerate(path)}
        self.nodes = sorted(depths, key=lambda node: (depths[node], node))
        number = {node: index for index, node in enumerate(self.nodes)}
        # For each code, the numbers of its nodes from the root down to its own.
        self.paths = [[number[node] for node in path] for path in paths]
        self._parents = {path[n]: path[n - 1] for path in self.paths for n in range(1, len(path))}

    def scores(self, scores: ArrayLike) -> np.ndarray:
        """A column for each node: the chance of any code at or below it, taken as independent."""
        matrix = as_matrix(scores)
        if matrix.shape[1] != len(self.paths):
            raise InputError(f"There are {len(self.paths)} codes but {matrix.shape[1]} columns.")
        if matrix.min(initial=0) < 0 or matrix.max(initial=0) > 1:
            raise InputError("Parents' scores can be derived only from scores from 0 to 1.")
        by_node = np.zeros((len(self.nodes), len(matrix)), matrix.dtype)
        by_node[[path[-1] for path in self.paths]] = matrix.T
        for child, parent in sorted(self._parents.items(), reverse=True):
            pair = by_node[child], by_node[parent]
            high, low = np.maximum(*pair), np.minimum(*pair)
            # In this form, rounding cannot put the result under either of the two.
            by_node[parent] = high + low * (1 - high)
        return np.ascontiguousarray(by_node.T)


def _path_from_root(code: str, parent: Callable[[str], str | None]) -> list[str]:
    path = [code]
    while (above := parent(path[0])) is not None:
        if above in path:
            raise InputError(f'"{above}" is its own ancestor.')
        path.insert(0, above)
    return path
