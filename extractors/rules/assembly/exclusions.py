"""Checks that a mutual exclusion has two clear sides, and words that set one against the other."""

import re
from itertools import pairwise

from ....kg.passage import CELL_SEPARATOR
from ....kg.terminology import Terminology
from ..linking.codes import SERVICE_CODE
from ..values.periods import LENGTH
from ..wording import parentheses, pattern, without_parentheses
from .draft import Draft
from .facts import Fact, within
from .reasons import NO_PAYABLE_SERVICE, UNCLEAR_SIDES, depends_on
from .sides import SIDES

_RELATES_TWO = pattern(
    r"""\b(?:with|within|same|after|before|following|subsequent|separate\w*|together|both|addition
    |includ\w+|inclusive|part of|components?|integral|incidental|bundled|built|covered by|history
    |previous\w*|prior|already|ever|during|when|if|while|did not|mutually|until
    |that (?:day|date|visit)|on the da\w+)\b"""
)
_TURNS_DOWN = pattern(
    r"""\b(?:not?|never|cannot|neither|only(?! if)|den[iy]\w*|includ\w+|inclusive|part of
    |components?
    |integral|incidental|bundled|built|covered by|covers|pays for|beginning|starting|mutually
    |recoup\w*|(?:if|when) (?:more than|at least))\b|n't"""
)
_AFTERWARDS = pattern(r"\b(?:after|following|subsequent to|previous\w*|history of|already)\b")
_A_WAIT = pattern(rf"\bwithin {LENGTH}")
_ALONGSIDE = pattern(r"\b(?:with|includes?|included|part of)\b")
_IN_ONE_LIST = pattern(
    r"""(?:[\W_]|\b(?:and|or|nor|an?|the|any|all|with(?<=or with)|CPT|CDT|HCPCS|codes?|e\.g|such as
    |including|as well as|services?|procedures?)\b)*"""
)
_IS_BUNDLING = pattern(r"\b(?:fees?|reimburs\w+|pay\w*|paid|allowance|rate|separate\w*|bill\w*)\b")
_SETS_A_CASE = pattern(r"\b(?:if|when|where|while|after|once|following|since|includes?|for|with)\b")
_OPENS_CONDITION = pattern(r"\W*(?:for example,\s)?(?:if|when|under these)\b")
_LEADS_TO_PAYABLE = pattern(
    r"""\b(?:with|within|in|into|of|to|(?<!such\s)as|after|before|following|when|if|from|by|that|and
    |on|until|while|once|who|did)\b"""
)
_CONTAINS = pattern(r"\bincludes?\b")
_PART = pattern(r"included in|part of|integral|component")
_PASSIVE = pattern(r"(?:ed|ble|paid)\b|part of|integral|component")
_REFUSES_OBJECT = pattern(r"\b(?:report|bill|cover|pay for|reimburse)$")
_REFUSES_PAYMENT = pattern(
    r"\b(?:can)?not (?:\w+\s){0,2}(?:report|bill|pay|paid|reimburs|allow|cover|claim)"
)
_A_KIND_OF_CODE = pattern(r'"|^(?:procedure|service|code)s?$|\bcolumn\b')
_SEPARATE_PROCEDURE = pattern(r"\bseparate procedure")
_LONGEST_SIMPLE_SENTENCE = 30


def check_exclusion(draft: Draft, text: str) -> None:
    words = draft.words(text)
    is_one = _is_one_code(draft.values(*SIDES)) or _are_names_of_the_row(draft, text)
    if not draft.get("payable_service") or is_one:
        draft.withhold(NO_PAYABLE_SERVICE)
    elif not any(fact.linked for fact in draft.get(*SIDES)) and not _is_outspoken(draft):
        draft.withhold("It bundles one service into another, but names neither by a known term.")
    elif _has_sides_reversed(draft):
        draft.withhold(UNCLEAR_SIDES)
    elif not draft.get("period") and (wait := _A_WAIT.search(draft.clause.segment.text)):
        draft.withhold(depends_on(wait[0]))
    elif not draft.get("period") and _AFTERWARDS.search(words) and not _ALONGSIDE.search(words):
        draft.withhold("It refuses one service after another, but does not say for how long.")


def check_mere_members(drafts: list[Draft], text: str, terminology: Terminology) -> None:
    """ "Preventive care includes exams and cleanings" bundles neither into the other."""
    for draft in drafts:
        is_a_list = any(_CONTAINS.search(text, cue.start, cue.end) for cue in draft.get("type"))
        above = (terminology.ancestors("service", name) for name in draft.values(SIDES[0]))
        if is_a_list and any(groups & draft.values(SIDES[1]) for groups in above):
            draft.withhold("It says which services a class holds, and nothing of payment.")


