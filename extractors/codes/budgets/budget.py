"""What a user asks of a budget."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from ....kg.errors import InputError

DEFAULT_AVERAGE = 18


@dataclass(frozen=True, slots=True, kw_only=True)
class Budget:
    """At most one of `top_k`, `average_k` and `threshold`. With none, Average-K 18 over a floor."""

    top_k: int | None = None
    average_k: float | None = None
    # With `average_k`, these make it Hybrid.
    min_k: int | None = None
    max_k: int | None = None
    # "auto" is the threshold with the best micro F1 in the model's calibration.
    threshold: float | Literal["auto"] | None = None
    # Parents count against the budget, and can be chosen without any of their children.
    hierarchy: bool = False
    # Average-K by the calibrated threshold in a batch too, so that no note depends on another.
    per_note: bool = False

    def __post_init__(self) -> None:
        if len(self._stated) > 1:
            raise InputError("Choose one of --top-k, --average-k and --threshold.")
        if self.average_k is None and (self.min_k, self.max_k) != (None, None):
            raise InputError("--min-k and --max-k bound an average. Add --average-k.")
        if self.per_note and (self.hierarchy or (self._stated and self.average_k is None)):
            raise InputError("--per-note is for Average-K on leaves.")
        threshold = 0 if self.threshold in (None, "auto") else self.threshold
        if not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
            raise InputError(f'The threshold is "auto" or from 0 to 1, not {self.threshold}.')
        least, most = self.bounds
        check_bounds(self.average, least or 0, most)

    def __str__(self) -> str:
        parts = {
            "top-k": self.top_k,
            "average-k": self.average if self.has_floor else self.average_k,
            "min-k": self.min_k,
            "max-k": self.max_k,
        }
        words = [f"{name} {value:g}" for name, value in parts.items() if value is not None]
        words += [f"threshold {self.threshold}"] * (self.threshold is not None)
        flags = {"floor": self.has_floor, "hierarchy": self.hierarchy, "per-note": self.per_note}
        return ", ".join(words + [name for name, is_set in flags.items() if is_set])

    @property
    def has_floor(self) -> bool:
        return not self._stated

    @property
    def average(self) -> float:
        return next(k for k in (self.top_k, self.average_k, DEFAULT_AVERAGE) if k is not None)

    @property
    def bounds(self) -> tuple[int | None, int | None]:
        """The fewest and the most codes for one note."""
        return (self.min_k, self.max_k) if self.top_k is None else (self.top_k, self.top_k)

    @property
    def _stated(self) -> list[object]:
        return [v for v in (self.top_k, self.average_k, self.threshold) if v is not None]


def check_bounds(k: float, min_k: int, max_k: int | None) -> None:
    if not 0 <= k < math.inf:
        raise InputError(f"A budget is a number from 0 up, not {k}.")
    for bound in (min_k, max_k or 0):
        if not isinstance(bound, Integral) or bound < 0:
            raise InputError(f"A note gets a whole number of codes from 0 up, not {bound}.")
    if min_k > k:
        raise InputError(f"The minimum of {min_k} codes is above the average of {k:g}.")
    if max_k is not None and max_k < min_k:
        raise InputError(f"The maximum of {max_k} codes is below the minimum of {min_k}.")
