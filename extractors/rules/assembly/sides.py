"""Holds the two sides of an exclusion to the places where its sentence puts them.

A finder may take a name from a clause that only gives a reason, or from another sentence.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from ..linking.codes import SERVICE_CODE
from ..linking.words import EMPTY_WORDS, head, stems
from ..wording import overlap, pattern, without_parentheses
from .draft import Draft
from .facts import Fact, within
from .reasons import NO_PAYABLE_SERVICE, UNCLEAR_SIDES

SIDES = REFUSED, PAYABLE = "not_payable_service", "payable_service"

_CONTAINS = pattern(r"\b(?:includes?|is inclusive of|covers|takes in)\b")
_PART_OF = (
    r"(?:(?:included|bundled) (?:in|into)|(?:part|components?) of|(?:integral|incidental) to)"
)
_IS_REFUSED = pattern(
    rf"""\bnot (?:\w+\s){{0,3}}(?:(?:report|bill|reimburs|allow)(?:ed|able)|paid|payable)\b
    |{_PART_OF}"""
)
# What is not paid is then no service, and the service may stand anywhere.
_IMPERSONAL = pattern(
    r"""\b(?:payment|reimbursement|reporting) (?:\w+\s){1,3}$
    |\b(?-i:The|An?) (?:dentist|provider|office|practice|surgeon) (?:who|that) [^.;,]*$"""
)
_REFUSES = pattern(r"\b(?:can)?not (?:\w+ly\s|also\s)?(?:report|bill|pay for|reimburse)\b")
_ADVERBS = r"(?:\s(?:\w+ly|also))*"
# What follows the verb is a service of its own, and not "these codes" or "the same day".
_NAMES_THE_OTHER = pattern(
    rf"""(?:{_ADVERBS}\s(?:with|in addition to)|(?<=\sin)|(?<=\sto)|(?<=\sof)|(?<=\swith))
    \s(?!(?:\w+ of\s)?(?:the(?! (?-i:[A-Z][&/]?[A-Z]))|these|this|that|those|such|it|them
    |either|each|one another|modifier)\b)"""
)
# "Not reported for verification" refuses a use of a code, not the code beside another.
_A_USE = pattern(
    r"""\b(?:reported|reportable|report|billed|misused)\b(?: separately)?(?: with modifier \w+)?
    \s(?:for|to(?: describe| report)?|as|under|by|using|with other procedures on)
    \s(?:(?:an?|the|this|CPT|HCPCS|codes?)\s)*$"""
)
_SETS_A_CASE = pattern(r"\b(?:if|when|where|after|once|since|because|includes?|for|with|during)\b")
_BESIDE = pattern(r"(?<=\swith)|(?<=\sin)|(?:\sseparately)?\s?with\b")
_PLAINLY_BESIDE = pattern(r"\bnot (?:\w+\s){1,3}with (?:an?\s|any\s)?$")
_IS_A_PART = pattern(rf"[^.;]*?\b(?:is|are) (?:\w+\s){{0,3}}{_PART_OF}")
_FOLLOWS_A_REFUSAL = pattern(r"\bnot (?:\w+\s){0,2}(?:report|bill|pa[iy])\w*[^.;]*$")
_OPENS_ITS_CODES = pattern(r"\s?\((?:e\.g\.,?\s)?(?:(?-i:[A-Z]+) |codes?\s)*$")
_BILLED_WITH = pattern(r"\bbe (?:reported|billed) (?:with|as|using)\b[^.;]*$")
_OF_ONE_UNIT = pattern(r"(?:\s\w+){0,3} (?:same|single|one) unit\b")
_BETWEEN_PARTS = pattern(r"\s*plus\b")
_OF_PAYMENT = pattern(
    r"\b(?:fees?|reimburs\w+|pay\w*|paid|allowances?|rates?|separate\w*|bill\w*|report\w*|charge)\b"
)
_AMONG_THEMSELVES = pattern(r"\b(?:two|together|mutually|each other|one another|more than one)\b")
_NO_TWO = pattern(r"\bno two\b")
_CODE = re.compile(SERVICE_CODE)
_NEAR = 30
_LONGEST_NAME = 8


def is_among_themselves(text: str) -> bool:
    """Whether the words may set services of one list against each other."""
    return _AMONG_THEMSELVES.search(text) is not None


def is_plainly_beside(draft: Draft) -> bool:
    """Whether the words are "is not payable with" and then the payable service."""
    segment = draft.clause.segment
    payable = min((name.start for name in draft.get(PAYABLE)), default=0)
    return _PLAINLY_BESIDE.search(segment.text, 0, max(payable - segment.start, 0)) is not None


def settle_sides(draft: Draft, text: str) -> None:
    segment, flat = draft.clause.segment, without_parentheses(text)
    cues = within(draft.get("type"), segment.start, segment.end)
    if cues and segment.has_verb:
        readings = [(_fitting(draft, cue, flat), cue) for cue in cues]
        names, cue = max(readings, key=lambda reading: _sides_in(reading[0], draft))
        draft.facts = [f for f in draft.facts if f.condition not in SIDES or f in names]
        if _is_only_described(draft, cue, text):
            draft.withhold("It says what a service includes, but nothing of payment.")
        if _borrows_the_wrong_payable(draft, cue, flat):
            draft.withhold(NO_PAYABLE_SERVICE)
        if _OF_ONE_UNIT.match(text, cue.end):
            draft.withhold("It says what one unit of a service holds.")
    if _NO_TWO.search(segment.text) and len(draft.values(REFUSED)) > 1:
        draft.drop(PAYABLE)
        draft.facts += [replace(name, condition=PAYABLE) for name in draft.get(REFUSED)]
    _part_sides(draft)
    if (
        not draft.get(REFUSED)
        or _sets_a_name_against_itself(draft)
        or _refuses_a_use(draft, flat)
        or _splits_a_name(draft, text)
        or _mistakes_the_right_code(draft, flat)
    ):
        draft.withhold(UNCLEAR_SIDES)


def _sides_in(names: list[Fact], draft: Draft) -> int:
    segment = draft.clause.segment
    return len({name.condition for name in within(names, segment.start, segment.end)})


def _fitting(draft: Draft, cue: Fact, flat: str) -> list[Fact]:
    """The names of each side that stand on the right side of the verb."""
    segment, kept = draft.clause.segment, []
    for side in SIDES:
        fits = _position(side, cue, segment.start, flat)
        names = draft.get(side)
        stated = within(names, segment.start, segment.end)
        own = [name for name in stated if fits(name)]
        earlier = [name for name in names if name.start < segment.start]
        # The sentence may call by name what an earlier one gave by code.
        kept += own + [name for name in earlier if not own or _is_a_code_of(name, own, flat)]
        kept += [] if stated or earlier else names
    return kept


def _is_a_code_of(code: Fact, names: list[Fact], flat: str) -> bool:
    before = set(stems(" ".join(flat[: code.start].split()[-_LONGEST_NAME:]))) | EMPTY_WORDS
    is_open = code.linked and not any(name.linked for name in names)
    return is_open and any(before.issuperset(stems(name.name)) for name in names)


def _position(side: str, cue: Fact, start: int, flat: str) -> Callable[[Fact], bool]:
    words = flat[max(cue.start - len("not "), 0) : cue.end]
    if _CONTAINS.search(flat, cue.start, cue.end):
        return lambda name: (name.start > cue.start) == (side == REFUSED)
    if side == REFUSED and _REFUSES.search(words):
        return lambda name: name.start > cue.start
    is_impersonal = _IMPERSONAL.search(flat, 0, cue.start)
    if not _IS_REFUSED.search(words) or is_impersonal:
        return lambda _: True
    if side == REFUSED:
        return lambda name: name.start < cue.start
    # The subject of "is not payable" is refused, unless two stand there against each other.
    is_free = _SETS_A_CASE.search(flat, start, cue.start) or not _BESIDE.match(flat, cue.end)
    return lambda name: name.start > cue.start or bool(is_free)


def _is_only_described(draft: Draft, cue: Fact, text: str) -> bool:
    """ "The study includes two views" describes it, unless those views could be billed."""
    segment = draft.clause.segment
    return (
        _CONTAINS.search(text, cue.start, cue.end) is not None
        and not any(name.linked for name in draft.get(REFUSED))
        and not _OF_PAYMENT.search(segment.text)
    )


def _borrows_the_wrong_payable(draft: Draft, cue: Fact, flat: str) -> bool:
    segment, names = draft.clause.segment, draft.get(PAYABLE)
    if not names or within(names, segment.start, segment.end) or names[0].start > segment.start:
        return False
    if _CONTAINS.search(flat, cue.start, cue.end) or all(n.name in segment.text for n in names):
        return False
    first = min(names, key=lambda name: name.start)
    return bool(
        _NAMES_THE_OTHER.match(flat, cue.end, segment.end)
        or _IS_A_PART.match(flat, first.start, segment.start)
        or _FOLLOWS_A_REFUSAL.search(flat, 0, first.start)
    )


def _part_sides(draft: Draft) -> None:
    refused, payable = (draft.values(side) for side in SIDES)
    if payable - refused:
        draft.facts = [f for f in draft.facts if f.condition != PAYABLE or f.value not in refused]
    elif payable and not is_among_themselves(draft.clause.segment.text):
        draft.withhold(UNCLEAR_SIDES)


def _sets_a_name_against_itself(draft: Draft) -> bool:
    refused, payable = ([n.name.lower() for n in draft.get(s) if not n.linked] for s in SIDES)
    return any(other.startswith(f"{name} ") for name in refused for other in payable)


def _refuses_a_use(draft: Draft, flat: str) -> bool:
    """ "Do not bill A plus B" refuses the pair in place of a third code, and neither beside it."""
    payable = [name.start for name in draft.get(PAYABLE)]
    is_use = payable and _A_USE.search(flat, 0, min(payable))
    return bool(is_use) or any(_BETWEEN_PARTS.match(flat, name.end) for name in draft.get(*SIDES))


def _splits_a_name(draft: Draft, text: str) -> bool:
    """Whether a name is on one side, and the codes in parentheses after it on the other."""
    for code in draft.get(*SIDES):
        opening = _OPENS_ITS_CODES.search(text, max(code.start - _NEAR, 0), code.start)
        others = [name for name in draft.get(*SIDES) if name.condition != code.condition]
        if (
            not opening
            or not _CODE.match(text, code.start)
            or any(overlap(code, o) for o in others)
        ):
            continue
        named = set(stems(" ".join(text[: opening.start()].split()[-_LONGEST_NAME:])))
        last = head(text[max(opening.start() - _NEAR, 0) : opening.start()].rpartition(" of ")[2])
        if any(head(o.name) == last and named.issuperset(stems(o.name)) for o in others):
            return True
    return False


def _mistakes_the_right_code(draft: Draft, flat: str) -> bool:
    """After "the test is billed with A", "it" is the test, and A is the code to use for it."""
    first = min(name.start for name in draft.get(REFUSED))
    is_borrowed = first < draft.clause.segment.start and draft.clause.segment.text.startswith("It ")
    return is_borrowed and _BILLED_WITH.search(flat, 0, first) is not None
