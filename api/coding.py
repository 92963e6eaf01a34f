"""Coding clinical notes, auditing what was billed, and measuring a coder."""

import heapq
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

from ..extractors.codes.audit import LEAST_READING, AuditLine, audit_coding
from ..extractors.codes.budgets.budget import Budget
from ..extractors.codes.code_system import SYSTEMS, CodeSystem
from ..extractors.codes.data.labels import spelled_list
from ..extractors.codes.data.records import note_from_record
from ..extractors.codes.default.phrases import listed_phrases
from ..extractors.codes.note import Note
from ..kg.coding import Coding
from ..kg.coding_reviews import has_other_text, recoded
from ..kg.codings import read_coding
from ..kg.errors import InputError
from .billed import billed_diagnoses
from .coding_store import CodingStore
from .workspace import FilePath, Workspace

if TYPE_CHECKING:
    from ..extractors.codes.coder import Coder
    from ..extractors.codes.evaluation.metrics import Evaluation
    from ..extractors.codes.scored import Scored

# Files and folders, notes, or records such as {"id": "n1", "text": "..."}.
NoteSource = FilePath | Note | Mapping[str, Any]
Notes = NoteSource | Iterable[NoteSource]


class ClinicalCoding(CodingStore):
    """`graph.coding`. Only `commit`, `review`, `erase` and `install` change the graph."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._coders: dict[str, tuple[object, Coder]] = {}
        self._scoring = RLock()

    def read(self, notes: Notes, system: str | None = None) -> list[Note]:
        """With a `system`, the notes' labels are read too, as its codes."""
        from ..extractors.codes.data.notes import distinct_notes, read_notes

        codes = self.system(system) if system else None
        sources = [notes] if isinstance(notes, str | os.PathLike | Note | Mapping) else list(notes)
        paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        if len(paths) == len(sources):
            return read_notes(paths, codes, self._workspace.progress)
        if paths:
            raise InputError("Give either files or notes, not both.")
        placed = ((f"note {number}", source) for number, source in enumerate(sources, 1))
        return distinct_notes(
            (place, each if isinstance(each, Note) else note_from_record(each, place, codes))  # type: ignore[arg-type]
            for place, each in placed
        )

    def score(
        self,
        notes: Notes | None,
        *,
        system: str | None = None,
        model: FilePath | None = None,
        lexical: bool = False,
        device: str | None = None,
        scores: FilePath | None = None,
    ) -> "Scored":
        """By the default coder, a trained `model`, or an outside model's file of `scores`.

        `system` is by default the model's, else ICD-9-CM. `lexical` does without the encoder.
        """
        from ..extractors.codes.data.score_files import read_scores
        from ..extractors.codes.scored import Scored

        if sum(map(bool, (model, lexical, scores))) > 1:
            raise InputError("Choose one of --model, --lexical and --scores.")
        given = None if scores and notes is None else self.read(notes or ())
        codes = self.system(_system_of(system, model))
        if scores:
            rows, found = read_scores(Path(scores), codes, given)
            return Scored(rows, found, codes, Path(scores).name, has_fixed_codes=True)
        with self._scoring:
            coder = self._coder(codes, model, lexical, device)
            found = coder.score(given or [], self._workspace.progress)
        return Scored(
            given or [], found, codes, coder.name, coder.calibration, would_find=coder.would_find
        )

    def code(self, notes: Notes, budget: Budget | None = None, **scoring: Any) -> list[Coding]:
        """A coding for each note, in their order. `scoring` is as for `score`."""
        return self.score(notes, **scoring).choose(budget)

    def search(self, text: str, system: str = "icd9cm", *, limit: int = 20) -> dict[str, str]:
        """Titles by code: for the start of a code, else for the words of any of its names."""
        codes, words = self.system(system), text.lower().split()
        start = text.strip().upper()
        # With its dot, 38.9 is a procedure and no start of the diagnosis 389.
        starting = (
            c for c in codes if (c if "." in start else c.replace(".", "")).startswith(start)
        )
        found = list(islice(starting, limit if words else 0))
        if words and not found:
            names = chain(
                ((n, c) for c in codes for n in (codes.label(c), *codes.synonyms(c))),
                ((p.text, c) for p in listed_phrases(codes.name) for c in p.codes if c in codes),
            )
            hits = [(len(n), c) for n, c in names if all(map(n.lower().__contains__, words))]
            found = [*dict.fromkeys(code for _, code in heapq.nsmallest(5 * limit, hits))][:limit]
        return {code: codes.label(code) for code in found}

    def audit(
        self, notes: Notes, billed: Mapping[str, Sequence[str]] | None = None, **scoring: Any
    ) -> list[AuditLine]:
        """`billed` has the diagnoses by note id; by default they are the notes' own `codes`.

        Decisions of a stored review count before the model's scores.
        """
        scoring["system"] = _system_of(scoring.get("system"), scoring.get("model"))
        codes = self.system(scoring["system"])
        given = self._labelled(notes, codes.name) if billed is None else self.read(notes)
        diagnoses = {note.id: _billed_diagnoses(note, billed, codes) for note in given}
        scored = self.score(given, **scoring)
        lines = []
        readings = scored.choose(Budget(threshold=min(LEAST_READING, scored.floor)))
        for note, coding in zip(given, readings, strict=True):
            with self._store.session():
                stored = read_coding(self._store, codes.name, coding.note_id)
            if stored and not has_other_text(stored, coding):
                coding = recoded(stored, coding)
            lines += audit_coding(note, coding, diagnoses[note.id], scored)
        return lines

    def audit_claims(
        self, notes: Notes, claims: Iterable[FilePath], **scoring: Any
    ) -> list[AuditLine]:
        """Audits each note against the claim that has its id, in the system of that claim."""
        given, lines = self.read(notes), []
        for system, billed in billed_diagnoses(claims, given).items():
            stated = scoring.get("system") or scoring.get("model")
            if stated and _system_of(scoring.get("system"), scoring.get("model")) != system:
                raise InputError(
                    f'The claim "{next(iter(billed))}" bills {SYSTEMS[system]} codes. Name a '
                    "model of that system, or leave out --system and --model."
                )
            own = [note for note in given if note.id in billed]
            lines += self.audit(own, billed, **scoring | {"system": system})
        order = {note.id: number for number, note in enumerate(given)}
        return sorted(lines, key=lambda line: order[line.note_id])

    def evaluate(self, notes: Notes, **scoring: Any) -> "Evaluation":
        """Measures a coder on labelled notes."""
        from ..extractors.codes.evaluation.metrics import Evaluation

        scoring["system"] = _system_of(scoring.get("system"), scoring.get("model"))
        given = self._labelled(notes, scoring["system"])
        if not any(note.codes for note in given):
            raise InputError("No note has a code, so there is nothing to measure.")
        if model := scoring.get("model"):
            from ..extractors.codes.trained.loading import learned_notes

            if seen := learned_notes(Path(model), given):
                warnings.warn(
                    f"The model learned from {seen:,} of these {len(given):,} notes, so the "
                    "figures flatter it. Measure on other notes.",
                    stacklevel=2,
                )
        return Evaluation(self.score(given, **scoring))

    def _labelled(self, notes: Notes, system: str) -> list[Note]:
        given = self.read(notes, system)
        if bare := [note.id for note in given if note.codes is None]:
            raise InputError(
                f'{len(bare):,} of the notes have no "codes", such as "{bare[0]}". Add them, as '
                'in "codes": ["428.0"].'
            )
        return given

    def _coder(
        self, codes: CodeSystem, model: FilePath | None, lexical: bool, device: str | None
    ) -> "Coder":
        """The last one of each system is kept, since loading takes longer than coding a note."""
        files = sorted((f, f.stat().st_mtime_ns) for f in Path(model).glob("*")) if model else None
        key = codes, files, lexical, device
        if self._coders.get(codes.name, (None,))[0] != key:
            if model:
                from ..extractors.codes.trained.loading import load_coder

                self._coders[codes.name] = key, load_coder(Path(model), codes, device=device)
            else:
                from ..extractors.codes.default.coder import DefaultCoder

                default = cast("Coder", DefaultCoder(codes, neural=not lexical))
                self._coders[codes.name] = key, default
        return self._coders[codes.name][1]


def _system_of(system: str | None, model: FilePath | None) -> str:
    if model and not system:
        from ..extractors.codes.trained.loading import model_system

        return model_system(Path(model))
    return system or "icd9cm"


def _billed_diagnoses(
    note: Note, billed: Mapping[str, Sequence[str]] | None, codes: CodeSystem
) -> list[str]:
    if billed is None:
        return [code for code in note.codes or () if codes.kind(code) == "diagnosis"]
    if note.id not in billed:
        raise InputError(f'No billed diagnoses were given for the note "{note.id}".')
    place = f'The claim of "{note.id}"'
    return list(dict.fromkeys(spelled_list(list(billed[note.id]), codes, place, "diagnosis")))
