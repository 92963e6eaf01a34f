"""`benefitgraph train rules`, `evaluate rules` and `tune`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...extractors.rules.training.recipe import TRAINING_METHODS, LanguageTuning, Recipe
from ..training import Outcome
from .terminal import counted, open_graph, say, show, show_table

if TYPE_CHECKING:
    from ...extractors.rules.training.scoring import RuleScores, Score

train_app = typer.Typer(no_args_is_help=True, help="Train a model.")
evaluate_app = typer.Typer(no_args_is_help=True, help="Measure a model on labelled data.")

_GOLD_HELP = 'Passages with their rules: {"id", "text", "rules": [...]} on each line.'
_SCORE_COLUMNS = ["Rules P", "Rules R", "Rules F1", "Facts F1", "Exact F1"]
_MOST_UNALIGNED_SHOWN = 5

OptionalGold = Annotated[
    Path | None,
    typer.Argument(metavar="[GOLD.jsonl]", help=f"{_GOLD_HELP} By default, the store's reviews."),
]
ReviewedPolicy = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use the reviews of this policy alone.")
]
StartModel = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Start from this model, not the shipped one.")
]
EncoderName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Start from a Hugging Face encoder, by name or folder."),
]
Epochs = Annotated[
    int | None, typer.Option(min=1, help="Passes over the passages: 8, or 30 with --encoder.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The seed of all random choices.")]
Device = Annotated[
    str | None, typer.Option(metavar="NAME", help="cpu, cuda, cuda:1... By default a GPU if any.")
]
HeldOut = Annotated[
    float, typer.Option(min=0, max=0.9, help="The share of passages that is only measured on.")
]
MakeDefault = Annotated[
    bool,
    typer.Option("--default/--no-default", help="Make it the store's default, unless it is worse."),
]


@train_app.command("rules")
def train_rules(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the new model.")],
    gold: OptionalGold = None,
    policy: ReviewedPolicy = None,
    model: StartModel = None,
    encoder: EncoderName = None,
    augment: Annotated[bool, typer.Option(help="Swap spans and vary the layout.")] = True,
    mlm: Annotated[
        LanguageTuning,
        typer.Option(help="Masked-language-model tuning first, on rule text or all policy text."),
    ] = "none",
    epochs: Epochs = None,
    held_out: HeldOut = 0.2,
    make_default: MakeDefault = True,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Teach the rule model from gold rules, or from accepted, edited and rejected ones.

    No span labels are needed. Scores before and after are measured on held-out passages.
    """
    outcome = open_graph(context).training.train_rules(
        gold,
        out=out,
        policy=policy,
        recipe=Recipe(encoder, augment, mlm, epochs, seed, device),
        start=model,
        held_out=held_out,
        make_default=make_default,
    )
    if unaligned := outcome.unaligned:
        say(f"In {counted(len(unaligned), 'passage')}, some values were not found in the text:")
        for key, labels in list(unaligned.items())[:_MOST_UNALIGNED_SHOWN]:
            say(f"  {key}: {', '.join(labels)}")
        say("The other values of those passages were learned.")
    _report(outcome, out)


@evaluate_app.command("rules")
def evaluate_rules(
    context: typer.Context,
    gold: Annotated[Path, typer.Argument(metavar="GOLD.jsonl", help=_GOLD_HELP)],
    folds: Annotated[int, typer.Option(min=2, help="The number of folds.")] = 5,
    training: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METHOD",
            help=f"Only this way of training, and repeatable: {', '.join(TRAINING_METHODS)}. "
            "With none, the model is scored as it is.",
        ),
    ] = None,
    trials: Annotated[int, typer.Option(min=0, help="Trials to tune each method with.")] = 50,
    model: StartModel = None,
    encoder: EncoderName = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Cross-validate by passage: spans by training method, and rules by configuration.

    This trains one model for each fold and method. For a quick look, pass --training none.
    """
    methods = [name for name in training or TRAINING_METHODS if name != "none"]
    recipe = Recipe(encoder=encoder, epochs=epochs, seed=seed, device=device)
    found = open_graph(context).training.evaluate_rules(
        gold, folds=folds, methods=methods, recipe=recipe, start=model, trials=trials
    )
    show("By training method" + (f", in {folds} folds" if methods else ""), bold=True)
    show_table(
        ["Method", "Spans P", "Spans R", "Spans F1", "Learn: rules F1", "Learn: facts F1"],
        [
            [name, *_figures(spans), *_cells(found.learned_rules[name])[2:4]]
            for name, spans in found.spans.items()
        ],
    )
    _show_scores(f"By configuration ({found.training_method})", found.configurations)
    if found.tuned:
        _show_scores(f"At the best of {trials} trials, chosen on these same passages", found.tuned)
    show(f"\nCalibration error of the confidence: {found.calibration_error:.3f}")


def tune(
    context: typer.Context,
    gold: OptionalGold = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the model with the best options.")
    ] = None,
    policy: ReviewedPolicy = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Tune this model, not the store's default.")
    ] = None,
    trials: Annotated[int, typer.Option(min=1, help="How many sets of options to try.")] = 200,
    held_out: HeldOut = 0.2,
    make_default: MakeDefault = True,
) -> None:
    """Search the extraction's options for the best F1. `extract` uses those saved with a model."""
    outcome = open_graph(context).training.tune(
        gold,
        out=out,
        policy=policy,
        model=model,
        trials=trials,
        held_out=held_out,
        make_default=make_default,
    )
    show_table(["Option", "Best"], [list(option) for option in asdict(outcome.options).items()])
    _report(outcome, out)


def _report(outcome: Outcome, out: Path | None) -> None:
    if outcome.before and outcome.after:
        _show_scores(
            f"On {counted(outcome.held_out, 'held-out passage')}, "
            f"after learning from {outcome.learned_from:,}",
            {
                "Before": outcome.before.as_used,
                "After": outcome.after.as_used,
                "Before, model alone": outcome.before.alone,
                "After, model alone": outcome.after.alone,
            },
        )
    say(_verdict(outcome, out))


def _verdict(outcome: Outcome, out: Path | None) -> str:
    if out is None:
        return "Nothing was saved. Pass --out DIR to keep these options with the model."
    if not outcome.saved:
        return f"The result is worse than the store's default in {out}, which was left as it is."
    if outcome.is_default:
        return f"Saved in {out}. It is now the store's default, which `extract` uses."
    why = ""
    if outcome.is_worse:
        why = ", as it scores worse"
    elif not outcome.held_out:
        why = ", as it was not measured"
    return f"Saved in {out}. It is not the store's default{why}. Use it with `extract --model`."


def _show_scores(title: str, rows: dict[str, "RuleScores"]) -> None:
    show(f"\n{title}", bold=True)
    show_table(["", *_SCORE_COLUMNS], [[name, *_cells(scores)] for name, scores in rows.items()])


def _cells(scores: "RuleScores") -> list[str]:
    return [*_figures(scores.rules), f"{scores.facts.f1:.3f}", f"{scores.exact.f1:.3f}"]


def _figures(score: "Score") -> list[str]:
    return [f"{figure:.3f}" for figure in (score.precision, score.recall, score.f1)]
