"""Times the default coder on notes of 1,500 words, beside a plain search for every title.

usage: python benchmarks/coding.py [NOTES.jsonl]

Notes are joined to that length: the test summaries, or the file's. The run starts with empty
caches, and codes one note at a time, so that no work is shared between notes.
"""

import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from benefitgraph.extractors.codes.code_system import CodeSystem
from benefitgraph.extractors.codes.coder import Calibration, Scores
from benefitgraph.extractors.codes.default.coder import DefaultCoder
from benefitgraph.extractors.codes.default.titles import stated_part
from benefitgraph.extractors.codes.note import Note

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from code_systems import code_system
from summaries import measure, summaries

WORDS = 1_500
WARM_UP, TIMED = 3, 30

Scorer = Callable[[Sequence[Note]], Scores]


def long_notes(texts: list[str]) -> Iterator[Note]:
    chance = random.Random(0)
    parts: list[str] = []
    while True:
        for text in chance.sample(texts, len(texts)):
            parts.append(text)
            if sum(len(part.split()) for part in parts) >= WORDS:
                yield Note("long", "\n\n".join(parts))
                parts = []


def title_search(system: CodeSystem) -> Scorer:
    titles = [stated_part(system.label(code)) for code in system.leaves]

    def score(notes: Sequence[Note]) -> Scores:
        texts = (note.text.lower() for note in notes)
        found = [[bool(title) and title in text for title in titles] for text in texts]
        return Scores(system.leaves, np.array(found, np.float32))

    return score


def report(name: str, system: CodeSystem, make: Callable[[], Scorer], notes: list[Note]) -> None:
    start = time.perf_counter()
    score = make()
    score(notes[:WARM_UP])
    ready = time.perf_counter()
    for note in notes[WARM_UP:]:
        score([note])
    rate = TIMED / (time.perf_counter() - ready)
    accuracy = ""
    if system.name == "icd9cm":
        labelled = summaries()
        scores = score(labelled)
        fitted = Calibration.fit(scores, [note.codes for note in labelled])
        accuracy = "{MAP:>8.3f}{F1:>8.3f}".format_map(measure(scores, labelled, fitted.threshold))
    print(f"{system.name:<9}{name:<34}{ready - start:>9.1f}{rate:>9.1f}{accuracy}", flush=True)


def main() -> None:
    texts = [note.text for note in summaries()]
    if len(sys.argv) > 1:
        lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
        texts = [json.loads(line)["text"] for line in lines if line]
    notes = list(islice(long_notes(texts), WARM_UP + TIMED))
    print(f"{'':<43}{'start, s':>9}{'notes/s':>9}{'MAP':>8}{'F1':>8}  (on the summaries)")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["BENEFITGRAPH_CACHE"] = cache
        for system in map(code_system, ("icd9cm", "icd10cm")):
            coders = {
                "plain search for titles": lambda s=system: title_search(s),
                "lexical, building the index": lambda s=system: DefaultCoder(s, neural=False).score,
                "lexical, index cached": lambda s=system: DefaultCoder(s, neural=False).score,
                "default, index cached": lambda s=system: DefaultCoder(s).score,
            }
            for name, make in coders.items():
                report(name, system, make, notes)


if __name__ == "__main__":
    main()
