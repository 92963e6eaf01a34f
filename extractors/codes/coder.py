"""What every backbone offers: scores for notes, evidence for a score, and its calibration."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol, Self

import numpy as np

from ...kg.progress import Progress, no_progress
from .code_system import CodeSystem
from .note import Note, Span

# The largest average budget for which a calibration keeps a threshold.
LARGEST_BUDGET = 100
# The floor lies where about one code in this many is right.
_CODES_PER_HIT_AT_FLOOR = 20


def no_evidence(row: int, column: int) -> Sequence[Span]:
    """For scores that come without evidence."""
    return ()


@dataclass(frozen=True, slots=True)
class Scores:
    """`matrix[row, column]` is the score of `codes[column]` for the note at `row` of the batch.

    Scores are float32, from 0 to 1, and 0 means that nothing speaks for the code. The columns
    may differ between batches, and may hold inner or unlisted codes if the training labels did.
    """

    codes: Sequence[str]
    matrix: np.ndarray
    # Called with a row and a column, for chosen cells only. The strongest span comes first.
    evidence: Callable[[int, int], Sequence[Span]] = no_evidence


@dataclass(frozen=True, slots=True)
class Calibration:
    """Thresholds found on labelled notes. A code passes when its score is at least as high."""

    # Gives the best micro F1.
    threshold: float
    # Under it no code is offered, unless a budget is stated.
    floor: float
    # The entry at `k - 1` let through k codes a note on average.
    average_k: tuple[float, ...]

    def threshold_for(self, k: float) -> float:
        """For Average-K on one note at a time. Past the last entry, that entry."""
        return float(np.interp(k, range(len(self.average_k) + 1), (1.0, *self.average_k)))

    @classmethod
    def fit(cls, scores: Scores, gold: Sequence[Collection[str]]) -> Self:
        """`gold` has the true codes of each row; those without a column count as missed."""
        column_of = {code: column for column, code in enumerate(scores.codes)}
        truth = np.zeros(scores.matrix.shape, dtype=bool)
        for row, codes in enumerate(gold):
            truth[row, [column_of[code] for code in codes if code in column_of]] = True
        values = scores.matrix.ravel()
        kept = min(LARGEST_BUDGET * len(gold), int(np.count_nonzero(values)))
        if not kept:
            return cls(1.0, 1.0, (1.0,) * LARGEST_BUDGET)
        best = np.argpartition(values, -kept)[-kept:]
        best = best[np.argsort(-values[best], kind="stable")]
        ranked, hits = values[best], np.cumsum(truth.ravel()[best])
        # A threshold cannot part equal scores, so only the last of them is a possible cut.
        cuts = np.flatnonzero(np.append(ranked[1:] < ranked[:-1], True))
        f1 = hits[cuts] / (cuts + 1 + sum(len(set(codes)) for codes in gold))
        worth = hits[cuts] - (cuts + 1) / _CODES_PER_HIT_AT_FLOOR
        threshold = float(ranked[cuts[f1.argmax()]])
        floor = min(threshold, float(ranked[cuts[worth.argmax()]]))
        ends = np.minimum(np.arange(1, LARGEST_BUDGET + 1) * len(gold), kept) - 1
        return cls(threshold, floor, tuple(ranked[ends].tolist()))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        """Raises KeyError, TypeError or ValueError for a record that `to_json` did not write."""
        values = [float(v) for v in (record["threshold"], record["floor"], *record["average_k"])]
        if not all(0 <= value <= 1 for value in values):
            raise ValueError("a threshold is not from 0 to 1")
        return cls(values[0], values[1], tuple(values[2:]))


class Coder(Protocol):
    """A backbone. A note's scores do not depend on the other notes of its batch."""

    @property
    def name(self) -> str:
        """Recorded with each coding."""
        ...

    @property
    def system(self) -> CodeSystem: ...

    @property
    def calibration(self) -> Calibration: ...

    def score(self, notes: Sequence[Note], progress: Progress = no_progress) -> Scores: ...

    def would_find(self, note: Note, code: str) -> bool:
        """Whether it can be expected to find the code, if the note documents it."""
        ...
