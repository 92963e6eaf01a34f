"""The default coder's ICD-9 recall by category, on notes that were coded in ICD-10-CM.

usage: python benchmarks/icd9_recall.py NOTES.jsonl

A rough measure. Each label goes through the GEMs, and counts as found when the coder names any
of the three-character categories that it maps to. Procedures are left out.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from benefitgraph.extractors.codes.default.coder import DefaultCoder
from benefitgraph.extractors.codes.note import Note
from benefitgraph.ontology.gems import gems

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from code_systems import code_system
from summaries import ranking


def categories_by_label() -> dict[str, set[str]]:
    """An incomplete label has the categories of all the codes that it starts."""
    categories = defaultdict(set)
    for gem in gems("icd10cm"):
        for length in range(3, len(gem.source) + 1):
            categories[gem.source[:length]].add(gem.target.partition(".")[0])
    return categories


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines if line]
    system, mapped = code_system("icd9cm"), categories_by_label()
    gold = [[mapped[code] for code in record["codes"] if code in mapped] for record in records]
    labels, total = sum(len(record["codes"]) for record in records), sum(map(len, gold))
    print(f"{len(records)} notes; {total:,} of {labels:,} labels have a mapping")
    coder = DefaultCoder(system)
    scores = coder.score([Note(str(record["id"]), record["text"]) for record in records])
    cuts = {
        "threshold": (coder.calibration.threshold, None),
        "floor": (coder.calibration.floor, None),
        "top 18": (1e-9, 18),
        "top 100": (1e-9, 100),
    }
    for name, (least, most) in cuts.items():
        hits = offered = 0
        for row, true in enumerate(gold):
            diagnoses = [c for c in ranking(scores, row, least) if system.kind(c) == "diagnosis"]
            found = {system.category(code) for code in diagnoses[:most]}
            hits += sum(not found.isdisjoint(categories) for categories in true)
            offered += len(found)
        print(f"{name:<10} recall {hits / total:.3f}, {offered / len(gold):.1f} categories a note")


if __name__ == "__main__":
    main()
