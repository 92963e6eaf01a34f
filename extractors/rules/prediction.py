"""What the model says of a passage, and the statements that follow from it."""

from dataclasses import dataclass, field, replace

import numpy as np

from .mention import Mention

_BELONGS = 0.5
# A mention that the model is sure of belongs to some rule, even if to none by much.
_LEAST_TIE = 0.15


@dataclass(frozen=True, slots=True)
class Statement:
    """The mentions of one rule, each with the chance that it belongs there."""

    mentions: list[Mention]
    # The chance that no mention is wrongly in it or left out.
    certainty: float
    # The mentions that were left out, likeliest first.
    rivals: list[Mention]


@dataclass(frozen=True, slots=True)
class Prediction:
    rule_probability: float
    mentions: list[Mention] = field(default_factory=list)
    # For each mention, the chance that it is in one rule alone.
    sole: np.ndarray = field(default_factory=lambda: np.zeros(0))
    # At [i, j], the chance that mention j is in the rule of mention i.
    together: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))

    def statements(self, threshold: float) -> list[Statement]:
        """Each rule is read from the mentions that it shares with no other, and they vote."""
        scores = np.array([mention.score for mention in self.mentions])
        sure = scores >= threshold
        weights = scores * self.sole
        mutual = (self.together + self.together.T) / 2
        is_open = sure.copy()
        rows = []
        for seed in np.argsort(-weights, kind="stable").tolist():
            if not is_open[seed] or (rows and self.sole[seed] < _BELONGS):
                continue
            voters = is_open & (mutual[seed] >= _BELONGS) & (self.sole >= _BELONGS)
            voters[seed] = True
            row = np.average(self.together[voters], axis=0, weights=weights[voters] + 1e-6)
            rows.append(np.where(voters, np.maximum(row, _BELONGS), row))
            is_open &= rows[-1] < _BELONGS
        if not rows:
            return []
        ties = np.array(rows)
        members = (ties >= _BELONGS) | (is_open & (ties == ties.max(axis=0)) & (ties >= _LEAST_TIE))
        return [self._statement(*rule) for rule in zip(ties, members, strict=True)]

    def _statement(self, ties: np.ndarray, members: np.ndarray) -> Statement:
        scored = [replace(m, score=t) for m, t in zip(self.mentions, ties.tolist(), strict=True)]
        return Statement(
            [mention for mention, belongs in zip(scored, members, strict=True) if belongs],
            float(np.where(members, ties, 1 - ties).prod()),
            [scored[index] for index in np.argsort(-ties) if not members[index]],
        )
