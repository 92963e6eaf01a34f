"""From an inner code to a billable one, adding no detail that the note does not state."""

from collections.abc import Set
from functools import cache
from typing import NamedTuple

from ..code_system import CodeSystem
from .titles import is_residual, stated_stems

# The certainty left after a step where the classification offers no unspecified code.
_GUESS = 0.6
_DEFAULT_POINTS = 2
# What the coding guidelines assume of a note that is silent.
_ASSUMED = frozenset({"accidental", "displaced", "female"})
# Chemosis on the right is of the right eye.
_PAIRED_ORGANS = frozenset({"eye", "ear"})


class _Choice(NamedTuple):
    code: str
    # The words that it adds to its parent's title.
    added: frozenset[str]
    vagueness: float


class Detail:
    def __init__(self, system: CodeSystem) -> None:
        self._system = system
        self._choices = cache(self._ranked_children)

    def leaf(self, code: str, stated: Set[str] = frozenset()) -> tuple[str, float]:
        """The leaf, and how sure the way down to it was."""
        certainty = 1.0
        while self._system.children(code):
            choices = self._choices(code)
            said = [choice for choice in choices if choice.added and choice.added <= stated]
            choice = max(said, key=lambda choice: len(choice.added), default=choices[0])
            if not said and len(choices) > 1 and choice.vagueness < _DEFAULT_POINTS:
                certainty *= _GUESS
            code = choice.code
        return code, certainty

    def _ranked_children(self, parent: str) -> list[_Choice]:
        """The vaguest first."""
        above = self._system.label(parent)
        choices = [self._choice(code, above) for code in self._system.children(parent)]
        return sorted(choices, key=lambda choice: -choice.vagueness)

    def _choice(self, code: str, above: str) -> _Choice:
        title = self._system.label(code)
        if title.startswith(f"{above},"):
            title, above = title[len(above) :], ""
        added = stated_stems(title) - stated_stems(above) - _PAIRED_ORGANS
        signs = [
            (5, "initial encounter" in title and code.endswith("A")),
            (3, added <= _ASSUMED),
            (2, title.lower().count("unspecified") > above.lower().count("unspecified")),
            (2, "not otherwise specified" in title),
            (2, any(name.endswith(" NOS") for name in self._system.synonyms(code))),
            (1, "without" in title or "uncomplicated" in title),
            (0.5, code.endswith("9")),
            (-2.5, is_residual(title) and not is_residual(above)),
        ]
        return _Choice(code, added, sum(points for points, holds in signs if holds))
