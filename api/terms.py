"""Finding, importing and linking terms."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..kg.change import Change
from ..kg.drafts import drop_unused_phrases, put_rules
from ..kg.errors import InputError, listing
from ..kg.nodes import BG, SKOS, statements, term_node
from ..kg.rule import Rule, phrase_key
from ..kg.rules import read_rule
from ..kg.schema import schema
from ..kg.stated_codes import with_categories
from ..kg.terminology import Terminology
from ..kg.terms import read_term, read_terminology, search_terms, term_triples
from ..kg.unlinked import UnlinkedPhrase, read_unlinked
from ..ontology.term import Term, normal_id
from ..reasoning.violations import Refused
from .rules import ImportResult
from .workspace import FilePath, Workspace


class Terms:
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

    def search(self, text: str, *, kind: str | None = None, limit: int = 20) -> list[Term]:
        """Terms whose code, label or a synonym holds all the words, the closest first."""
        with self._store.session():
            return search_terms(self._store, text, _checked_kind(kind), limit)

    def import_file(self, path: FilePath, *, kind: str | None = None) -> ImportResult:
        """All or nothing. A known term takes the file's label, and gains synonyms and parents."""
        from ..kg.files.terms import read_terms

        self._workspace.progress(f"Reading {Path(path).name}", 0, None)
        placed = read_terms(Path(path), kind=_checked_kind(kind))
        return self._merge(placed, f"Import {Path(path).name}")

    def add(self, terms: Iterable[Term]) -> ImportResult:
        return self._merge([(f"term {n}", term) for n, term in enumerate(terms, 1)], "Add terms")

    def unlinked(self, policy: str | None = None) -> list[UnlinkedPhrase]:
        with self._store.session():
            found = read_unlinked(self._store)
        return [entry for entry in found if policy is None or policy in dict(entry.rules)]

    def link(self, phrase: str, term_ids: Sequence[str], *, kind: str | None = None) -> int:
        """Puts terms in the place of a phrase in every rule, and returns how many rules that is.

        A single term gains the phrase as a synonym, so that later extractions find it.
        """
        store = self._store
        with store.session():
            entry = self._find_unlinked(phrase, _checked_kind(kind))
            ids = [normal_id(entry.kind, term_id) for term_id in term_ids]
            change = Change()
            for policy in dict(entry.rules):
                rules = [read_rule(store, policy, i) for name, i in entry.rules if name == policy]
                put_rules(store, change, policy, [_linked(rule, entry, ids) for rule in rules])
            if len(ids) == 1:
                node = term_node(entry.kind, ids[0])
                if known := change.asserted.get(node) or store.about(node):
                    change.put([*known, *statements(node, [(SKOS.altLabel, entry.phrase)])])
            drop_unused_phrases(store, change)
            self._workspace.commit(change, f'Link "{entry.phrase}" to {", ".join(ids)}')
            return len(entry.rules)

    def _find_unlinked(self, phrase: str, kind: str | None) -> UnlinkedPhrase:
        key = phrase_key(phrase)
        found = [
            e for e in self.unlinked() if phrase_key(e.phrase) == key and kind in (None, e.kind)
        ]
        if not found:
            raise InputError(f'No rule has the unlinked phrase "{phrase}". See `terms unlinked`.')
        if len(found) > 1:
            kinds = " and ".join(entry.kind for entry in found)
            raise InputError(f'"{phrase}" is unlinked as {kinds}. Choose one with --kind.')
        return found[0]

    def _merge(self, placed: list[tuple[str, Term]], reason: str) -> ImportResult:
        store = self._store
        with store.session():
            stored = {(t.kind, t.id): read_term(store, t.kind, t.id) for _, t in placed}
            merged = dict(stored)
            for _, term in placed:
                merged[term.kind, term.id] = _merged(merged[term.kind, term.id], term)
            terms = [term for key, term in merged.items() if term and term != stored[key]]
            change = Change()
            for term in with_categories(store, terms):
                about = store.about(term_node(term.kind, term.id))
                change.put(term_triples(term) + [t for t in about if t.predicate == BG.definedIn])
            try:
                self._workspace.commit(change, reason)
            except Refused as error:
                problems = [
                    f'{place}, {term.kind} "{term.id}": {"; ".join(reasons)}.'
                    for place, term in placed
                    if (reasons := error.reasons.get(term_node(term.kind, term.id)))
                ]
                raise (listing(problems, "No term was stored.") if problems else error) from None
        added = sum(term is None for term in stored.values())
        return ImportResult(added, len(terms) - added, len(stored) - len(terms))


def _checked_kind(kind: str | None) -> str | None:
    if kind and kind not in (kinds := schema().term_kinds):
        raise InputError(f'"{kind}" is not a kind of term. Use one of {", ".join(kinds)}.')
    return kind


def _merged(known: Term | None, new: Term) -> Term:
    known = known or new
    # A list that gives only the code has no better name than the one we have.
    label = known.label if new.label == new.id else new.label
    former = {known.label} - {known.id}
    return replace(
        known,
        label=label,
        synonyms=tuple(sorted({*known.synonyms, *new.synonyms, *former} - {label})),
        parents=tuple(sorted({*known.parents, *new.parents})),
        ranges=tuple(sorted({*known.ranges, *new.ranges})),
        body_part=new.body_part or known.body_part,
    )


def _linked(rule: Rule, entry: UnlinkedPhrase, term_ids: list[str]) -> Rule:
    key = phrase_key(entry.phrase)
    conditions, unlinked, spans = dict(rule.conditions), dict(rule.unlinked), list(rule.spans)
    for name, phrases in rule.unlinked.items():
        others = tuple(phrase for phrase in phrases if phrase_key(phrase) != key)
        if others != phrases and schema().conditions[name].term_kind == entry.kind:
            conditions[name] = tuple(sorted({*rule.values(name), *term_ids}))
            unlinked[name] = others
            words = [s for s in spans if s.condition == name and phrase_key(s.value) == key]
            spans = [span for span in spans if span not in words]
            spans += [replace(span, value=term_id) for span in words for term_id in term_ids]
    return replace(
        rule,
        conditions=conditions,
        unlinked={name: phrases for name, phrases in unlinked.items() if phrases},
        spans=tuple(spans),
        version=rule.version + 1,
    )
