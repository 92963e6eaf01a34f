"""Training, evaluating and tuning rule models, with the store's terms and reviews."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..extractors.rules.options import ExtractionOptions
from ..extractors.rules.training.gold import (
    GoldPassage,
    hold_out,
    read_gold,
    reviewed_passages,
    text_outside,
)
from ..extractors.rules.training.recipe import TRAINING_METHODS, Recipe
from ..kg.errors import InputError
from ..kg.passage import Passage
from ..kg.terminology import Terminology
from .workspace import FilePath

if TYPE_CHECKING:
    from ..extractors.rules.neural.model import RuleModel
    from ..extractors.rules.training.evaluation import Evaluation
    from ..extractors.rules.training.scoring import RuleScores
    from .facade import BenefitGraph

_USUAL_RECIPE = Recipe()


@dataclass(frozen=True, slots=True)
class Measurement:
    """A model's scores on held-out passages: as `extract` would use it, and without patterns."""

    as_used: "RuleScores"
    alone: "RuleScores"

    @property
    def rank(self) -> tuple[float, float]:
        return self.as_used.mean_f1, self.alone.mean_f1


@dataclass(frozen=True, slots=True)
class Outcome:
    """A new model beside the store's default. With nothing held out, neither is measured."""

    learned_from: int
    held_out: int
    before: Measurement | None
    after: Measurement | None
    options: ExtractionOptions
    # False only where a worse model would have replaced the files of the store's default.
    saved: bool
    is_default: bool
    # For each passage with values that no words were found for: its id, and their labels.
    unaligned: dict[str, list[str]]

    @property
    def is_worse(self) -> bool:
        return bool(self.before and self.after and self.after.rank < self.before.rank)


