"""Links to a terminology that lacks the built-in terms, by the names that those terms know."""

from functools import cache

from ....kg.terminology import Terminology
from ....ontology.builtin import builtin_terms
from ....ontology.term import is_billable_code
from .lexicon import Lexicon


def lexicon_of(terminology: Terminology, kind: str) -> Lexicon:
    """A terminology that has the built-in terms decides for itself what they are called."""
    has_them = all(terminology.get(kind, term.id) for term in _builtin().of_kind(kind))
    return Lexicon(terminology, kind) if has_them else _WithUsualNames(terminology, kind)


@cache
def _builtin() -> Terminology:
    return Terminology(builtin_terms())


@cache
def _builtin_lexicon(kind: str) -> Lexicon:
    return Lexicon(_builtin(), kind)


class _WithUsualNames(Lexicon):
    """Finds a term that is only called "occlusal guards" by "night guards" too."""

    has_usual_names = True

    def find(self, name: str, *, exact: bool = False) -> tuple[str, ...]:
        if own := self.find_own(name, exact=exact):
            return own
        usual = _builtin_lexicon(self._kind).find(name, exact=exact)
        counterparts = [self._counterparts(term_id) for term_id in usual]
        return self._outermost(set().union(*counterparts)) if all(counterparts) else ()

    def longest_name(self, text: str, start: int) -> int:
        own = super().longest_name(text, start)
        usual = _builtin_lexicon(self._kind).longest_name(text, start)
        return usual if usual > own and self.find(text[start:usual], exact=True) else own

    def knows_all(self, name: str) -> bool:
        return super().knows_all(name) or bool(self.find(name, exact=True))

    def _counterparts(self, builtin_id: str) -> set[str]:
        """The same code, a term that shares a name with the built-in one, or its members."""
        if is_billable_code(builtin_id) and self._holds(builtin_id):
            return {builtin_id}
        term = _builtin().get(self._kind, builtin_id)
        names = (term.label, *term.synonyms) if term else ()
        shared = {name: ids for name in names if (ids := self.find_own(name, exact=True))}
        if shared:
            best = max(shared, key=lambda name: any(map(self.has_codes, shared[name])))
            return set(self.find_own(best))
        members = [
            self._counterparts(child) for child in _builtin().children(self._kind, builtin_id)
        ]
        # A few stray services do not stand for a field. Fewer teeth or places than the text names
        # could make "covered only on" accuse more.
        least = len(members) / 2 if self._kind == "service" else len(members)
        return set().union(*members) if sum(map(bool, members)) >= least else set()

    def _holds(self, term_id: str) -> bool:
        return self._terminology.get(self._kind, term_id) is not None
