"""Carries a code into the other system through the GEMs."""

from collections import defaultdict

from ....ontology.gems import Gem, gems
from ..code_system import CodeSystem
from .detail import Detail
from .titles import is_residual, stated_stems


class Crosswalk:
    def __init__(self, source: CodeSystem, target: CodeSystem) -> None:
        self._source, self._target, self._detail = source, target, Detail(source)
        self._rows: dict[str, list[Gem]] = defaultdict(list)
        for gem in gems(source.name):
            if gem.target in target:
                self._rows[gem.source].append(gem)

    def __call__(self, code: str) -> tuple[str, ...]:
        """The target with the nearest title, or the parts of a combination, or nothing."""
        leaf, _ = self._detail.leaf(code)
        # A code that is newer than the GEMs has the rows of the code that it was cut from.
        known = next((c for c in (leaf, *self._source.ancestors(leaf)) if c in self._rows), None)
        if known is None:
            return ()
        rows = self._rows[known]
        if len(rows) > 1:
            said = stated_stems(self._source.label(known))
            rows = sorted(rows, key=lambda gem: self._distance(gem, said))
        if not rows[0].combination:
            return (rows[0].target,)
        parts = {
            gem.choice_list: gem.target for gem in rows[::-1] if gem.scenario == rows[0].scenario
        }
        return tuple(parts[number] for number in sorted(parts))

    def _distance(self, gem: Gem, said: frozenset[str]) -> tuple[int, int, bool]:
        title = self._target.label(gem.target)
        return gem.scenario, len(said ^ stated_stems(title)), is_residual(title)
