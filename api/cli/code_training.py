"""`benefitgraph train codes`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...extractors.codes.budgets.budget import DEFAULT_AVERAGE
from ...extractors.codes.trained.recipe import MANY_NOTES, Backbone, CodeRecipe
from .code import System
from .notes import LabelSystem
from .terminal import counted, open_graph, say, show, show_table
from .training import Device, Seed

if TYPE_CHECKING:
    from ...extractors.codes.trained.trainer import Report

_SHOWN = [
    "MAP", "micro F1", "micro recall",
    f"recall, top-{DEFAULT_AVERAGE}", f"recall, average-{DEFAULT_AVERAGE}",
]  # fmt: skip
# A model that is not this many times as good as guessing has learned next to nothing.
_LEAST_GAIN = 1.05

Labelled = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[TRAIN.jsonl]...",
        help='Notes with their codes: {"id", "text", "codes": [...]} on each line, a table, or '
        "MIMIC-III's folder. By default, the store's reviewed codings.",
    ),
]
Dev = Annotated[
    Path | None,
    typer.Option(metavar="DEV.jsonl", help="Notes to calibrate on. By default, a part of TRAIN."),
]
Texts = Annotated[
    list[Path] | None,
    typer.Option(metavar="NOTES", help="The texts of reviewed notes, if the store keeps none."),
]
BackboneName = Annotated[
    Backbone, typer.Option(help=f"auto is phrases, with LAAT above {MANY_NOTES:,} notes.")
]


def train_codes(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the new coder.")],
    train: Labelled = None,
    dev: Dev = None,
    system: LabelSystem = System.icd9cm,
    backbone: BackboneName = "auto",
    learn_dev: Annotated[
        bool, typer.Option("--learn-dev", help="After calibrating on DEV, learn from it too.")
    ] = False,
    reviews: Annotated[
        bool, typer.Option("--reviews", help="Add the store's reviewed codings to TRAIN.")
    ] = False,
    texts: Texts = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with an interrupted neural training.")
    ] = False,
    epochs: Annotated[int, typer.Option(min=1, help="The most for a neural backbone.")] = 50,
    hidden: Annotated[
        int | None, typer.Option(min=1, max=4096, help="LAAT's size: 512, or 256 up to 50 codes.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="The transformer, by hub name or folder.")
    ] = None,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Build a coder from labelled notes in any language, for use with `code --model`."""
    report = open_graph(context).code_training.train(
        train,
        out=out,
        dev=dev,
        system=system.value,
        reviews=reviews,
        texts=texts,
        recipe=CodeRecipe(backbone, learn_dev, seed, epochs, hidden, encoder, device),
        resume=resume,
    )
    show(f"On {counted(report.measured_on, 'note')}, each scored while held out", bold=True)
    rows = {report.backbone: report.figures, "commonest codes": report.baseline}
    show_table(
        ["", *_SHOWN],
        [[name, *(f"{row[key]:.3f}" for key in _SHOWN)] for name, row in rows.items()],
    )
    for remark in _remarks(report):
        say(remark)
    say(f"Saved in {out}. Use it with `code --model {out}`. Guard it as you do the notes.")


def _remarks(report: "Report") -> list[str]:
    remarks = [f"Learned {counted(report.codes, 'code')} from {counted(report.notes, 'note')}."]
    if 0 < report.phrase_notes < report.given:
        remarks.append(
            f"Phrases come from a sample of {report.phrase_notes:,} of {report.given:,}."
        )
    if report.used_default:
        remarks.append("The notes are in English, so the untrained default's scores count too.")
    if report.epochs:
        best = report.epochs.index(max(report.epochs)) + 1
        remarks.append(f"The network is that of epoch {best} of {len(report.epochs)}.")
    if report.learned_from_dev:
        remarks.append(
            "After calibrating, it learned from the dev notes too, so do not measure it on them."
        )
    if (report.figures["MAP"] or 0) < _LEAST_GAIN * (report.baseline["MAP"] or 0):
        advice = "" if "phrases" in report.backbone else ", or leave out --backbone"
        remarks.append(f"Warning: it does little better than guessing. Add notes{advice}.")
    return remarks
