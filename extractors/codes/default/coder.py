"""The default backbone."""

import json
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ....kg.progress import Progress, no_progress
from ...encoders import Embedder
from ..code_system import CodeSystem
from ..coder import Calibration, Scores
from ..language import is_foreign
from ..note import Note
from .conventions import apply_conventions
from .detail import Detail
from .index import Index, load_index
from .kinds import kinds
from .lists import DATA
from .matching import find_mentions
from .phrases import listed_phrases
from .reading import read
from .relatives import add_relatives
from .rivalry import settle, settle_across
from .similarity import rerank
from .weighing import Finding, Scale

CALIBRATION_FILE = DATA / "calibration.json"
_MOST_CODES = 300
_NOTES_AT_ONCE = 16
# Coders infer these from numbers and from several sentences. Notes do not state their titles.
_INFERRED_KINDS = frozenset({"cause", "status", "complication"})
_MANIFESTATION = re.compile(r"\bin .*classified elsewhere")


class DefaultCoder:
    """A `Coder` that needs no training. Without `neural` it needs no encoder either."""

    def __init__(self, system: CodeSystem, *, neural: bool = True) -> None:
        self.name = "default" if neural else "default-lexical"
        self.system = system
        self._embedder = Embedder() if neural else None
        self._detail = Detail(system)
        self._index: Index | None = None

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.from_json(json.loads(CALIBRATION_FILE.read_text(encoding="utf-8")))

    def score(self, notes: Sequence[Note], progress: Progress = no_progress) -> Scores:
        """The columns are the codes that have a score in some note, all of them leaves."""
        if foreign := [note.id for note in notes if is_foreign(note.text)]:
            warnings.warn(
                f"The default coder reads only English, and {len(foreign):,} of the notes, such as "
                f'"{foreign[0]}", seem to be in another language. `train codes` learns any.',
                stacklevel=2,
            )
        if self._index is None:
            self._index = load_index(self.system, progress)
        found: list[dict[str, Finding]] = []
        for first in range(0, len(notes), _NOTES_AT_ONCE):
            found += self._findings(notes[first : first + _NOTES_AT_ONCE], self._index)
            progress("Coding notes", len(found), len(notes))
        codes = sorted({code for findings in found for code in findings})
        column_of = {code: column for column, code in enumerate(codes)}
        matrix = np.zeros((len(notes), len(codes)), np.float32)
        for row, findings in enumerate(found):
            matrix[row, [column_of[code] for code in findings]] = [
                finding.score for finding in findings.values()
            ]

        def evidence(row: int, column: int) -> Sequence[tuple[int, int]]:
            finding = found[row].get(codes[column])
            return finding.spans if finding else ()

        return Scores(codes, matrix, evidence)

    def would_find(self, note: Note, code: str) -> bool:
        is_inferred = _INFERRED_KINDS & kinds(self.system.name, code) or _MANIFESTATION.search(
            self.system.label(code)
        )
        has_phrase = not self._with_phrases.isdisjoint((code, *self.system.ancestors(code)))
        return (has_phrase or not is_inferred) and not is_foreign(note.text)

    @cached_property
    def _with_phrases(self) -> set[str]:
        phrases = (phrase for phrase in listed_phrases(self.system.name) if not phrase.is_hint)
        return {code for phrase in phrases for code in phrase.codes}

    def _findings(self, notes: Sequence[Note], index: Index) -> Iterator[dict[str, Finding]]:
        scales, mentioned = [], []
        for note in notes:
            sentences = list(read(note.text, index.also_counts_as))
            scale, mentions = Scale(self.system, self._detail, sentences), []
            for in_sentence in find_mentions(sentences, index):
                scale.discount_other_patients(in_sentence)
                settle(in_sentence)
                mentions += in_sentence
            settle_across(mentions, self.system)
            scales.append(scale)
            mentioned.append((note.text, mentions))
        if self._embedder:
            rerank(mentioned, self._embedder)
        for scale, (_, mentions) in zip(scales, mentioned, strict=True):
            findings = scale.findings(mentions)
            apply_conventions(findings, self.system)
            add_relatives(findings, self.system, index.default_leaves)
            yield dict(sorted(findings.items(), key=lambda f: (-f[1].score, f[0]))[:_MOST_CODES])
