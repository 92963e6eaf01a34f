"""Trains a model on a user's examples, by a recipe."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from random import Random

import torch

from ....kg.passage import Passage
from ....kg.progress import Progress, no_progress
from ....kg.terminology import Terminology
from ..neural.model import RuleModel
from .anchoring import Anchor
from .descent import Schedule
from .examples import Example, example_of, read_corpus
from .fitting import fit
from .language_model import tune_language_model
from .recipe import Recipe

# To adjust a trained model, and to teach a pretrained encoder the task.
_ADJUSTING = Schedule(8, 1e-4, is_gentle=True)
_TEACHING = Schedule(30, 3.5e-4)
_MLM_EPOCHS = 3
# A handful of corrections is repeated, or it would make too few steps to change anything.
_LEAST_EPOCH_PASSAGES = 16
# Bounds the time that tuning on "all text" adds, however large the store.
_MOST_MLM_PASSAGES = 600
_LEAST_OVERRULINGS = 2


def train(
    examples: Sequence[Example],
    terminology: Terminology,
    recipe: Recipe,
    *,
    start: Path | None = None,
    policy_text: Sequence[Passage] = (),
    progress: Progress = no_progress,
) -> RuleModel:
    """Starts from the recipe's encoder, else the model in `start`, else the shipped one."""
    torch.manual_seed(recipe.seed)
    if recipe.encoder:
        model = RuleModel.untrained(recipe.encoder, device=recipe.device)
    else:
        model = RuleModel.load(start, device=recipe.device)
    schedule = _TEACHING if recipe.encoder else _ADJUSTING
    schedule = schedule._replace(epochs=recipe.epochs or schedule.epochs)
    lessons = taught(examples, recipe)
    if not lessons:
        return model
    anchor = None if recipe.encoder else Anchor(model.network)
    if recipe.mlm != "none":
        text = _text_to_read(examples, policy_text, recipe)
        epochs = min(schedule.epochs, _MLM_EPOCHS)
        tune_language_model(model, text, epochs=epochs, seed=recipe.seed, progress=progress)
    fit(
        model,
        lessons * ceil(_LEAST_EPOCH_PASSAGES / len(lessons)),
        schedule,
        augment=recipe.augment,
        terms=terminology,
        rehearsed=_corpus_that_agrees(examples),
        anchor=anchor,
        confirmed=[example for example in examples if example.is_confirmed],
        seed=recipe.seed,
        progress=progress,
    )
    model.settings["training"] = {
        "started_from": recipe.encoder or model.name,
        "passages": len(examples),
        "epochs": schedule.epochs,
        "augment": recipe.augment,
        "mlm": recipe.mlm,
        "seed": recipe.seed,
    }
    return model


def taught(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    """A trained model learns only what it gets wrong."""
    return [example for example in examples if recipe.encoder or not example.is_confirmed]


def _corpus_that_agrees(examples: Sequence[Example]) -> list[Example]:
    """Rehearsing a choice that the user mostly overrules would undo their corrections."""
    votes = Counter(label for example in examples for label in example.overruled)
    votes.subtract(label for example in examples for label in example.labels)
    disputed = {label for label, margin in votes.items() if margin >= _LEAST_OVERRULINGS}
    corpus = map(example_of, read_corpus(validation=False))
    return [example for example in corpus if disputed.isdisjoint(example.labels)]


def _text_to_read(
    examples: Sequence[Example], policy_text: Sequence[Passage], recipe: Recipe
) -> list[Passage]:
    if recipe.mlm == "rules":
        return [example.passage for example in examples if example.rules]
    count = min(len(policy_text), _MOST_MLM_PASSAGES)
    return [*(e.passage for e in examples), *Random(recipe.seed).sample(policy_text, count)]
