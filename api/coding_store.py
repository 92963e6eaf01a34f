"""Code systems and codings in the graph: committing, reviewing and erasing."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Self

from pyoxigraph import NamedNode

from ..extractors.codes.code_system import SYSTEMS, CodeSystem
from ..extractors.codes.data.records import checked_span
from ..extractors.codes.note import Note, Span
from ..kg.change import Change
from ..kg.classifications import Classification, is_installed, is_placeholder
from ..kg.coding import Assignment, Coding, text_digest
from ..kg.coding_reviews import has_other_text, recoded, reviewed
from ..kg.codings import (
    CodingSummary,
    coding_triples,
    nodes_ever,
    read_coding,
    read_summaries,
    stored_nodes,
)
from ..kg.errors import InputError, listing
from ..kg.history import Commit
from ..kg.mappings import Matches
from ..kg.nodes import term_node
from ..kg.terms import put_term, read_term
from ..ontology.term import Term
from .workspace import Workspace


@dataclass(frozen=True, slots=True)
class Committed:
    # As they are stored now, with the decisions of earlier reviews.
    codings: list[Coding]
    # None where nothing changed.
    commit: Commit | None


class CodingStore:
    """A coding is given by its note's id. `system` is needed only where a note has two."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._classifications = {name: Classification(self._store, name) for name in SYSTEMS}
        self._systems: dict[str, tuple[list[Term], CodeSystem]] = {}

    def within(self, workspace: Workspace) -> Self:
        """For another author. It shares the loaded code systems and coders, which take seconds."""
        other = copy(self)
        other._workspace = workspace
        return other

    def system(self, name: str = "icd9cm") -> CodeSystem:
        """With the editors' changes. It need not be installed."""
        name = system_name(name)
        with self._store.session():
            terms = self._classifications[name].terms()
            if name not in self._systems or self._systems[name][0] is not terms:
                self._systems[name] = terms, CodeSystem(name, terms)
            return self._systems[name][1]

    def edited_matches(self) -> Matches:
        """The mappings to ICD-9-CM that replace the shipped ones, where editors changed a code."""
        with self._store.session():
            return self._classifications["icd10cm"].edited_matches()

    def install(self, system: str) -> Commit | None:
        """Puts a classification into the graph, unless it is there. `commit` does so by itself."""
        with self._store.session():
            if is_installed(self._store, system_name(system)):
                return None
            author, reason = self._workspace.author, f"Install {SYSTEMS[system]}"
            return self._workspace.gate.install(system, author=author, reason=reason)

    def commit(
        self, codings: Sequence[Coding], *, keep_text: bool = False, amended: bool = False
    ) -> Committed:
        """All or nothing. `amended` lets the reviews of a note stand although its text changed."""
        if len({(coding.system, coding.note_id) for coding in codings}) < len(codings):
            raise InputError("Two of the codings are of one note. Commit one of them.")
        with self._store.session():
            pairs = [(read_coding(self._store, c.system, c.note_id), c) for c in codings]
            if not amended:
                _refuse_other_texts(pairs)
            for system in sorted({coding.system for coding in codings}):
                self.install(system)
            merged = [recoded(old, c if keep_text else replace(c, text=None)) for old, c in pairs]
            return self._put(merged, f"Code {len(codings):,} note{'s' * (len(codings) != 1)}")

    def stored(self, system: str | None = None) -> list[CodingSummary]:
        with self._store.session():
            return [found for name in _names(system) for found in read_summaries(self._store, name)]

    def get(self, note_id: str, system: str | None = None, *, text: str | None = None) -> Coding:
        """`text` is the note's, for quoting the evidence where the graph does not keep it."""
        with self._store.session():
            found = [c for name in _names(system) if (c := read_coding(self._store, name, note_id))]
        if not found:
            raise _no_coding(note_id)
        if len(found) > 1:
            raise InputError(f'"{note_id}" is coded in both systems. Choose one with --system.')
        if text is not None and found[0].digest not in (None, text_digest(text)):
            raise InputError(
                f'The text of "{note_id}" is not the one that was coded, so the offsets would '
                "point at other words. Give the same text, or code the note again."
            )
        return found[0] if text is None else replace(found[0], text=text)

    def review(
        self,
        note_id: str,
        system: str | None = None,
        *,
        accept: Iterable[str] = (),
        reject: Iterable[str] = (),
        add: Iterable[str] | Mapping[str, Sequence[Span]] = (),
        reset: Iterable[str] = (),
        rest: str | None = None,
    ) -> Committed:
        """Decides on codes in one commit. `rest` is accept or reject, for all that are undecided.

        `add` takes codes that were not proposed, with evidence if any. `reset` undoes decisions.
        """
        if rest not in (None, "accept", "reject"):
            raise InputError(f'The rest can be "accept" or "reject", not "{rest}".')
        with self._store.session():
            coding = self.get(note_id, system)
            codes = self.system(coding.system)
            additions = add if isinstance(add, Mapping) else dict.fromkeys(add, ())
            stated = {"accepted": accept, "rejected": reject, "proposed": reset}
            wanted = [
                (_entry(coding, codes, c), status) for status in stated for c in stated[status]
            ]
            wanted += [(_added(coding, codes, *each), "accepted") for each in additions.items()]  # type: ignore[arg-type]
            statuses = {entry.code: status for entry, status in wanted}
            if torn := [entry.code for entry, status in wanted if statuses[entry.code] != status]:
                raise InputError(f"There are two decisions on {torn[0]}. Make one.")
            others = [e for e in coding.with_status("proposed") if rest and e.code not in statuses]
            decisions = dict(wanted) | dict.fromkeys(others, f"{rest}ed")
            now = datetime.now(UTC).replace(microsecond=0)
            changed = reviewed(coding, decisions, self._workspace.author, now)
            return self._put([changed], "Review the codes of a note")

    def reviewed_notes(self, system: str = "icd9cm", texts: Iterable[Note] = ()) -> list[Note]:
        """For training: the notes whose review left no code undecided, with the accepted codes.

        `texts` supplies the notes whose text the graph does not keep.
        """
        supplied = {(note.id, text_digest(note.text)): note for note in texts}
        with self._store.session():
            codings = [self.get(s.note_id, system) for s in self.stored(system) if s.is_reviewed]
        notes = []
        for coding in codings:
            kept = Note(coding.note_id, coding.text) if coding.text else None
            if note := supplied.get((coding.note_id, coding.digest or ""), kept):
                accepted = coding.with_status("accepted")
                evidence = {entry.code: entry.evidence for entry in accepted if entry.evidence}
                notes.append(
                    replace(note, codes=tuple(e.code for e in accepted), evidence=evidence)
                )
        if lacking := len(codings) - len(notes):
            warnings.warn(
                f"Left out {lacking:,} reviewed notes whose text the graph does not keep. Supply "
                "the texts that were coded, or commit with --keep-text.",
                stacklevel=2,
            )
        return notes

    def erase(self, note_ids: str | Iterable[str]) -> int:
        """Removes notes from the graph, its history and its files, and returns their number."""
        with self._store.session():
            ids = [note_ids] if isinstance(note_ids, str) else note_ids
            nodes = {note_id: nodes_ever(self._store, note_id) for note_id in ids}
            if unknown := [note_id for note_id in nodes if not nodes[note_id]]:
                problems = [str(_no_coding(note_id)) for note_id in unknown]
                raise listing(problems, "Nothing was erased.")
            if nodes:
                self._store.purge(set().union(*nodes.values()))
        return len(nodes)

    def _put(self, codings: Sequence[Coding], reason: str) -> Committed:
        """The reason outlasts an erasure, so it must not name a note."""
        change = Change()
        systems = {name: self.system(name) for name in {coding.system for coding in codings}}

        @cache
        def node_of(system: str, code: str) -> NamedNode:
            codes = systems[system]
            if code not in codes:
                self._place_unlisted(change, codes, code)
            return term_node(codes.kind(code), codes.term_id(code))

        for coding in codings:
            standing = {entry.code for entry in coding.with_status("proposed", "accepted")}
            above = {node for code in standing for node in systems[coding.system].ancestors(code)}
            closed = replace(coding, ancestors=tuple(above - standing))
            change.delete(stored_nodes(self._store, coding.system, coding.note_id))
            change.put(coding_triples(closed, lambda code, s=coding.system: node_of(s, code)))
        commit = self._workspace.commit(change, reason).commit
        return Committed([self.get(coding.note_id, coding.system) for coding in codings], commit)

    def _place_unlisted(self, change: Change, codes: CodeSystem, code: str) -> None:
        """A retired or incomplete code gets a placeholder under its nearest ancestor."""
        kind, parent = codes.kind(code), codes.parent(code)
        if code not in codes.readings(code, kind):
            raise InputError(f'"{code}" is not a dotted code of {SYSTEMS[codes.name]}.')
        term = read_term(self._store, kind, codes.term_id(code))
        term = term or Term(kind, codes.term_id(code), code)
        if parent and is_placeholder(term):
            term = replace(term, parents=(*term.parents, codes.term_id(parent)))
        put_term(self._store, change, term)


