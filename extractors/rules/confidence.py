"""How likely a rule is to be right: a logistic function of a few named features."""

import math
from collections.abc import Mapping
from typing import Any

from .assembly.draft import Draft
from .assembly.facts import SCOPES
from .reading import Reading

# Used until a model's settings hold weights that were fitted on held-out passages.
_UNFITTED_WEIGHTS = {
    "bias": 1.0,
    "agreement": 1.0,
    "rule_probability": 0.5,
    "unlinked": -0.8,
    "partial": -0.8,
    "unexplained": -1.0,
    "scope_alone": -0.5,
    "exclusion": -0.3,
}
_LONG_CLAUSE = 200
_MANY_WORDS = 8


def features(draft: Draft, reading: Reading) -> dict[str, float]:
    """Each lies between 0 and 1."""
    clause, prediction = draft.clause, reading.prediction
    rivals = [d for ds in reading.opinions.values() if draft not in ds for d in ds if not d.problem]
    subject = draft.get(draft.subject)
    return {
        "agreement": max((draft.agreement(rival) for rival in rivals), default=0.0),
        "rule_probability": prediction.rule_probability if prediction else 0.0,
        "inexpressible_probability": prediction.inexpressible_probability if prediction else 0.0,
        "weakest_mention": min(fact.score for fact in draft.facts),
        "by_patterns": float(draft in reading.opinions.get("rule", ())),
        "unlinked": float(any(not fact.linked for fact in draft.facts)),
        "unexplained": min(draft.unexplained / _MANY_WORDS, 1.0),
        "partial": float(draft.partial),
        "inherited_service": float(all(not clause.start <= f.start < clause.end for f in subject)),
        "scope_alone": float(not draft.is_anchored and bool(draft.get(*SCOPES))),
        "exclusion": float(draft.type == "mutual_exclusion"),
        "length": min((clause.end - clause.start) / _LONG_CLAUSE, 1.0),
    }


def confidence(features: Mapping[str, float], settings: Mapping[str, Any], method: str) -> float:
    """`settings["calibration"][method]` maps `bias` and feature names to their weights."""
    weights = settings.get("calibration", {}).get(method, _UNFITTED_WEIGHTS)
    logit = weights["bias"] + sum(weights.get(name, 0) * x for name, x in features.items())
    return round(1 / (1 + math.exp(-logit)), 3)
