"""A passage may state one rule twice, first loosely and then exactly. The exact one is kept."""

from dataclasses import replace

from ..linking.words import EMPTY_WORDS, stems
from ..wording import overlap
from .draft import Draft
from .facts import CAPS, SERVICE_ROLES, Fact

_ASKED = ("requires", "does_not_require")
_MONTHS = {"year": 12, "month": 1}


def without_restatements(drafts: list[Draft]) -> list[Draft]:
    kept: list[Draft] = []
    for draft in sorted(drafts, key=_exactness, reverse=True):
        if draft.problem or not any(_restates(draft, other) for other in kept if not other.problem):
            kept.append(draft)
    return [draft for draft in drafts if draft in kept]


def _exactness(draft: Draft) -> tuple[int, int, int, float]:
    """More conditions accuse fewer lines, and a name of no term cannot be checked."""
    linked = [fact for fact in draft.facts if fact.linked and fact.name]
    checkable = {name.condition for name in linked}
    return (
        len({(f.condition, _value(f)) for f in _terms(draft)}),
        len(checkable),
        len({n.value for n in linked}),
        draft.confidence,
    )


def _restates(loose: Draft, exact: Draft) -> bool:
    if loose.type != exact.type:
        return False
    same = [_are_same(loose.get(role), exact.get(role)) for role in SERVICE_ROLES]
    if loose.is_scope_alone and exact.get("covered_only"):
        return all(same) and _says_all_of(exact, loose)
    if loose.type != "mutual_exclusion":
        pooled = replace(exact, facts=[f for f in exact.facts if f.value != "code"])
        if loose.get(*CAPS) and not loose.get(*_ASKED):
            pooled.drop(*_ASKED)
        return all(same) and _says_all_of(exact, loose) and _says_all_of(loose, pooled)
    # One side in words and then by its codes.
    said = set(stems(exact.clause.segment.text)) | EMPTY_WORDS
    differing = [
        name
        for role, is_same in zip(SERVICE_ROLES, same, strict=True)
        for name in ([] if is_same else loose.get(role))
    ]
    is_alike = all(not name.linked and said.issuperset(stems(name.value)) for name in differing)
    return is_alike and _says_all_of(exact, loose)


def _are_same(first: list[Fact], second: list[Fact]) -> bool:
    if not first or not second:
        return first == second
    if {_meaning(name) for name in first} == {_meaning(name) for name in second}:
        return True
    return all(any(overlap(name, other) for other in second) for name in first)


def _meaning(name: Fact) -> object:
    return name.value if name.linked else frozenset(stems(name.value)) - EMPTY_WORDS


def _says_all_of(draft: Draft, other: Draft) -> bool:
    """Apart from the services. Two readings of one name are the same."""
    return all(
        any(
            mine.condition == theirs.condition
            and (_value(mine) == _value(theirs) or (mine.name and overlap(mine, theirs)))
            for mine in _terms(draft)
        )
        for theirs in _terms(other)
    )


def _terms(draft: Draft) -> list[Fact]:
    return [fact for fact in draft.facts if fact.condition not in SERVICE_ROLES]


def _value(fact: Fact) -> object:
    """Five years are the same as sixty months."""
    is_in_months = fact.condition == "period" and fact.value and fact.value[1] in _MONTHS
    return fact.value[0] * _MONTHS[fact.value[1]] if is_in_months else fact.value
