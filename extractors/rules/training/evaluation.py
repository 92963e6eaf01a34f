"""Cross-validation by passage, with the comparisons of Picco et al."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ....kg.passage import Passage
from ....kg.progress import Progress, no_progress
from ....kg.terminology import Terminology
from ..neural.model import RuleModel
from ..options import ExtractionOptions, Method
from ..pipeline import Predictions
from ..prediction import Prediction
from .bench import Bench
from .calibration import calibration_error
from .examples import Example
from .gold import GoldPassage, folds, text_outside
from .recipe import Recipe
from .scoring import RuleScores, Score, score_spans
from .trainer import train
from .tuning import tune_options

UNTRAINED = "No further training"
_METHOD_NAMES: dict[Method, str] = {"learn": "Learn", "rule": "Rule", "both": "Learn+Rule"}
# The method, +C and +Uv.
_CONFIGURATIONS: list[tuple[Method, bool, bool]] = [
    ("learn", False, False), ("learn", False, True), ("learn", True, False), ("learn", True, True),
    ("rule", False, False), ("rule", True, False), ("rule", True, True), ("both", True, True),
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Evaluation:
    # By training method: the spans, and the rules that the model alone gives.
    spans: dict[str, Score]
    learned_rules: dict[str, RuleScores]
    # The training method whose predictions the remaining fields are for.
    training_method: str
    configurations: dict[str, RuleScores]
    # Each method at its best options. They are chosen on the passages that score them.
    tuned: dict[str, RuleScores]
    calibration_error: float


def cross_validate(
    gold: Sequence[GoldPassage],
    terminology: Terminology,
    recipes: Sequence[Recipe],
    *,
    fold_count: int,
    trials: int,
    start: Path | None = None,
    device: str | None = None,
    policy_text: Sequence[Passage] = (),
    progress: Progress = no_progress,
) -> Evaluation:
    """Each passage is predicted by a model that was trained on the other folds."""
    parts = folds(gold, fold_count) if recipes else []
    model = RuleModel.load(start, device=device)
    predicted = {UNTRAINED: _predict(model, gold)}
    benches = {UNTRAINED: Bench(gold, terminology, model, predicted[UNTRAINED])}
    examples = benches[UNTRAINED].examples()
    # Spans to score against are aligned without a model, which would favour its own boundaries.
    reference = Bench(gold, terminology, None).examples()
    for recipe in recipes:
        predicted[recipe.label] = {}
        for number, fold in enumerate(parts, 1):
            held = {entry.passage.id for entry in fold}
            model = train(
                [example for example in examples if example.passage.id not in held],
                terminology,
                recipe,
                start=start,
                policy_text=text_outside(policy_text, fold),
                progress=_within(f"{recipe.label}, fold {number} of {fold_count}", progress),
            )
            predicted[recipe.label] |= _predict(model, fold)
        # With a trained model, whose reading counts for more than that of the shipped one.
        benches[recipe.label] = Bench(gold, terminology, model, predicted[recipe.label])
    # The usual way of training if it ran, since the best-scoring one would flatter the rest.
    chosen = Recipe().label if Recipe().label in benches else list(benches)[-1]
    defaults = ExtractionOptions()
    return Evaluation(
        spans={name: _span_score(found, reference) for name, found in predicted.items()},
        learned_rules={n: b.score(replace(defaults, method="learn")) for n, b in benches.items()},
        training_method=chosen,
        configurations=_configurations(benches[chosen]),
        tuned=_tuned(benches[chosen], trials, progress) if trials else {},
        calibration_error=calibration_error(benches[chosen].rules(defaults), gold),
    )


def _within(stage: str, progress: Progress) -> Progress:
    return lambda task, done, total: progress(f"{stage}: {task.lower()}", done, total)


def _predict(model: RuleModel, gold: Sequence[GoldPassage]) -> dict[str, Prediction]:
    predictions = model.predict([entry.passage for entry in gold])
    return {entry.passage.id: found for entry, found in zip(gold, predictions, strict=True)}


def _span_score(predictions: Predictions, reference: Sequence[Example]) -> Score:
    """Where a value could not be aligned, spans with its label are neither right nor wrong."""
    total = Score()
    for example in reference:
        found, known = (
            [mention for mention in mentions if mention.label not in example.unaligned]
            for mentions in (predictions[example.passage.id].mentions, example.mentions)
        )
        total += score_spans(found, known)
    return total


def _configurations(bench: Bench) -> dict[str, RuleScores]:
    return {
        _METHOD_NAMES[method] + "+C" * classifier + "+Uv" * unknown_values: bench.score(
            ExtractionOptions(method=method, classifier=classifier, unknown_values=unknown_values)
        )
        for method, classifier, unknown_values in _CONFIGURATIONS
    }


def _tuned(bench: Bench, trials: int, progress: Progress) -> dict[str, RuleScores]:
    scores = {}
    for method, name in _METHOD_NAMES.items():
        start, report = ExtractionOptions(method=method), _within(name, progress)
        best = tune_options(bench, start, trials=trials, methods=[method], progress=report)
        scores[name] = bench.score(best)
    return scores