def system_name(name: str) -> str:
    return CodeSystem(str(name), ()).name


def _names(system: str | None) -> list[str]:
    return [system_name(system)] if system else list(SYSTEMS)


def _no_coding(note_id: str) -> InputError:
    return InputError(f'There is no coding of a note "{note_id}". See `codings list`.')


def _refuse_other_texts(pairs: Iterable[tuple[Coding | None, Coding]]) -> None:
    """Ids such as 1 recur in other files, and one patient's codes must not pass to another."""
    if problems := [
        f'"{new.note_id}" was reviewed with another text.'
        for old, new in pairs
        if old and has_other_text(old, new) and old.with_status("accepted", "rejected")
    ]:
        advice = "Give a different note an id of its own, or pass --amended for the same one."
        raise listing(problems, f"Nothing was stored. {advice}")


def _entry(coding: Coding, codes: CodeSystem, written: str) -> Assignment:
    own = {entry.code: entry for entry in coding.codes}
    found = [code for code in codes.readings(written) if code in own]
    if not found:
        raise InputError(f'"{written}" is not among the codes of the note. Add it to accept it.')
    return own[found[0] if len(found) == 1 else _spelled(codes, written)]


def _spelled(codes: CodeSystem, written: str) -> str:
    return written if written in codes else codes.spell(written)


def _added(coding: Coding, codes: CodeSystem, written: str, spans: Sequence[Span]) -> Assignment:
    code = _spelled(codes, written)
    entry = next((entry for entry in coding.codes if entry.code == code), None)
    if entry is None and code not in codes:
        raise InputError(f"{SYSTEMS[codes.name]} has no code {code}. Try `codings search`.")
    entry = entry or Assignment(code, codes.label(code), proposed=False)
    length = len(coding.text) if coding.text else None
    evidence = tuple(checked_span(span, length, code) for span in spans)
    return replace(entry, evidence=evidence or entry.evidence)
