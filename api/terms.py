"""Finding, importing and editing terms. With `dry_run`, an edit is judged and not stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..kg.change import Change
from ..kg.errors import InputError, listing
from ..kg.nodes import SKOS, family_and_id, short, term_node
from ..kg.rule import phrase_key
from ..kg.rules import rules_naming
from ..kg.schema import schema
from ..kg.stated_codes import service_ranges, with_categories
from ..kg.store import INFERRED, describe
from ..kg.terminology import Terminology, in_range
from ..kg.terms import combined, read_term, read_terminology, search_terms
from ..kg.unlinked import UnlinkedPhrase, read_phrase, read_unlinked, unlinked_node
from ..ontology.term import Term, normal_id
from ..reasoning.violations import Refused
from .effects import Effect, apply
from .proposals import ImportResult
from .term_edits import linking, merging, put_terms
from .workspace import FilePath, Workspace


@dataclass(frozen=True, slots=True)
class TermImport(ImportResult):
    effect: Effect


@dataclass(frozen=True, slots=True)
class TermUse:
    children: list[Term]
    # The policy and id of each rule that names the term, and of each that names a group above it.
    rules: list[tuple[str, str]]
    rules_through_groups: list[tuple[str, str]]


class Terms:
    """A term is given by its id. `kind` is needed only where two kinds have that id."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store

    def terminology(self) -> Terminology:
        """All terms outside ICD."""
        with self._store.session():
            return read_terminology(self._store)

    def get(self, kind: str, term_id: str) -> Term | None:
        with self._store.session():
            return read_term(self._store, kind, normal_id(kind, term_id))

    def find(self, term_id: str, *, kind: str | None = None) -> Term:
        with self._store.session():
            found = [term for k in _kinds(kind) if (term := self.get(k, term_id))]
        if not found:
            is_icd10 = term_id.lower().startswith("icd10cm:")
            command = "`codings install icd10cm` or " * is_icd10 + "`terms search`"
            raise InputError(f'There is no {kind or "term"} "{term_id}". Try {command}.')
        if len(found) > 1:
            raise _ambiguous(term_id, [term.kind for term in found])
        return found[0]

    def search(self, text: str, *, kind: str | None = None, limit: int = 20) -> list[Term]:
        """Terms whose code, label or a synonym holds all the words, the closest first."""
        with self._store.session():
            return search_terms(self._store, text, _kinds(kind), limit)

    def use(self, term: Term) -> TermUse:
        with self._store.session():
            below = (self.get(term.kind, child) for child in self.children(term.kind, term.id))
            return TermUse(list(filter(None, below)), *self.rules_using(term))

    def rules_using(self, term: Term) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """The rules that name a term, and those that name a group above it."""
        store, node = self._store, term_node(term.kind, term.id)
        with store.session():
            ranged = (group for group, held in service_ranges(store) if in_range(term.id, held))
            below = [node, *(term_node("service", g) for g in ranged if term.is_billable_service)]
            above = (describe(store, n, INFERRED).all(SKOS.broaderTransitive) for n in below)
            groups = set(below).union(*above) - {node}
            through_groups = {rule for group in groups for rule in rules_naming(store, group)}
            return rules_naming(store, node), sorted(through_groups)

    def unlinked(self, policy: str | None = None) -> list[UnlinkedPhrase]:
        with self._store.session():
            found = read_unlinked(self._store)
        return [entry for entry in found if policy is None or policy in dict(entry.rules)]

    def phrase(self, kind: str, phrase: str) -> UnlinkedPhrase | None:
        with self._store.session():
            node = unlinked_node(kind, phrase)
            return read_phrase(self._store, node) if self._store.about(node) else None

    def children(self, kind: str, term_id: str) -> list[str]:
        with self._store.session():
            below = self._store.subjects(SKOS.broader, term_node(kind, term_id))
        return sorted(family_and_id(node)[1] for node in below)

    def import_file(
        self, path: FilePath, *, kind: str | None = None, dry_run: bool = False
    ) -> TermImport:
        """All or nothing. A known term takes the file's label, and gains synonyms and parents."""
        from ..kg.files.terms import read_terms

        self._workspace.progress(f"Reading {Path(path).name}", 0, None)
        placed = read_terms(Path(path), kind=kind and _kinds(kind)[0])
        return self._combine(placed, f"Import {Path(path).name}", dry_run)

    def add(self, terms: Iterable[Term], *, dry_run: bool = False) -> TermImport:
        """As `import_file`."""
        placed = [(f"term {n}", _spelled(term)) for n, term in enumerate(terms, 1)]
        return self._combine(placed, "Add terms", dry_run)

    def set_synonyms(
        self,
        term_id: str,
        *,
        add: Iterable[str] = (),
        remove: Iterable[str] = (),
        kind: str | None = None,
        dry_run: bool = False,
    ) -> Effect:
        with self._store.session():
            term = self.find(term_id, kind=kind)
            gone = {phrase_key(synonym) for synonym in remove}
            if unknown := gone - set(map(phrase_key, term.synonyms)):
                raise InputError(f'"{min(unknown)}" is not a synonym of "{term.id}".')
            kept = [synonym for synonym in term.synonyms if phrase_key(synonym) not in gone]
            edited = replace(term, synonyms=(*kept, *map(str.strip, add)))
            return self._put(edited, f"Change the synonyms of {term.id}", dry_run)

    def move(
        self,
        term_id: str,
        parents: Iterable[str],
        *,
        kind: str | None = None,
        dry_run: bool = False,
    ) -> Effect:
        """Gives a term these parents in the place of all that it has."""
        with self._store.session():
            term = self.find(term_id, kind=kind)
            return self._put(
                _spelled(replace(term, parents=tuple(parents))), f"Move {term.id}", dry_run
            )

    def deprecate(
        self, term_id: str, successor: str, *, kind: str | None = None, dry_run: bool = False
    ) -> Effect:
        """Rules keep their meaning. From now on, extraction links its names to the successor."""
        with self._store.session():
            term = self.find(term_id, kind=kind)
            edited = replace(term, successor=self.find(successor, kind=term.kind).id)
            return self._put(edited, f"Deprecate {term.id}", dry_run)

    def merge(
        self, term_id: str, into: str, *, kind: str | None = None, dry_run: bool = False
    ) -> Effect:
        """Moves a term's names, parents, children and rules to another, and deprecates it."""
        with self._store.session():
            source = self.find(term_id, kind=kind)
            change = merging(self._store, source, self.find(into, kind=source.kind))
            return apply(self._workspace, change, f"Merge {source.id} into {into}", dry_run=dry_run)

    def remove(self, term_id: str, *, kind: str | None = None, dry_run: bool = False) -> Effect:
        """Deletes a term to which nothing refers."""
        with self._store.session():
            term = self.find(term_id, kind=kind)
            node, change = term_node(term.kind, term.id), Change()
            if users := self._store.subjects(None, node):
                named = ", ".join(sorted(map(short, users))[:5])
                raise InputError(f'"{term.id}" is in use ({named}). Deprecate or merge it.')
            change.delete([node])
            return apply(self._workspace, change, f"Remove {term.id}", dry_run=dry_run)

    def link(
        self,
        phrase: str,
        term_ids: Sequence[str],
        *,
        kind: str | None = None,
        dry_run: bool = False,
    ) -> Effect:
        """Puts terms in the place of an unlinked phrase, in every rule that uses it."""
        with self._store.session():
            found = [entry for k in _kinds(kind) if (entry := self.phrase(k, phrase))]
            if not found:
                raise InputError(
                    f'No rule has the unlinked phrase "{phrase}". See `terms unlinked`.'
                )
            if len(found) > 1:
                raise _ambiguous(phrase, [entry.kind for entry in found])
            ids = [normal_id(found[0].kind, term_id) for term_id in term_ids]
            if not ids:
                raise InputError(f'Name a term to link "{phrase}" to.')
            reason = f'Link "{found[0].phrase}" to {", ".join(ids)}'
            return apply(
                self._workspace, linking(self._store, found[0], ids), reason, dry_run=dry_run
            )

    def _put(self, term: Term, reason: str, dry_run: bool) -> Effect:
        return apply(self._workspace, put_terms(self._store, [term]), reason, dry_run=dry_run)

    def _combine(self, placed: list[tuple[str, Term]], reason: str, dry_run: bool) -> TermImport:
        store = self._store
        with store.session():
            stored = {(t.kind, t.id): read_term(store, t.kind, t.id) for _, t in placed}
            merged = dict(stored)
            for _, term in placed:
                merged[term.kind, term.id] = combined(merged[term.kind, term.id], term)
            terms = [term for key, term in merged.items() if term and term != stored[key]]
            change = put_terms(store, with_categories(store, terms))
            try:
                effect = apply(self._workspace, change, reason, dry_run=dry_run)
            except Refused as error:
                problems = [
                    f'{place}, {term.kind} "{term.id}": {"; ".join(reasons)}.'
                    for place, term in placed
                    if (reasons := error.reasons.get(term_node(term.kind, term.id)))
                ]
                raise (listing(problems, "No term was stored.") if problems else error) from None
        added = sum(term is None for term in stored.values())
        return TermImport(added, len(terms) - added, len(stored) - len(terms), effect)


def _kinds(kind: str | None) -> list[str]:
    kinds = list(schema().term_kinds)
    if kind and kind not in kinds:
        raise InputError(f'"{kind}" is not a kind of term. Use one of {", ".join(kinds)}.')
    return [kind] if kind else kinds


def _spelled(term: Term) -> Term:
    if not (term.kind and term.id.strip()):
        raise InputError("A term needs a kind and an id.")
    parents = tuple(normal_id(term.kind, parent) for parent in term.parents)
    return replace(term, id=normal_id(_kinds(term.kind)[0], term.id.strip()), parents=parents)


def _ambiguous(name: str, kinds: list[str]) -> InputError:
    return InputError(f'"{name}" is a {" and a ".join(kinds)}. Choose one with --kind.')
