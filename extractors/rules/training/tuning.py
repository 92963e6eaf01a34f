"""Searches the pipeline's options for the best scores on gold passages."""

from collections.abc import Sequence
from dataclasses import replace

import optuna

from ....kg.progress import Progress, no_progress
from ..options import METHODS, ExtractionOptions, Method
from .bench import Bench
from .gold import GoldPassage

_SWITCHES = ("classifier", "unknown_values", "consolidate")
_RANGES = {
    "rule_threshold": (0.0, 0.9),
    "mention_threshold": (0.2, 0.9),
    "min_confidence": (0.0, 0.7),
    "min_model_confidence": (0.0, 0.7),
}
# These options hold back false rules, so gold with no rule-free passage cannot judge them.
_FILTERS = ("classifier", "rule_threshold")


def can_judge_the_classifier(gold: Sequence[GoldPassage]) -> bool:
    return not all(entry.rules for entry in gold)


def tune_options(
    bench: Bench,
    start: ExtractionOptions,
    *,
    trials: int,
    methods: Sequence[Method] = METHODS,
    seed: int = 0,
    progress: Progress = no_progress,
) -> ExtractionOptions:
    """The options with the best mean F1. `start` is tried first, and wins ties."""
    fixed = () if can_judge_the_classifier(bench.gold) else _FILTERS
    space: dict[str, optuna.distributions.BaseDistribution] = {
        "method": optuna.distributions.CategoricalDistribution(methods),
        **{name: optuna.distributions.CategoricalDistribution([True, False]) for name in _SWITCHES},
        **{name: optuna.distributions.FloatDistribution(*ends) for name, ends in _RANGES.items()},
    }
    space = {name: values for name, values in space.items() if name not in fixed}
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    usual = ExtractionOptions(method=start.method)
    study.enqueue_trial({name: getattr(usual, name) for name in space})
    best, best_score = start, bench.score(start).mean_f1
    for done in range(1, trials + 1):
        trial = study.ask(space)
        chosen = {n: round(v, 2) if n in _RANGES else v for n, v in trial.params.items()}
        options = replace(start, **chosen)
        score = bench.score(options).mean_f1
        study.tell(trial, score)
        if score > best_score:
            best, best_score = options, score
        progress("Trying options", done, trials)
    return best
