"""The `phrases` backbone: candidates from all sources, judged by the stacker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from .....kg.progress import Progress, no_progress
from ...code_system import CodeSystem
from ...coder import Scores
from ...note import Note, Span
from ..folder import State
from ..words import read_words
from .candidates import Proposer
from .knowledge import Knowledge
from .stacker import Stacker
from .titles import Titles

_FROM_AN_ADVISER = 60
_NOTES_AT_ONCE = 128
# Keeps every candidate in the ranking, as 0 would not.
_LEAST_SCORE = 1e-6


class Scorer(Protocol):
    def score(self, notes: Sequence[Note], progress: Progress = no_progress) -> Scores: ...


@dataclass(frozen=True, slots=True)
class Proposal:
    """A note's candidate codes, with their features and evidence."""

    codes: list[str]
    features: np.ndarray
    evidence: dict[str, Sequence[Span]]


@dataclass(frozen=True)
class Ensemble:
    titles: Titles
    knowledge: Knowledge
    stacker: Stacker
    # Other backbones, whose scores are features.
    advisers: Sequence[Scorer]

    def score(self, notes: Sequence[Note], progress: Progress = no_progress) -> Scores:
        proposals, probabilities = [], []
        for done, proposal in enumerate(propose(self._proposer, self.advisers, notes)):
            progress("Coding notes", done, len(notes))
            probabilities.append(self.stacker.probabilities(proposal.features))
            proposals.append(Proposal(proposal.codes, np.empty(0), proposal.evidence))
        return gather(proposals, probabilities)

    @cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self.knowledge, self.titles)

    def state(self) -> State:
        return {
            "labels": self.titles.labels,
            "knowledge": self.knowledge.state(),
            "stacker": self.stacker.members,
        }

    @classmethod
    def from_state(cls, state: State, system: CodeSystem, advisers: Sequence[Scorer]) -> Self:
        return cls(
            Titles(system, state["labels"]),
            Knowledge.from_state(state["knowledge"]),
            Stacker(state["stacker"]),
            advisers,
        )


def propose(
    proposer: Proposer, advisers: Sequence[Scorer], notes: Sequence[Note]
) -> Iterator[Proposal]:
    for first in range(0, len(notes), _NOTES_AT_ONCE):
        batch = notes[first : first + _NOTES_AT_ONCE]
        advice = [adviser.score(batch) for adviser in advisers]
        for row, note in enumerate(batch):
            words = read_words(note.text)
            columns = [_best_columns(scores, row) for scores in advice]
            found = proposer.propose(
                words,
                [
                    {code: float(scores.matrix[row, column]) for code, column in best.items()}
                    for scores, best in zip(advice, columns, strict=True)
                ],
            )
            evidence: dict[str, Sequence[Span]] = {
                code: [words.span(*place) for place in places]
                for code, places in zip(found.codes, found.places, strict=True)
                if places
            }
            for scores, best in zip(advice, columns, strict=True):
                for code in best.keys() - evidence.keys():
                    evidence[code] = scores.evidence(row, best[code])
            yield Proposal(found.codes, found.features, evidence)


def gather(proposals: Sequence[Proposal], probabilities: Sequence[np.ndarray]) -> Scores:
    codes = sorted({code for proposal in proposals for code in proposal.codes})
    column_of = {code: column for column, code in enumerate(codes)}
    matrix = np.zeros((len(proposals), len(codes)), np.float32)
    for row, proposal, values in zip(matrix, proposals, probabilities, strict=True):
        row[[column_of[code] for code in proposal.codes]] = np.maximum(values, _LEAST_SCORE)
    return Scores(codes, matrix, lambda row, column: proposals[row].evidence.get(codes[column], ()))


def _best_columns(scores: Scores, row: int) -> dict[str, int]:
    values = scores.matrix[row]
    best: list[int] = np.argsort(-values, kind="stable")[:_FROM_AN_ADVISER].tolist()
    return {scores.codes[column]: column for column in best if values[column] > 0}
