"""Coding notes, spending a budget of codes, and training a coder."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from benefitgraph.api import BenefitGraph, hybrid

from ..feature import Feature
from ..inputs import new_number, new_path
from ..inputs.notes import leaf_titles, notes, notes_file
from ..server import Server

_MIMIC_CODES = 8_929
_BUDGET, _FEWEST, _MOST = 18, 5, 27


@dataclass(kw_only=True)
class OnNotes(Feature):
    """Each measurement has new notes, so that no cache knows them."""

    unit: str = "notes"
    words: int = 1_500

    def prepare(self) -> None:
        self.file, self.out = notes_file(self.size, self.words, new_number()), new_path("out")


class Code(OnNotes):
    def command(self) -> list:
        return ["code", self.file]

    def python(self, graph: BenefitGraph) -> None:
        graph.coding.code(self.file)

    def http(self, server: Server) -> None:
        server.job("/api/coding/files", {"notes": self.file})

    def baseline(self) -> None:
        for note in self.file.read_text(encoding="utf-8").lower().splitlines():
            assert [code for code, title in leaf_titles().items() if title in note]


class Commit(OnNotes):
    def command(self) -> list:
        return ["code", self.file, "--lexical", "--commit"]

    def python(self, graph: BenefitGraph) -> None:
        graph.coding.commit(graph.coding.code(self.file, lexical=True))

    def http(self, server: Server) -> None:
        server.job("/api/coding/files", {"notes": self.file}, lexical=True, commit=True)


class Audit(OnNotes):
    """HTTP takes a note at a time."""

    def prepare(self) -> None:
        seed = new_number()
        self.notes = notes(self.size, self.words, seed)
        self.file = notes_file(self.size, self.words, seed)

    def command(self) -> list:
        return ["audit", self.file, "--lexical", "--json"]

    def python(self, graph: BenefitGraph) -> None:
        graph.coding.audit(self.file, lexical=True)

    def http(self, server: Server) -> None:
        for note in self.notes:
            billed = {"text": note["text"], "billed": note["codes"], "lexical": True}
            server.post("/api/coding/audit", json=billed)


class Evaluate(OnNotes):
    def command(self) -> list:
        return ["evaluate", "codes", self.file, "--lexical"]

    def python(self, graph: BenefitGraph) -> None:
        graph.coding.evaluate(self.file, lexical=True).figures(_BUDGET)


class BuildIndex(OnNotes):
    """The first use after an install."""

    def python(self, graph: BenefitGraph) -> None:
        os.environ["BENEFITGRAPH_CACHE"] = str(self.out)
        graph.coding.code(self.file, lexical=True)


class Train(OnNotes):
    def command(self) -> list:
        return ["train", "codes", self.file, "--out", self.out]

    def python(self, graph: BenefitGraph) -> None:
        graph.code_training.train(self.file, out=self.out)


class Hybrid(Feature):
    """On scores for as many codes as MIMIC-III has."""

    def load(self) -> None:
        _scores(self.size)

    def python(self, _: BenefitGraph) -> None:
        hybrid(_scores(self.size), _BUDGET, min_k=_FEWEST, max_k=_MOST)

    def baseline(self) -> None:
        """Sorts every row, gives each note its fewest codes, and sorts the cells that compete."""
        scores = _scores(self.size)
        order = np.argsort(-scores, axis=1)[:, :_MOST]
        contested = np.take_along_axis(scores, order[:, _FEWEST:], axis=1)
        best = np.argsort(-contested, axis=None)[: (_BUDGET - _FEWEST) * len(scores)]
        rows, ranks = np.unravel_index(best, contested.shape)
        chosen = np.zeros(scores.shape, bool)
        np.put_along_axis(chosen, order[:, :_FEWEST], True, axis=1)
        chosen[rows, order[rows, _FEWEST + ranks]] = True


@cache
def _scores(notes: int) -> np.ndarray:
    """As a model's: most codes are rare, and some notes have more codes than others."""
    random = np.random.default_rng(0)
    logits = random.standard_normal((notes, _MIMIC_CODES), np.float32) * 2 - 9
    logits += random.normal(0, 1.5, _MIMIC_CODES) + random.normal(0, 0.5, (notes, 1))
    return 1 / (1 + np.exp(-logits))


@dataclass(kw_only=True)
class Laat(Feature):
    """At the paper's size, on notes of about 1,500 words. Training is one epoch."""

    usual: int = 8
    unit: str = "notes"
    by_default: bool = False
    baseline_name: str = "a plain LAAT on padded batches"
    trains: bool

    def python(self, _: BenefitGraph) -> None:
        race = _race(self.size)
        race.train_ours() if self.trains else race.predict_ours(race.notes)

    def baseline(self) -> None:
        race = _race(self.size)
        race.train_plain() if self.trains else race.predict_plain(race.notes)

    def load(self) -> None:
        _race(self.size)


@cache
def _race(notes: int) -> Any:
    from ..laat import Race

    return Race(notes, words=1_500, labels=1_000, hidden=512, seed=0)


FEATURES = [
    Audit(name="audit", usual=1),
    Commit(name="code-commit", usual=1),
    Code(name="code", usual=2, baseline_name="a plain search for titles"),
    Evaluate(name="evaluate-codes", usual=2, by_default=False),
    BuildIndex(name="code-index", unit="", warms_up=False, by_default=False),
    Train(name="train-codes", usual=10, words=100, warms_up=False),
    Hybrid(name="budget", usual=100, unit="notes", repeats=3, baseline_name="a plain sort"),
    Laat(name="laat-predict", trains=False),
    Laat(name="laat-train", trains=True),
]
