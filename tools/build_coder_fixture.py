"""Trains the small coder in tests/fixtures that holds the folder's format, and records its codes.

Run it only with a change of the format: python tools/build_coder_fixture.py
"""

import json
import sys
from pathlib import Path
from unittest.mock import patch

from benefitgraph.extractors.codes.trained.ensemble import stacker
from benefitgraph.extractors.codes.trained.recipe import CodeRecipe
from benefitgraph.extractors.codes.trained.trainer import train_coder

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from coder_fixture import FOLDER, RECORD, coded
from labelled_notes import labelled_notes, small_system


def main() -> None:
    recipe = CodeRecipe("phrases+laat", hidden=4, epochs=2, device="cpu")
    dev = labelled_notes(42, seed=1)[12:]
    # The whole committee would take 250 kB.
    with patch.object(stacker, "_MEMBERS", 2):
        train_coder(labelled_notes(40), dev, small_system(), FOLDER, recipe)
    RECORD.write_text(json.dumps(coded(FOLDER), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
