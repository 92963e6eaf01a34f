"""Conditions of one rule must all hold, so "for children or for the disabled" is two rules."""

from dataclasses import replace
from itertools import pairwise

from ..values.ages import PERSON
from ..wording import pattern
from .draft import Draft
from .facts import AGES, OF_MEMBERS, Fact, within

_OTHER_PEOPLE = pattern(
    rf"\b(?:and|or)\s(?:(?:for|to)\b|(?:[\w-]+\s){{0,2}}{PERSON}\b)|\bor\b(?! (?:older|younger))"
)
_GROUP_GOES_ON = pattern(rf"(?:[\w-]+\s){{0,3}}{PERSON}\b")


def split_alternatives(draft: Draft, text: str) -> list[Draft]:
    groups = _groups(draft, text)
    if len(groups) < 2:
        return [draft]
    shared = [fact for fact in draft.facts if not any(fact in group for group in groups)]
    return [replace(draft, facts=shared + group) for group in groups]


def _groups(draft: Draft, text: str) -> list[list[Fact]]:
    own = within(draft.get(*OF_MEMBERS), draft.clause.start, draft.clause.end)
    own.sort(key=lambda fact: fact.start)
    groups = [own[:1]]
    for earlier, later in pairwise(own):
        gap = text[earlier.end : later.start]
        starts_group = gap.strip() in ("and", ", and") and _GROUP_GOES_ON.match(text, later.start)
        is_same_list = earlier.condition == later.condition and len(gap.split()) < 2
        if not is_same_list and (
            _OTHER_PEOPLE.search(gap) or (starts_group and earlier.condition in AGES)
        ):
            groups.append([])
        groups[-1].append(later)
    kinds = {frozenset(fact.condition for fact in group) for group in groups}
    is_one_list = len(kinds) == 1 and not any(set(AGES) & kind or len(kind) > 1 for kind in kinds)
    return [] if is_one_list else groups