def _are_names_of_the_row(draft: Draft, text: str) -> bool:
    """In "D5410 | Adjust denture | Not within six months", both sides would be that service."""
    row_start = text.rfind("\n", 0, draft.clause.start) + 1
    cell_start = text.rfind(CELL_SEPARATOR, row_start, draft.clause.start)
    return draft.get(*SIDES) == within(draft.get(*SIDES), row_start, cell_start)


def _has_sides_reversed(draft: Draft) -> bool:
    """A code marked "separate procedure" is the one that is not paid beside another."""
    marked = {name.condition for name in draft.get(*SIDES) if _SEPARATE_PROCEDURE.search(name.name)}
    return marked == {"payable_service"}


def _is_outspoken(draft: Draft) -> bool:
    """Whether one sentence names both sides and refuses payment, and does not only describe."""
    segment, names = draft.clause.segment, draft.get(*SIDES)
    return (
        names == within(names, segment.start, segment.end)
        and _REFUSES_PAYMENT.search(segment.text) is not None
        and not any(_A_KIND_OF_CODE.search(name.value) for name in names)
    )


def _is_one_code(services: set[str]) -> bool:
    return len(services) == 1 and re.fullmatch(SERVICE_CODE, min(services)) is not None


def check_sides(draft: Draft, text: str) -> None:
    words = draft.words(text)
    if draft.get("payable_service") and not (
        _RELATES_TWO.search(words) and _TURNS_DOWN.search(words) and _has_two_sides(draft, text)
    ):
        draft.withhold(UNCLEAR_SIDES)


def _has_two_sides(draft: Draft, text: str) -> bool:
    names = draft.get(*SIDES)
    if draft.values(SIDES[0]) & draft.values(SIDES[1]):
        return False
    if any(
        len({fact.condition for fact in within(names, *aside)}) > 1 for aside in parentheses(text)
    ):
        return False
    flat = without_parentheses(text)
    segment = draft.clause.segment
    if not _sides_fit_the_verb(draft, text):
        return False
    is_long = len(flat[segment.start : segment.end].split()) > _LONGEST_SIMPLE_SENTENCE
    if is_long and _OPENS_CONDITION.match(segment.text):
        return False
    return all(is_one_list(draft.get(side), flat) for side in SIDES)


def _sides_fit_the_verb(draft: Draft, text: str) -> bool:
    """What "is not payable" stands before those words, and what a fee "includes" after them."""
    segment = draft.clause.segment
    cues = within(draft.get("type"), segment.start, segment.end)
    refused, payable = (within(draft.get(side), segment.start, segment.end) for side in SIDES)
    if not cues or not segment.has_verb:
        return True
    cue, words = cues[0], text[cues[0].start : cues[0].end]
    later = [name.start for name in payable if name.start > cue.start]
    if later and not _LEADS_TO_PAYABLE.search(without_parentheses(text), cue.start, later[0]):
        return False
    if _CONTAINS.search(words):
        is_about_payment = _IS_BUNDLING.search(segment.text) is not None
        return is_about_payment and bool(refused) and all(n.start < cue.start for n in payable)
    if (
        refused
        and payable
        and payable[0].start < refused[0].start
        and not _SETS_A_CASE.search(text, segment.start, refused[0].start)
    ):
        return False
    if not _PASSIVE.search(words):
        return all(name.start > cue.start for name in refused) or not _REFUSES_OBJECT.search(words)
    is_fronted = _OPENS_CONDITION.match(segment.text)
    if is_fronted and _PART.search(words) and all(name.start < cue.start for name in payable):
        return False
    return (
        all(name.start < cue.start for name in refused)
        or bool(re.search(r"\bfor$|^no\b", words, re.I))
        or "made for" in segment.text
    )


def is_one_list(names: list[Fact], flat: str) -> bool:
    in_order = sorted(names, key=lambda fact: fact.start)
    return all(
        _IN_ONE_LIST.fullmatch(flat[first.end : second.start])
        or _names_the_code(first, second, flat)
        for first, second in pairwise(in_order)
    )


def _names_the_code(first: Fact, second: Fact, flat: str) -> bool:
    """Whether the words between two codes only name the second: "(D1), and night guards (D2)"."""
    is_aside = not flat[second.start : second.end].strip()
    return is_aside and re.match(r"\s*(?:,|and\b|or\b)", flat[first.end :]) is not None
