"""Builds the coder that suits some labelled notes, calibrates it and saves it."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ....kg.errors import InputError
from ....kg.progress import Progress, no_progress
from ..code_system import CodeSystem
from ..coder import Calibration, Scores
from ..evaluation.metrics import Evaluation
from ..language import is_english
from ..note import Note
from ..scored import Scored
from .ensemble.fitting import fit_ensemble
from .ensemble.model import Scorer
from .folder import check_destination, write_model
from .holdout import Patients, folds, shuffled_patients, take
from .loading import default_adviser, text_digests
from .recipe import MANY_NOTES, CodeRecipe

FEWEST_PATIENTS = 10
# With fewer dev notes, thresholds are found on other held-out notes too.
_ENOUGH_DEV = 50
_MOST_HELD_FROM_NETWORK = 1_000

Figures = dict[str, float | None]


@dataclass(slots=True)
class Report:
    backbone: str
    given: int
    # Of those given, the notes that any part learned from, and that phrases were learned from.
    notes: int = 0
    phrase_notes: int = 0
    codes: int = 0
    learned_from_dev: bool = False
    used_default: bool = False
    # The held-out notes behind the thresholds and the figures.
    measured_on: int = 0
    # As `evaluate codes` names them. The baseline gives every note the commonest codes.
    figures: Figures = field(default_factory=dict)
    baseline: Figures = field(default_factory=dict)
    # A neural backbone's micro F1 after each epoch.
    epochs: list[float] = field(default_factory=list)


def train_coder(
    train: Sequence[Note],
    dev: Sequence[Note],
    system: CodeSystem,
    out: Path,
    recipe: CodeRecipe | None = None,
    *,
    resume: bool = False,
    progress: Progress = no_progress,
) -> Report:
    """Codes must be spelt as `system` spells them. `dev` may be empty."""
    recipe = recipe or CodeRecipe()
    check_destination(out)
    _check_checkpoint(checkpoint_file(out), resume)
    training = _Training(train, dev, system, recipe, progress)
    report = training.report
    scorer, held, scores = training.fit(checkpoint_file(out))
    on_dev = {id(note) for note in dev}
    rows = [row for row, note in enumerate(held) if id(note) in on_dev]
    if dev and not rows:
        held, scores = dev, scorer.score(dev, progress)
    elif len(rows) >= _ENOUGH_DEV and any(held[row].codes for row in rows):
        held, scores = [held[row] for row in rows], Scores(scores.codes, scores.matrix[rows])
    gold = [note.codes or () for note in held]
    uses = Counter(code for note in training.learned for code in note.codes or ())
    report.notes, report.codes, report.measured_on = len(training.learned), len(uses), len(held)
    report.learned_from_dev = any(id(note) in on_dev for note in training.learned)
    calibration = Calibration.fit(scores, gold)
    report.figures = _figures(held, scores, system, calibration)
    guesses = _by_frequency(uses, len(held))
    report.baseline = _figures(held, guesses, system, Calibration.fit(guesses, gold))
    state = training.state | {"codes": sorted(uses), "notes": text_digests(training.learned)}
    write_model(out, system.name, report.backbone, calibration, state)
    checkpoint_file(out).unlink(missing_ok=True)
    return report


def checkpoint_file(out: Path) -> Path:
    out = out.resolve()
    return out.with_name(f"{out.name}.checkpoint")


class _Training:
    def __init__(
        self,
        train: Sequence[Note],
        dev: Sequence[Note],
        system: CodeSystem,
        recipe: CodeRecipe,
        progress: Progress,
    ) -> None:
        self._system, self._recipe, self._progress = system, recipe, progress
        patients = shuffled_patients(_apart_from(dev, train), recipe.seed)
        _check_enough(patients, dev)
        backbone = recipe.backbone_for(sum(map(len, patients)) + len(dev))
        self._stacks = "phrases" in backbone
        self._dev = () if self._stacks and not recipe.learn_dev else dev
        # The dev notes come first, so they are the first to be held out.
        self._patients = shuffled_patients(self._dev, recipe.seed) + patients
        self.report = Report(backbone, sum(map(len, self._patients)))
        self.state: dict[str, Any] = {}
        self.learned: list[Note] = []

    def fit(self, checkpoint: Path) -> tuple[Scorer, Sequence[Note], Scores]:
        """The model, and notes with the scores that they got while they were held out."""
        kind = self.report.backbone.removeprefix("phrases").removeprefix("+")
        if not kind:
            return self._fit_phrases(*folds(self._patients), [])
        # Imported here because it loads torch and the libraries for transformers.
        from .neural.fitting import fit_network

        tenth = min(sum(map(len, self._patients)) // 10, _MOST_HELD_FROM_NETWORK)
        held, left = take(self._patients, max(2, len(self._dev), tenth), leave=FEWEST_PATIENTS // 2)
        if not any(note.codes for note in held):
            raise InputError("None of the notes that were held out has a code. Pass --dev.")
        self.learned = list(chain(*left))
        model, self.report.epochs = fit_network(
            kind, self.learned, held, self._recipe, checkpoint, self._progress
        )
        self.state["neural"] = model.state()
        if self._stacks:
            return self._fit_phrases([held[: MANY_NOTES // 2]], left, [model])
        return model, held, model.score(held, self._progress)

    def _fit_phrases(
        self, held_out: list[list[Note]], patients: Patients, advisers: list[Scorer]
    ) -> tuple[Scorer, Sequence[Note], Scores]:
        held = list(chain(*held_out))
        rest = take(patients, MANY_NOTES - len(held))[0]
        self.learned = [*held, *(self.learned or rest)]
        self.report.phrase_notes = len(held) + len(rest)
        self.report.used_default = self.state["default"] = is_english(note.text for note in held)
        if self.report.used_default:
            advisers = [*advisers, default_adviser(self._system)]
        ensemble, scores = fit_ensemble(
            held_out, rest, self._system, advisers, seed=self._recipe.seed, progress=self._progress
        )
        self.state["phrases"] = ensemble.state()
        return ensemble, held, scores


def _check_checkpoint(path: Path, resume: bool) -> None:
    if path.exists() and not resume:
        raise InputError(
            f"{path} holds an unfinished training. Pass --resume to go on with it, or delete it."
        )
    if resume and not path.exists():
        warnings.warn(f"There is no {path} to resume, so training starts anew.", stacklevel=3)


def _apart_from(dev: Sequence[Note], train: Sequence[Note]) -> list[Note]:
    """A text or a patient on both sides would make the thresholds too confident."""
    texts, patients = {note.text for note in dev}, {note.patient for note in dev if note.patient}
    kept = [note for note in train if note.text not in texts and note.patient not in patients]
    if len(kept) < len(train):
        warnings.warn(
            f"Left out {len(train) - len(kept):,} of the training notes, whose text or patient "
            "is also among the dev notes.",
            stacklevel=4,
        )
    return kept


def _check_enough(patients: Patients, dev: Sequence[Note]) -> None:
    if uncoded := [note.id for note in chain(*patients, dev) if note.codes is None]:
        raise InputError(
            f'The note "{uncoded[0]}" has no "codes". Every note to learn from needs them; '
            "an empty list marks a note that needs no code."
        )
    coded = sum(any(note.codes and note.text.strip() for note in notes) for notes in patients)
    if coded < FEWEST_PATIENTS:
        raise InputError(
            f"Training needs at least {FEWEST_PATIENTS} different notes with text and codes, of "
            f"different patients, and has {coded}. Until then, `code` works without a model."
        )
    if dev and not any(note.codes for note in dev):
        raise InputError("No dev note has a code, so no threshold can be found on them.")


def _figures(
    notes: Sequence[Note], scores: Scores, system: CodeSystem, calibration: Calibration
) -> Figures:
    return Evaluation(Scored(notes, scores, system, "", calibration)).figures()


def _by_frequency(uses: Counter[str], notes: int) -> Scores:
    """What can be had without reading the notes."""
    codes, counts = zip(*uses.most_common(100), strict=True)
    return Scores(codes, np.tile(np.array(counts, np.float32) / counts[0], (notes, 1)))
