"""Links by embeddings, for the phrases that remain in rules after linking by words."""

from collections.abc import Mapping
from dataclasses import replace

from .assembly.draft import Draft
from .assembly.facts import Fact, term_kind
from .linking.linker import Linker
from .linking.suggestions import Key, Suggestion, rewords


def _key(fact: Fact) -> Key:
    return term_kind(fact.condition) or "", fact.value


def unlinked_phrases(draft: Draft) -> list[Key]:
    return [_key(fact) for fact in draft.facts if not fact.linked]


def link_rewordings(
    drafts: list[Draft],
    suggestions: Mapping[Key, list[Suggestion]],
    linker: Linker,
    threshold: float,
) -> None:
    def settled(fact: Fact) -> Fact:
        if fact.linked or fact.loose or not (ranking := suggestions[_key(fact)]):
            return fact
        best, lexicon = ranking[0], linker.lexicon(_key(fact)[0])
        # A phrase that its words do link was left unlinked on purpose: it is from another field.
        is_open = not lexicon.find(fact.value) and ":" not in best.term_id
        if is_open and best.similarity >= threshold and rewords(fact.value, best.name, lexicon):
            return replace(
                fact, value=best.term_id, linked=True, score=min(fact.score, best.similarity)
            )
        return fact

    for draft in drafts:
        draft.facts = [settled(fact) for fact in draft.facts]
