"""Fits the stacker on candidates that were proposed without knowing the notes in question."""

from collections.abc import Sequence

import numpy as np

from .....kg.progress import Progress
from ...code_system import CodeSystem
from ...coder import Scores
from ...note import Note
from .candidates import Proposer
from .knowledge import Knowledge
from .labelled import Labelled
from .model import Ensemble, Proposal, Scorer, gather, propose
from .stacker import Stacker
from .titles import Titles


def fit_ensemble(
    folds: Sequence[Sequence[Note]],
    rest: Sequence[Note],
    system: CodeSystem,
    advisers: Sequence[Scorer],
    *,
    seed: int,
    progress: Progress,
) -> tuple[Ensemble, Scores]:
    """Learns from all notes. The scores are those of the folds' notes, each as if it were new."""
    held = [note for fold in folds for note in fold]
    notes = [*held, *rest]
    titles = Titles(system, {code for note in notes for code in note.codes or ()})
    labelled = []
    for note in notes:
        progress("Reading notes", len(labelled), len(notes))
        labelled.append(Labelled.read(note, titles))
    proposals: list[Proposal] = []
    for fold in folds:
        start = len(proposals)
        progress("Learning phrases", start, len(held))
        others = Knowledge.fit(labelled[:start] + labelled[start + len(fold) :], titles)
        proposals += propose(Proposer(others, titles), advisers, fold)
    truth = [
        np.array([code in note.codes for code in proposal.codes], bool)
        for note, proposal in zip(labelled, proposals, strict=False)
    ]
    stacker, unseen = Stacker.fit([p.features for p in proposals], truth, seed, progress)
    ensemble = Ensemble(titles, Knowledge.fit(labelled, titles), stacker, advisers)
    return ensemble, gather(proposals, unseen)
