"""Fits the default coder's thresholds on the model-labelled discharge summaries.

Run it after any change to the coder or its word lists: python tools/calibrate_default_coder.py
"""

import json
import sys
from pathlib import Path

from benefitgraph.extractors.codes.coder import Calibration
from benefitgraph.extractors.codes.default.coder import CALIBRATION_FILE, DefaultCoder

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from code_systems import code_system
from summaries import measure, summaries


def main() -> None:
    notes = summaries()
    scores = DefaultCoder(code_system("icd9cm")).score(notes)
    calibration = Calibration.fit(scores, [note.codes for note in notes])
    CALIBRATION_FILE.write_text(json.dumps(calibration.to_json()) + "\n", encoding="utf-8")
    print(f"threshold {calibration.threshold:.3f}, floor {calibration.floor:.3f}")
    for name, value in measure(scores, notes, calibration.threshold).items():
        print(f"{name} {value:.3f}")


if __name__ == "__main__":
    main()
