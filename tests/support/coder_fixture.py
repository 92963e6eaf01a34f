"""A small trained coder that is kept as it was written, with the codes that it gave then."""

from pathlib import Path

from benefitgraph.extractors.codes.budgets.budget import Budget
from benefitgraph.extractors.codes.scored import Scored
from benefitgraph.extractors.codes.trained.loading import load_coder
from labelled_notes import labelled_notes, small_system

FOLDER = Path(__file__).parents[1] / "fixtures" / "coder-1"
RECORD = FOLDER.with_suffix(".json")


def coded(folder):
    """For three new notes, each code that passes the threshold with its score and evidence."""
    coder, notes = load_coder(folder, small_system()), labelled_notes(15, seed=2)[12:]
    scored = Scored(notes, coder.score(notes), coder.system, coder.name, coder.calibration)
    return {
        f"{coding.note_id} {entry.code} at {entry.evidence} by {entry.model}": entry.score
        for coding in scored.choose(Budget(threshold="auto"))
        for entry in coding.codes
    }