class Training:
    """Methods import torch when they run, and hold the store only to read it."""

    def __init__(self, graph: "BenefitGraph") -> None:
        self._graph = graph
        self._progress = graph.workspace.progress

    def train_rules(
        self,
        gold: FilePath | None = None,
        *,
        out: FilePath,
        policy: str | None = None,
        recipe: Recipe = _USUAL_RECIPE,
        start: FilePath | None = None,
        held_out: float = 0.2,
        make_default: bool = True,
    ) -> Outcome:
        """Learns from a gold file, else from the reviews of one policy or of all."""
        if recipe.encoder and start:
            raise InputError("Start from an encoder or from a model, not both.")
        passages = self._gold(gold, policy)
        learning, held = hold_out(passages, held_out)
        self._check(Path(out), held, needs_held_out=held_out > 0)
        from ..extractors.rules.training.bench import Bench
        from ..extractors.rules.training.trainer import taught, train

        terminology = self._terminology(passages)
        folder = Path(start) if start else None
        examples = Bench(learning, terminology, self._load(folder, recipe.device)).examples()
        if not any(example.mentions for example in examples):
            raise InputError(
                "No value of these rules was found in the text of its passage, so there is nothing "
                "to learn. Check that each rule stands beside its own text."
            )
        text = text_outside(self._policy_text(), held) if recipe.mlm == "all" else []
        model = train(
            examples, terminology, recipe, start=folder, policy_text=text, progress=self._progress
        )
        outcome = self._adopt(model, Path(out), len(learning), held, terminology, make_default)
        unaligned = {
            e.passage.id: sorted(e.unaligned) for e in taught(examples, recipe) if e.unaligned
        }
        return replace(outcome, unaligned=unaligned)

    def evaluate_rules(
        self,
        gold: FilePath,
        *,
        folds: int = 5,
        methods: Sequence[str] = tuple(TRAINING_METHODS),
        recipe: Recipe = _USUAL_RECIPE,
        start: FilePath | None = None,
        trials: int = 50,
    ) -> "Evaluation":
        """Cross-validates each of `methods`. With none, scores the model as it is."""
        recipes = []
        for name in dict.fromkeys(methods):
            if name not in TRAINING_METHODS:
                known = ", ".join(TRAINING_METHODS)
                raise InputError(f'There is no training method "{name}". Use {known}.')
            augment, mlm = TRAINING_METHODS[name]
            recipes.append(replace(recipe, augment=augment, mlm=mlm))
        passages = read_gold(Path(gold))
        from ..extractors.rules.training.evaluation import cross_validate

        return cross_validate(
            passages,
            self._terminology(passages),
            recipes,
            fold_count=folds,
            trials=trials,
            start=Path(start) if start else None,
            device=recipe.device,
            policy_text=self._policy_text() if any(r.mlm == "all" for r in recipes) else [],
            progress=self._progress,
        )

    def tune(
        self,
        gold: FilePath | None = None,
        *,
        out: FilePath | None = None,
        policy: str | None = None,
        model: FilePath | None = None,
        trials: int = 200,
        held_out: float = 0.2,
        make_default: bool = True,
    ) -> Outcome:
        """Searches the options for a model. `out` gets a copy of it that carries them."""
        passages = self._gold(gold, policy)
        learning, held = hold_out([entry for entry in passages if entry.exhaustive], held_out)
        folder = Path(out) if out else None
        self._check(folder, held, needs_held_out=held_out > 0)
        from ..extractors.rules.pipeline import default_options
        from ..extractors.rules.training.bench import Bench
        from ..extractors.rules.training.tuning import can_judge_the_classifier, tune_options

        if not can_judge_the_classifier(learning):
            warnings.warn(
                "Every passage holds a rule, so the classifier's options are left as they are. "
                'Add passages with "rules": [] to tune them.',
                stacklevel=2,
            )
        terminology = self._terminology(passages)
        loaded = self._load(Path(model) if model else self._graph.default_rule_model)
        bench = Bench(learning, terminology, loaded)
        best = tune_options(bench, default_options(loaded), trials=trials, progress=self._progress)
        loaded.settings["options"] = asdict(best)
        return self._adopt(loaded, folder, len(learning), held, terminology, make_default)

    def _gold(self, path: FilePath | None, policy: str | None) -> list[GoldPassage]:
        if path and policy:
            raise InputError("Learn from a gold file or from a policy's reviews, not both.")
        if path:
            return read_gold(Path(path))
        with self._graph as graph:
            names = [policy] if policy else [known.name for known in graph.policies()]
            rules = [rule for name in names for rule in graph.rules.of(name, statuses=None)]
        passages = reviewed_passages(rules)
        if not any(entry.rules for entry in passages):
            raise InputError(
                "The store has no accepted or edited rule with its passage to learn from. "
                "Review some extracted rules, or name a gold file."
            )
        return passages

    def _check(self, out: Path | None, held: list[GoldPassage], *, needs_held_out: bool) -> None:
        """Refuses before the long work what would fail after it."""
        if needs_held_out and not any(entry.rules for entry in held):
            raise InputError(
                "At least two fully reviewed passages with rules are needed: one to learn from and "
                "one to measure on. Add more, or pass `--held-out 0`."
            )
        if out:
            from ..extractors.rules.neural.folder import SHIPPED, check_destination

            check_destination(out)
            if out.resolve() == SHIPPED.resolve():
                raise InputError(f"{out} holds the shipped model. Name another folder.")
            if not held and out.resolve() == self._graph.default_rule_model:
                raise InputError(
                    f"{out} is the store's default model, which only a measured model may "
                    "replace. Name another folder."
                )

    def _terminology(self, gold: Sequence[GoldPassage]) -> Terminology:
        from ..kg.rules import terms_of
        from ..ontology.term import is_billable_code

        terminology = self._graph.terms.terminology()
        unknown = sorted(
            term_id
            for kind, term_id in terms_of(rule for entry in gold for rule in entry.rules)
            if not terminology.get(kind, term_id)
            and not (is_billable_code(term_id) or ":" in term_id)
        )
        if unknown:
            warnings.warn(
                f"The store lacks {len(unknown):,} of the rules' terms ({', '.join(unknown[:3])}"
                f"{', ...' if unknown[3:] else ''}), which will count as missed. "
                "Add them with `benefitgraph terms import`.",
                stacklevel=3,
            )
        return terminology

    def _policy_text(self) -> list[Passage]:
        with self._graph as graph:
            return [p for policy in graph.policies() for p in graph.rules.passages(policy.name)]

    def _load(self, folder: Path | None, device: str | None = None) -> "RuleModel":
        self._progress("Loading the model", 0, None)
        from ..extractors.rules.neural.model import RuleModel

        return RuleModel.load(folder, device=device)

    def _adopt(
        self,
        model: "RuleModel",
        out: Path | None,
        learned_from: int,
        held: list[GoldPassage],
        terminology: Terminology,
        make_default: bool,
    ) -> Outcome:
        """Saves a model, and makes it the store's default unless it is worse than that."""
        from ..extractors.rules.pipeline import default_options

        default = self._graph.default_rule_model
        before = after = None
        if held:
            before = _measure(self._incumbent(default, model), held, terminology)
            after = _measure(model, held, terminology)
        options = default_options(model)
        outcome = Outcome(learned_from, len(held), before, after, options, False, False, {})
        replaces_default = out is not None and out.resolve() == default
        if out is None or (replaces_default and outcome.is_worse):
            return outcome
        model.save(out)
        is_default = replaces_default or (make_default and bool(held) and not outcome.is_worse)
        if is_default:
            self._graph.set_default_rule_model(out)
        return replace(outcome, saved=True, is_default=is_default)

    def _incumbent(self, default: Path | None, rival: "RuleModel") -> "RuleModel":
        device = str(rival.network.encoder.device)
        try:
            return self._load(default, device)
        except InputError as error:
            warnings.warn(f"{error} Comparing with the shipped model instead.", stacklevel=4)
            return self._load(None, device)


def _measure(model: "RuleModel", held: list[GoldPassage], terminology: Terminology) -> Measurement:
    from ..extractors.rules.pipeline import default_options
    from ..extractors.rules.training.bench import Bench

    bench, options = Bench(held, terminology, model), default_options(model)
    return Measurement(bench.score(options), bench.score(replace(options, method="learn")))
