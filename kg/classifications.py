"""ICD-9-CM and ICD-10-CM as a store has them: what is shipped, with the editors' changes.

Reading 100,000 terms from the graph takes several times as long as making them anew. So where the
graph holds the shipped edition, or none, only the terms that a commit has touched are read.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from pyoxigraph import NamedNode, Triple

from ..ontology.icd9 import icd9_terms
from ..ontology.icd10 import icd10_terms
from ..ontology.namespaces import PREFIXES
from ..ontology.term import Term
from .history import Commit, head_revision, read_commit, subjects_changed
from .mappings import Matches, stored_matches
from .nodes import BG, SKOS, family_and_id, literal, mint
from .store import HISTORY, Store, describe
from .terms import combined, read_term

# The names of the schemes are also the prefixes of their terms.
_SCHEMES = {"icd9cm": ("icd9cm", "icd9proc"), "icd10cm": ("icd10cm",)}


@cache
def shipped_terms(system: str) -> list[Term]:
    return icd9_terms() if system == "icd9cm" else icd10_terms()


def edition_triple(system: str) -> Triple:
    return Triple(mint("scheme", system), BG.digest, literal(_shipped_digest(system)))


def is_installed(store: Store, system: str) -> bool:
    return BG.digest in describe(store, mint("scheme", system)).objects


def is_placeholder(term: Term) -> bool:
    """Whether it only stands for a code that a rule or a coding named and no list held."""
    return term.level is None and term.label == term.id.rpartition(":")[2]


def with_edits(shipped: Term, stored: Term | None) -> Term:
    """For a term that the store held before its classification was installed."""
    if stored is None:
        return shipped
    named = replace(stored, label=shipped.label) if is_placeholder(stored) else stored
    return replace(combined(shipped, named), successor=stored.successor)


def terms_changed(store: Store, system: str, revisions: Iterable[int]) -> set[NamedNode]:
    namespaces = tuple(PREFIXES[scheme] for scheme in _SCHEMES[system])
    changed = (node for revision in revisions for node in subjects_changed(store, revision))
    return {node for node in changed if node.value.startswith(namespaces)}


def installations(store: Store) -> dict[int, str]:
    """The system that each installing commit brought, by revision."""
    commits = (describe(store, n, HISTORY) for n in store.subjects(BG.installed, None, HISTORY))
    return {about.one(BG.revision): about.one(BG.installed) for about in commits}


def installed_after(store: Store, revision: int) -> set[NamedNode]:
    """The terms that a later installation brought, of which no delta tells."""
    nodes: set[NamedNode] = set()
    for installed, system in installations(store).items():
        if installed > revision:
            later = terms_changed(store, system, range(installed + 1, head_revision(store) + 1))
            earlier = terms_changed(store, system, range(1, installed + 1))
            nodes |= {*_members(store, system), *later} - earlier
    return nodes


@dataclass
class Classification:
    """Follows one system in one store, and reads only what the commits since last time changed."""

    store: Store
    system: str
    _seen: Commit | None = None
    _edited: set[NamedNode] = field(default_factory=set)
    _terms: list[Term] | None = None

    def terms(self) -> list[Term]:
        """The very same list until a term changes. Placeholders are left out."""
        self._catch_up()
        if self._terms is None:
            self._terms = [term for term in self._read() if term and not is_placeholder(term)]
        return self._terms

    def edited_matches(self) -> Matches:
        """For ICD-10-CM: the graph's matches of the codes where they may differ from the GEMs."""
        self._catch_up()
        installed, matches = is_installed(self.store, self.system), {}
        for node in self._edited:
            term, own = self._stored(node), stored_matches(self.store, node)
            # A retired code has no matches in the graph, and keeps the shipped ones.
            if term and (own or (installed and not is_placeholder(term))):
                matches[term.id] = own
        return matches

    def _catch_up(self) -> None:
        store, seen = self.store, self._seen
        if seen is None or read_commit(store, seen.revision) != seen:
            self._edited, self._terms, seen = set(), None, None
        head = head_revision(store)
        revisions = range(seen.revision + 1 if seen else 1, head + 1)
        if changed := terms_changed(store, self.system, revisions):
            self._edited, self._terms = self._edited | changed, None
        self._seen = read_commit(store, head)

    def _read(self) -> Iterable[Term | None]:
        installed = is_installed(self.store, self.system)
        if installed and (edition := edition_triple(self.system)) not in self.store.about(
            edition.subject  # type: ignore[arg-type]
        ):
            return map(self._stored, _members(self.store, self.system))
        terms: dict[str, Term | None] = {term.id: term for term in shipped_terms(self.system)}
        for node in self._edited:
            term_id, stored = family_and_id(node)[1], self._stored(node)
            shipped = None if installed else terms.get(term_id)
            terms[term_id] = with_edits(shipped, stored) if shipped else stored
        return terms.values()

    def _stored(self, node: NamedNode) -> Term | None:
        return read_term(self.store, *family_and_id(node))


def _members(store: Store, system: str) -> list[NamedNode]:
    schemes = (mint("scheme", name) for name in _SCHEMES[system])
    return [node for scheme in schemes for node in store.subjects(SKOS.inScheme, scheme)]


@cache
def _shipped_digest(system: str) -> str:
    rows = ("\t".join((t.id, t.label, *t.parents, *t.synonyms)) for t in shipped_terms(system))
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()
