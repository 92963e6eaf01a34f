"""Scores notes with a network. Its attention gives the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import torch

from .....kg.progress import Progress, no_progress
from ....encoders import choose_device
from ...coder import Scores
from ...note import Note, Span
from ..folder import State
from ..words import Words, read_words
from .attention import Network
from .laat import Laat
from .transformer import Transformer

_NETWORKS = {"laat": Laat, "transformer": Transformer}
# The words shown on each side of the one that a code attends to most.
_EVIDENCE_REACH = 2


@dataclass(frozen=True, slots=True)
class NeuralModel:
    kind: str
    codes: Sequence[str]
    network: Network

    def score(self, notes: Sequence[Note], progress: Progress = no_progress) -> Scores:
        tokens = [self.network.tokenize(note.text)[0] for note in notes]
        matrix, peaks = predict(self.network, tokens, progress)

        @lru_cache(maxsize=1)
        def places(row: int) -> tuple[Sequence[Span], Words]:
            return self.network.tokenize(notes[row].text)[1], read_words(notes[row].text)

        def evidence(row: int, column: int) -> Sequence[Span]:
            spans, words = places(row)
            return _around(spans[peaks[row, column]], words)

        return Scores(self.codes, matrix, evidence)

    def state(self) -> State:
        weights = {name: part.cpu().numpy() for name, part in self.network.state_dict().items()}
        settings = self.network.settings()
        return {"kind": self.kind, "codes": self.codes, "settings": settings, "weights": weights}

    @classmethod
    def from_state(cls, state: State, device: str | None) -> Self:
        network = _NETWORKS[state["kind"]](len(state["codes"]), **state["settings"])
        network.load_state_dict({name: torch.tensor(a) for name, a in state["weights"].items()})
        return cls(state["kind"], state["codes"], network.to(choose_device(device)))


def predict(
    network: Network, notes: Sequence[np.ndarray], progress: Progress = no_progress
) -> tuple[np.ndarray, np.ndarray]:
    """For each note and label, the probability and the token that is attended to most."""
    matrix = np.zeros((len(notes), len(network.head.bias)), np.float32)
    peaks = np.zeros(matrix.shape, np.int32)
    network.eval()
    done = 0
    with torch.inference_mode(), network.precision():
        for group in network.groups(notes, range(len(notes))):
            progress("Coding notes", done, len(notes))
            for row, states in zip(group, network.read([notes[n] for n in group]), strict=True):
                odds, peak = network.head(states)
                matrix[row], peaks[row] = odds.sigmoid().cpu().numpy(), peak.cpu().numpy()
            done += len(group)
    return matrix, peaks


def _around(token: Span, words: Words) -> list[Span]:
    if not len(words):
        return []
    centre = min(words.within(token).start, len(words) - 1)
    start, end = words.sentences.searchsorted(words.sentences[centre] + np.arange(2))
    return [
        words.span(max(start, centre - _EVIDENCE_REACH), min(end - 1, centre + _EVIDENCE_REACH))
    ]
