"""Rebuilds the shipped model from the corpus.

python -m benefitgraph.extractors.rules.training.rebuild
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress

from ....kg.files.rule_records import rule_from_record
from ....kg.rule import Rule
from ....kg.terminology import Terminology
from ....ontology.builtin import builtin_terms
from ...encoders import DEFAULT_ENCODER
from ..assembly.facts import read_facts, term_kind
from ..linking.in_context import ContextLinker
from ..markup import Mark, MarkedPassage, read_corpus_file
from ..mention import CAVEAT, Mention
from ..neural import folder as disk
from ..neural.model import RuleModel
from ..options import METHODS, ExtractionOptions
from ..pipeline import RuleExtractor
from ..wording import plain
from .bench import Bench
from .calibration import fit_confidence
from .descent import Schedule
from .examples import Example, example_of, read_corpus
from .fitting import fit
from .gold import GoldPassage
from .scoring import Score, score_spans

_SCHEDULE = Schedule(epochs=20, learning_rate=3e-4, batch_tokens=4096)
_ADDING = Schedule(epochs=7, learning_rate=1.2e-4, batch_tokens=2048)


def corpus_gold(corpus: Sequence[MarkedPassage], terminology: Terminology) -> list[GoldPassage]:
    """The rules that the marks state. The corpus names no term ids, so its names are linked."""
    # Each passage comes from a document of its own.
    passages = [replace(marked.passage, document=marked.passage.id) for marked in corpus]
    gold = []
    for marked, passage, reader in zip(
        corpus, passages, RuleExtractor(terminology).readers(passages), strict=True
    ):
        by_rule: dict[str, list[Mark]] = defaultdict(list)
        for mark in marked.marks:
            by_rule[mark.rule].append(mark)
        text = plain(passage.full_text)
        whole = (marks for marks in by_rule.values() if all(m.condition != CAVEAT for m in marks))
        rules = tuple(_rule(marks, text, reader.linker) for marks in whole)
        gold.append(GoldPassage(passage, rules))
    return gold


def _rule(marks: list[Mark], text: str, linker: ContextLinker) -> Rule:
    record: dict[str, Any] = {"id": marks[0].rule, "type": "service_limitation", "unlinked": {}}
    for mark in marks:
        if mark.condition == "period":
            record["period_amount"], record["period_unit"] = str(mark.value).split()
        elif mark.condition in ("per", "requires", "does_not_require", "unless"):
            record.setdefault(mark.condition, []).append(mark.value)
        elif mark.value:
            record[mark.condition] = mark.value
    names = [Mention(m.condition, m.start, m.end) for m in marks if term_kind(m.condition)]
    for fact in read_facts(names, text, linker):
        (record if fact.linked else record["unlinked"]).setdefault(fact.condition, []).append(
            fact.value
        )
    return rule_from_record(record)


def train_on_corpus(encoder: str, epochs: int | None, terminology: Terminology) -> RuleModel:
    torch.manual_seed(0)
    model = RuleModel.untrained(encoder)
    examples = [example_of(marked) for marked in read_corpus(validation=False)]
    schedule = _SCHEDULE._replace(epochs=epochs or _SCHEDULE.epochs)
    _fit(model, examples, [], schedule, terminology)
    model.settings["training"] = {"passages": len(examples), "epochs": schedule.epochs}
    return model


def add_to_shipped(
    files: Sequence[Path], epochs: int | None, terminology: Terminology
) -> RuleModel:
    """Teaches the shipped model new files, with as many other passages of the corpus."""
    model = RuleModel.load()
    added = [marked for file in files for marked in read_corpus_file(file)]
    ids = {marked.passage.id for marked in added}
    known = [example_of(m) for m in read_corpus(validation=False) if m.passage.id not in ids]
    schedule = _ADDING._replace(epochs=epochs or _ADDING.epochs)
    before = {name: weight.clone() for name, weight in model.network.state_dict().items()}
    _fit(model, list(map(example_of, added)), known, schedule, terminology)
    # Halfway back, it keeps more of what it knew than it loses of the new files.
    for name, weight in model.network.state_dict().items():
        if weight.shape == before[name].shape:
            weight.lerp_(before[name], 0.5)
    rounds = model.settings["training"].setdefault("added", [])
    rounds.append({"passages": len(added), "epochs": schedule.epochs})
    return model


def _fit(
    model: RuleModel,
    examples: Sequence[Example],
    rehearsed: Sequence[Example],
    schedule: Schedule,
    terminology: Terminology,
) -> None:
    with Progress(console=Console(stderr=True)) as display:
        bar = display.add_task("Training")
        fit(
            model,
            examples,
            schedule,
            rehearsed=rehearsed,
            terms=terminology,
            progress=lambda _, done, total: display.update(bar, completed=done, total=total),
        )


def calibrate(folder: Path, terminology: Terminology) -> None:
    """Fits confidence on the validation files, and prints the scores on them."""
    model = RuleModel.load(folder)
    corpus = read_corpus(validation=True)
    bench = Bench(corpus_gold(corpus, terminology), terminology, model)
    model.settings["calibration"] = fit_confidence(bench)
    for method in METHODS:
        scores = bench.score(ExtractionOptions(method))
        print(
            f"{method:<6} F1: rules {scores.rules.f1:.3f}, facts {scores.facts.f1:.3f}, "
            f"exact {scores.exact.f1:.3f}"
        )
    examples = [example_of(marked) for marked in corpus]
    pairs = zip(model.predict([example.passage for example in examples]), examples, strict=True)
    spans = sum((score_spans(found.mentions, known.mentions) for found, known in pairs), Score())
    print(f"spans  F1: {spans.f1:.3f}")
    disk.write_description(folder, replace(disk.read_description(folder), settings=model.settings))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a rule model on the corpus alone.")
    parser.add_argument("--out", type=Path, default=disk.SHIPPED)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--epochs", type=int)
    parser.add_argument(
        "--add", type=Path, nargs="+", metavar="FILE", help="teach the shipped model new files"
    )
    parser.add_argument(
        "--calibrate-only", action="store_true", help="keep the weights; for when patterns change"
    )
    arguments = parser.parse_args()
    disk.check_destination(arguments.out)
    terminology = Terminology(builtin_terms())
    if not arguments.calibrate_only:
        model = (
            add_to_shipped(arguments.add, arguments.epochs, terminology)
            if arguments.add
            else train_on_corpus(arguments.encoder, arguments.epochs, terminology)
        )
        model.save(arguments.out, compact=True)
    calibrate(arguments.out, terminology)


if __name__ == "__main__":
    main()
