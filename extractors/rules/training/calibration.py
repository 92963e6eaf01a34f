"""Fits the confidence of rules to how often such rules are right."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ....kg.rule import Rule
from ..assembly.draft import as_rule
from ..confidence import Calibration
from ..options import METHODS, ExtractionOptions
from ..reading import source
from .bench import Bench
from .gold import GoldPassage
from .scoring import by_passage, pair_rules

# A few hundred rules cannot support large weights.
_SHRINKAGE = 0.5
_BINS = 5


def verdicts(rules: Sequence[Rule], gold: Sequence[GoldPassage]) -> list[bool]:
    """For each rule, whether a reviewer could accept it unchanged."""
    found = by_passage(rules)
    exact = {
        id(rule): pair.f1 == 1
        for entry in gold
        for rule, pair in zip(
            found[entry.passage.id], pair_rules(found[entry.passage.id], entry.rules), strict=True
        )
    }
    return [exact[id(rule)] for rule in rules]


def fit_confidence(bench: Bench) -> Calibration:
    """Weights for each finder of each method, from all its drafts, chosen or not."""
    drafted: dict[str, list[tuple[Rule, dict[str, float]]]] = defaultdict(list)
    for passage, reader in zip(
        bench.passages, bench.extractor.readers(bench.passages), strict=True
    ):
        for options in map(ExtractionOptions, METHODS):
            opinions = reader.opinions(bench.predictions.get(passage.id), options, {})
            for finder, assembly in opinions.items():
                whole = (draft for draft in assembly.drafts if not draft.problem)
                drafted[source(options, finder)] += [
                    (as_rule(d, passage, ""), d.signs) for d in whole
                ]
    return {
        key: fit_weights([signs for _, signs in found], verdicts([r for r, _ in found], bench.gold))
        for key, found in drafted.items()
    }


def fit_weights(signs: list[dict[str, float]], is_right: list[bool]) -> dict[str, float]:
    """Those of a logistic regression, by the sign's name and `bias`."""
    names = sorted({name for row in signs for name in row})
    features = np.array([[1, *(row.get(name, 0) for name in names)] for row in signs])
    right = np.array(is_right, float)
    penalty = np.array([0, *[_SHRINKAGE] * len(names)])

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = features @ weights
        loss = (np.logaddexp(0, logits) - right * logits).sum() + penalty @ weights**2 / 2
        return loss, features.T @ (expit(logits) - right) + penalty * weights

    weights = minimize(loss_and_slope, np.zeros(len(names) + 1), jac=True).x
    return dict(zip(["bias", *names], weights.round(3).tolist(), strict=True))


def calibration_error(rules: Sequence[Rule], gold: Sequence[GoldPassage]) -> float:
    """The mean gap between confidence and the share of right rules, over bins of equal size."""
    ordered = sorted(rules, key=lambda rule: rule.confidence or 0)
    gaps = np.array([rule.confidence or 0 for rule in ordered]) - verdicts(ordered, gold)
    return float(sum(abs(part.sum()) for part in np.array_split(gaps, _BINS))) / max(len(rules), 1)
