"""Notes with their scores, from which any budget can choose codings."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from math import ceil

import numpy as np

from ...kg.coding import Assignment, Coding, text_digest
from ...kg.errors import InputError
from .budgets.budget import Budget
from .budgets.hierarchy import Hierarchy
from .budgets.selection import above_threshold, hybrid
from .code_system import CodeSystem
from .coder import Calibration, Scores
from .note import Note

# For scores without a calibration, which are taken to be probabilities.
_THRESHOLD, _FLOOR = 0.5, 0.05
_MOST_SPANS = 5


@dataclass(frozen=True)
class Scored:
    """Scoring is slow and choosing is quick, so one of these serves many budgets."""

    notes: Sequence[Note]
    scores: Scores
    system: CodeSystem
    model: str
    calibration: Calibration | None = None
    # Whether the columns are all the codes that the model knows, whatever the notes.
    has_fixed_codes: bool = False
    # As a `Coder`'s. An outside model is taken at its word.
    would_find: Callable[[Note, str], bool] = lambda note, code: True

    @property
    def threshold(self) -> float:
        return self.calibration.threshold if self.calibration else _THRESHOLD

    @property
    def floor(self) -> float:
        return self.calibration.floor if self.calibration else _FLOOR

    def hierarchy(self, codes: Sequence[str]) -> Hierarchy:
        siblings = None if self.has_fixed_codes else self.system.children
        return Hierarchy(codes, self.system.parent, siblings)

    def choose(self, budget: Budget | None = None) -> list[Coding]:
        """A coding for each note, with the best code first."""
        budget = budget or Budget()
        if budget.per_note and not self.calibration:
            raise InputError("--per-note needs a model's calibration, which a score file lacks.")
        scores = self._widened(budget)
        if budget.hierarchy:
            scores = _with_parents(scores, self.hierarchy(scores.codes))
        chosen = self._select(scores.matrix, budget)
        if fillers := np.count_nonzero(scores.matrix[chosen] == 0):
            warnings.warn(
                f"{fillers:,} codes with a score of 0 only fill the budget: nothing in the notes "
                "speaks for them. State no budget to leave them out.",
                stacklevel=2,
            )
        return [self._coding(row, scores, chosen[row], budget) for row in range(len(self.notes))]

    def _select(self, matrix: np.ndarray, budget: Budget) -> np.ndarray:
        least, most = budget.bounds
        if budget.threshold is not None:
            threshold = self.threshold if budget.threshold == "auto" else float(budget.threshold)
            return above_threshold(matrix, threshold) & (matrix > 0)
        if self.calibration and self._goes_by_calibration(budget):
            threshold = self.calibration.threshold_for(budget.average)
            chosen = above_threshold(matrix, threshold, min_k=least or 0, max_k=most)
        else:
            chosen = hybrid(matrix, budget.average, min_k=least or 0, max_k=most)
        return chosen & (matrix >= self.floor) if budget.has_floor else chosen

    def _goes_by_calibration(self, budget: Budget) -> bool:
        """Whether an average is met by a threshold, for want of a batch to share it in."""
        is_alone = budget.per_note or (len(self.notes) == 1 and not budget.hierarchy)
        return is_alone and self.calibration is not None and budget.top_k is None

    def _widened(self, budget: Budget) -> Scores:
        """A coder leaves out the codes that score 0 in every note. A budget may need some."""
        scores, width = self.scores, len(self.scores.codes)
        lacking = ceil(budget.average) - width
        if self.has_fixed_codes or budget.has_floor or budget.threshold is not None or lacking <= 0:
            return scores
        present = set(scores.codes)
        more = list(islice((code for code in self.system.leaves if code not in present), lacking))
        return Scores(
            [*scores.codes, *more],
            np.pad(scores.matrix, ((0, 0), (0, len(more)))),
            lambda row, column: scores.evidence(row, column) if column < width else (),
        )

    def _coding(self, row: int, scores: Scores, chosen: np.ndarray, budget: Budget) -> Coding:
        note, columns = self.notes[row], np.flatnonzero(chosen)
        columns = columns[np.argsort(-scores.matrix[row, columns], kind="stable")]
        codes = [self._assignment(row, column, scores) for column in columns.tolist()]
        above = {node for entry in codes for node in self._ancestors(entry.code)}
        least, most = budget.bounds
        if budget.threshold is None and not self._goes_by_calibration(budget):
            # No note may pass its share of the batch, so the gate holds the average too.
            most = len(codes)
        return Coding(
            note_id=note.id,
            system=self.system.name,
            codes=tuple(codes),
            ancestors=tuple(sorted(above - {entry.code for entry in codes})),
            model=self.model,
            budget=str(budget),
            min_codes=least and min(least, len(scores.codes)),
            max_codes=most,
            digest=text_digest(note.text) if note.text else None,
            text=note.text or None,
        )

    def _assignment(self, row: int, column: int, scores: Scores) -> Assignment:
        code, score = scores.codes[column], scores.matrix[row, column]
        spans = scores.evidence(row, column)[:_MOST_SPANS] if score else ()
        return Assignment(
            code,
            self.system.label(code),
            # The shortest decimal that is this float32.
            score=float(str(score)),
            evidence=tuple((int(start), int(end)) for start, end in spans),
            model=self.model,
        )

    @cached_property
    def _ancestors(self) -> Callable[[str], tuple[str, ...]]:
        return cache(self.system.ancestors)


def _with_parents(scores: Scores, tree: Hierarchy) -> Scores:
    """A parent has the evidence of the best code at or below it."""
    below: dict[int, list[int]] = defaultdict(list)
    for column, path in enumerate(tree.paths):
        for node in path:
            below[node].append(column)

    def evidence(row: int, node: int) -> Sequence[tuple[int, int]]:
        return scores.evidence(row, below[node][scores.matrix[row, below[node]].argmax()])

    return Scores(tree.nodes, tree.scores(scores.matrix), evidence)
