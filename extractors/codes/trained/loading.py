"""Opens the folder that `train codes` wrote."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ....kg.errors import InputError
from ....kg.progress import Progress, no_progress
from ..code_system import SYSTEMS, CodeSystem
from ..coder import Calibration, Coder, Scores
from ..note import Note
from .folder import read_description, read_state, refusing_damage

if TYPE_CHECKING:
    from .ensemble.model import Scorer


@dataclass(frozen=True, slots=True)
class TrainedCoder:
    name: str
    system: CodeSystem
    calibration: Calibration
    scorer: "Scorer"
    # Of the codes that its notes had.
    categories: frozenset[str]

    def score(self, notes: Sequence[Note], progress: Progress = no_progress) -> Scores:
        return self.scorer.score(notes, progress)

    def would_find(self, note: Note, code: str) -> bool:
        return self.system.category(code) in self.categories


def model_system(folder: Path) -> str:
    """The name of the code system that the model was trained for."""
    return read_description(Path(folder)).system


def load_coder(folder: Path, system: CodeSystem, *, device: str | None = None) -> Coder:
    """`device` is for the neural backbones: by default a GPU if there is one."""
    folder = Path(folder)
    description = read_description(folder)
    if description.system != system.name:
        raise InputError(
            f"{folder} was trained for {SYSTEMS[description.system]}, not "
            f"{SYSTEMS[system.name]}. Pass --system {description.system}."
        )
    state = read_state(folder, description)
    parts: list[Scorer] = []
    with refusing_damage(folder):
        if "neural" in state:
            from .neural.model import NeuralModel

            parts.append(NeuralModel.from_state(state["neural"], device))
        if "phrases" in state:
            from .ensemble.model import Ensemble

            advisers = [*parts, default_adviser(system)] if state["default"] else parts
            parts = [Ensemble.from_state(state["phrases"], system, advisers)]
        categories = frozenset(map(system.category, state["codes"]))
        return TrainedCoder(description.name, system, description.calibration, parts[0], categories)


def learned_notes(folder: Path, notes: Sequence[Note]) -> int:
    """How many of the notes the model learned from. Figures on those flatter it."""
    folder = Path(folder)
    state = read_state(folder, read_description(folder))
    with refusing_damage(folder):
        return int(np.isin(text_digests(notes), state["notes"]).sum())


def text_digests(notes: Sequence[Note]) -> np.ndarray:
    digests = (hashlib.sha256(note.text.encode(errors="replace")).digest()[:8] for note in notes)
    return np.sort(np.frombuffer(b"".join(digests), "<i8"))


def default_adviser(system: CodeSystem) -> "Scorer":
    """The untrained default, without the encoder that it would have to download."""
    from ..default.coder import DefaultCoder

    return DefaultCoder(system, neural=False)
