"""Times the default extraction beside the pipeline of Picco et al., on the same passages.

    python benchmarks/extraction.py [DOCUMENT...] [--most N] [--ours-only]

The paper's pipeline is a BERT-base classifier on every passage, then a BERT-base span model on
those that pass, in batches of 8. Its weights were never published. Untrained heads take the same
time, and our classifier says which passages pass. It reads a passage without its context and
assembles no rules, while our time includes patterns, linking, assembly and suggestions.
"""

import argparse
import os
import resource
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import torch
from benefitgraph.extractors.documents.reading import read_document
from benefitgraph.extractors.encoders import load_encoder
from benefitgraph.extractors.rules.neural.model import RuleModel
from benefitgraph.extractors.rules.pipeline import extract_rules
from benefitgraph.extractors.rules.training.examples import read_corpus
from benefitgraph.kg.passage import Passage
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.builtin import builtin_terms

PAPER_ENCODER = "google-bert/bert-base-uncased"
PAPER_BATCH_SIZE = 8
PAPER_LABELS = 27


class PaperPipeline:
    """One encoder in memory stands for both models."""

    def __init__(self) -> None:
        self._bert = load_encoder(PAPER_ENCODER)
        width = self._bert.network.config.hidden_size
        self._classifier = torch.nn.Linear(width, 2)
        self._spans = torch.nn.Linear(width, PAPER_LABELS)

    @torch.inference_mode()
    def run(self, passages: Sequence[Passage], passed: Sequence[Passage]) -> None:
        for head, inputs in ((self._classifier, passages), (self._spans, passed)):
            for first in range(0, len(inputs), PAPER_BATCH_SIZE):
                texts = [passage.text for passage in inputs[first : first + PAPER_BATCH_SIZE]]
                batch = self._bert.tokenizer(
                    texts, padding=True, truncation=True, return_tensors="pt"
                )
                head(self._bert.network(**batch).last_hidden_state)


def choose_passages(documents: list[Path], most: int) -> list[Passage]:
    passages = [passage for document in documents for passage in read_document(document)]
    passages = passages or [marked.passage for marked in read_corpus(validation=True)]
    kept = Random(0).sample(range(len(passages)), min(most or len(passages), len(passages)))
    return [passages[index] for index in sorted(kept)]


def measure(name: str, count: int, work: Callable[[], object]) -> float:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    print(f"{name:<32}{wall:>9.1f}{cpu:>9.1f}{count / wall:>12.1f}{peak:>16,.0f}")
    return wall


def main() -> None:
    parser = argparse.ArgumentParser(description="Time rule extraction.")
    parser.add_argument("documents", nargs="*", type=Path, help="default: the validation corpus")
    parser.add_argument("--most", type=int, default=300, help="passages to draw; 0 for all")
    parser.add_argument("--ours-only", action="store_true", help="skip the paper's pipeline")
    arguments = parser.parse_args()
    passages = choose_passages(arguments.documents, arguments.most)
    count = len(passages)
    terminology = Terminology(builtin_terms())
    model = RuleModel.load(device="cpu")
    model.predict(passages[:PAPER_BATCH_SIZE])
    print(f"{count:,} passages, {torch.get_num_threads()} threads; loading is not timed")
    print(f"{'':<32}{'seconds':>9}{'CPU s':>9}{'passages/s':>12}{'peak MB so far':>16}")
    with TemporaryDirectory() as empty_cache:
        os.environ["BENEFITGRAPH_CACHE"] = empty_cache
        ours = measure(
            "Default extraction", count, lambda: extract_rules(passages, terminology, model=model)
        )
    if arguments.ours_only:
        return
    found = []
    measure("Our model on every passage", count, lambda: found.extend(model.predict(passages)))
    passed = [p for p, said in zip(passages, found, strict=True) if said.rule_probability >= 0.5]
    paper = PaperPipeline()
    paper.run(passages[:PAPER_BATCH_SIZE], [])
    theirs = measure("The paper's pipeline", count, lambda: paper.run(passages, passed))
    print(f"{len(passed):,} passages passed the classifier. Speed-up: {theirs / ours:.1f} times.")


if __name__ == "__main__":
    main()
