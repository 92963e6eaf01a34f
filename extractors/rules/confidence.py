"""How likely a rule is to be right: a logistic function of a few named features."""

import math
from collections.abc import Mapping
from typing import Any

# Used until a model's settings hold weights that were fitted on held-out passages.
_UNFITTED_WEIGHTS = {"bias": 0.5, "agreement": 1.5, "rule_probability": 1.0, "unlinked": -1.0}


def confidence(features: Mapping[str, float], settings: Mapping[str, Any], method: str) -> float:
    """`settings["calibration"][method]` maps `bias` and feature names to their weights."""
    weights = settings.get("calibration", {}).get(method, _UNFITTED_WEIGHTS)
    logit = weights["bias"] + sum(weights.get(name, 0) * x for name, x in features.items())
    return round(1 / (1 + math.exp(-logit)), 3)
