"""Ages that a statement gives by a word, such as "adults" or "older members"."""

from ..linking.codes import SERVICE_CODE
from ..values.ages import PERSON
from ..values.numbers import read_number
from ..wording import overlap, pattern
from .draft import Draft
from .facts import AGES, ANCHORS, OF_MEMBERS, Fact, having, within

_NEAR_WORDS = 30
ALL_AGES = pattern(
    r"""\b(?:child|children|pediatric|youths?|minors?),? (?:and|or) adult
    |\badults? (?:and|or) (?:child|pediatric|youth|minor)"""
)
_A_CODES_NAME = pattern(rf"{SERVICE_CODE} [\w\s]{{3,40}}(?:,|\s[-–—])\s$")
_PAST_THAT_AGE = pattern(
    rf"""\b(?:after|past|beyond|over|above) (?:that|this) age|\bfor anyone older(?! than)
    |\bolder {PERSON}\b|\bat (?:later|older) ages|\bthereafter\b"""
)
_BELOW_THAT_AGE = pattern(rf"\byounger {PERSON}\b|\bfor anyone younger(?! than)")
_CONTRAST = pattern(r"[;.]\s|\b(?:but|whereas|(?:al)?though|while)\b")


def prefer_stated_ages(draft: Draft, text: str) -> None:
    """ "Children under 6" ends at 5, and "children and adults" at no age."""
    for_all = [fact for fact in draft.get(*AGES, "risk_category") if _is_for_all(fact, text)]
    draft.facts = [fact for fact in draft.facts if fact not in for_all]
    draft.facts = [f for f in draft.facts if f.condition not in AGES or not _names_a_code(f, text)]
    _drop_the_contrasted_group(draft, text)
    ages = draft.get(*AGES)
    implied = [fact for fact in ages if not _has_a_number(fact, text)]
    if len(implied) < len(ages) or len({fact.condition for fact in implied}) > 1:
        stated = {fact.condition for fact in ages if fact not in implied}
        spare = [f for f in implied if f.condition in stated or not stated or draft.is_own(f)]
        draft.facts = [fact for fact in draft.facts if fact not in spare]


def take_the_other_ages(draft: Draft, earlier: list[Draft], text: str) -> None:
    """ "Older members" are past the age of the statement before, and "younger" ones below it."""
    sides = ((_PAST_THAT_AGE, *AGES, 1), (_BELOW_THAT_AGE, *AGES[::-1], -1))
    for wording, bound, other_bound, step in sides:
        words = wording.search(text, draft.clause.start, draft.clause.end)
        ages = [age.value for other in earlier for age in other.get(other_bound) if age.value]
        stated = [age for age in draft.get(*AGES) if draft.is_own(age) and _has_a_number(age, text)]
        if words and not ages and draft.type == "non_coverage":
            ages = [age.value for age in having(stated, other_bound) if age.end < words.start()]
        if words and words[0].lower() == "thereafter":
            # It is a time, unless this very sentence has given an age.
            ages = [a.value for d in earlier[-1:] for a in d.get(other_bound) if _is_in(a, draft)]
        if words and ages and draft.is_anchored and not having(stated, bound):
            said = Fact(bound, ages[-1] + step, *words.span())
            others = [fact for fact in draft.get(*OF_MEMBERS) if overlap(fact, said)]
            draft.facts = [f for f in draft.facts if f.condition not in AGES and f not in others]
            draft.facts.append(said)


def _drop_the_contrasted_group(draft: Draft, text: str) -> None:
    """ "Not for adults, although children have it" is for adults, and not for all."""
    groups = sorted(draft.get(*AGES), key=lambda age: age.start)
    if len({group.condition for group in groups if not _has_a_number(group, text)}) < len(AGES):
        return
    if contrast := _CONTRAST.search(text, groups[0].end, groups[-1].start):
        is_after = draft.get(*ANCHORS) == within(draft.get(*ANCHORS), contrast.end(), len(text))
        others = [group for group in groups if (group.start < contrast.start()) == is_after]
        draft.facts = [fact for fact in draft.facts if fact not in others]


def _names_a_code(age: Fact, text: str) -> bool:
    """The "adult" of "D1110 Prophylaxis - adult" is any age at which the code is billed."""
    return text[age.start : age.end].isalpha() and bool(_A_CODES_NAME.search(text, 0, age.start))


def _is_for_all(age: Fact, text: str) -> bool:
    near = ALL_AGES.finditer(text, max(age.start - _NEAR_WORDS, 0), age.end + _NEAR_WORDS)
    return any(both.start() <= age.start < both.end() for both in near)


def _is_in(age: Fact, draft: Draft) -> bool:
    return bool(age.value) and overlap(age, draft.clause.segment)


def _has_a_number(age: Fact, text: str) -> bool:
    return read_number(text[age.start : age.end]) is not None
