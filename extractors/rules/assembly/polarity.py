"""Checks that a statement is asserted. Its words may also be denied, recalled or only advised."""

import re
from dataclasses import replace
from itertools import pairwise

from ..linking.words import CLASS_NOUNS, stems
from ..patterns.requirements import OF_THE_REST
from ..verbs import VERB
from ..wording import pattern, without_parentheses
from .counting import is_implied
from .draft import Draft
from .facts import AGES, ANCHORS, CAPS, SCOPES, SERVICE_ROLES, Fact, having, within
from .reasons import NO_SERVICE, depends_on
from .vocabulary import is_filler

_NOT_ASSERTED = pattern(
    r"""\bnot (?:all|every)\b|\bnot true\b|\bnot (?:deny|be denied|refuse)\b
    |\bmost (?:members|patients|people|children|adults)\b|\bif an? (?:\w+\s)?plan\b
    |\blos(?:e|es) no\b|^unlike\b(?=[^;]*, which\b)|\bonly the (?:first|second|last)(?= is| are)
    |^(?:generally|usually|typically|ordinarily|in general)(?=,)
    |^(?:remember|be sure|don't forget|try) to (?:replace|change|brush|see|visit|schedule)\b
    |\bfor many\b|\b(?:not|never|no longer) (?:be\s)?exclude[sd]?\b
    |\b(?:would|might|could) (?:limit|cap|require|exclude)\b|\b(?:ask|check|find out)\b.* whether\b
    |\b(?:recommend(?:s|ed)?|advis(?:es?|ed))(?= (?:that|one|two|three|four|\d))"""
)
_PAST = pattern(
    r"""\bused to\b(?= be\b| cover| require| limit)|\b(?:limit|maximum|cap) was\b
    |\b(?:was|were) (?:\w+ly\s)?(?:limited|capped)\b|\bno longer (?:be\s)?(?:limited|capped)\b
    |\b(?:limit|requirement)\b[^.;]{0,70} (?:has been|was) (?:removed|lifted|repealed|withdrawn)
    |\b(?:is|was|been) rescinded\b|\bformerly\b(?! ["(]| called| known)
    |\b(?:until now|in the past),
    |\bformer (?:limit|rule|cap)|\bpreviously (?:confined|limited|restricted)"""
)
_SENTENCE = pattern(r"(?s:.+?)(?:\.(?=\s)|\n|$)")
_FORMER_OR_LATTER = pattern(rf"\bthe (?:former|latter)(?: being| {VERB}|[,.;])")
_BARS_A_PROVIDER = pattern(
    r"\b\w+ (?:is|are) (?:excluded|barred|prohibited) from (?:deliver|provid|perform)ing"
)
# Excluded "as a provider" or "as a residence", a thing may still be paid for.
_IN_ONE_ROLE = pattern(
    r"""\b(?:excluded|ruled out) as (?!(?:\w+\s){0,2}(?:benefit|service|procedure|item|expense))
    (?:an? \w+|(?:\w+\s)?\w+s\b)"""
)
# A document may describe several plans or payment systems.
_UNDER_ONE_PLAN = pattern(r"Under the (?!(?-i:NCCI))(?-i:[A-Z]{3,}),")
_A_CONDITION = pattern(
    r"(?<!even\s)\b(?:for which|if|when|where|without|unless|absent|lacking)\b[^.;:]*:$"
)
_OR_ELSE = pattern(r"\bmust\b.*(?:, or(?: else)?|[,;] otherwise,?|failing which)\s(?:\w+\s){0,3}$")
_THAT_REQUIRE = pattern(r"(?<!,)\s(?:that|which) (?:do not\s)?(?:require|need)s? (?:an?\s)?")
_GOES_ON_TO_LIST = pattern(r"[^.\n]*(?::|\binclude\b|\bare\b(?! \w+ed\b))")
_NO_LIMIT = pattern(r"\b(?:no (?:\w+\s){0,2}(?:limit|maximum|cap)|unlimited)\b")
_A_LEAST = pattern(r"\b(?:at least|minimum of|no (?:less|fewer)(?: often)? than)\s$")
_THE_FIRST = pattern(r"\bfirst\s$")
_OF_APPROVAL = pattern(r"authoriz|approv")
_NEITHER = pattern(
    r"(?:\W*(?:no|none)|.*\bneither)\b(?:(?!\b(?:is|are|be|that|which)\b)[^,;:])*\b(?:requires?|needs?)\b"
)
_LIMITS = pattern(
    r"""\b(?:limit|max|exceed|up to|only|no more|more (?:often\s)?than|cap|restrict|at most|cover
    |allow|MUE|confine|frequency|as many as|regardless|stops)"""
)
_PAYS = pattern(
    r"""\b(?:pa[iy]|benefit|reimburs|eligib|entitle|availab|may\b|can\b|get|receive|provide|offer
    |bill|report|replace|approv|authoriz|permit|no\b|not\b|never|den[iy]|supplied|furnish|issue
    |dispense|qualif|compensa|includ|held\b|you\b|buy|purchas|units?\b)|[:–—]|\s-\s"""
)
_OF_COSTS = pattern(r"co-?pay|coinsurance|deductible")
_SPELLS_A_COUNT = pattern(r"\b(?:once|twice|one|two|three|four)\b|(?<![$\d])\d+ \w")
_DESCRIBES = pattern(r"\b(?:comes?|lasts?|takes?|averages?)\b")
_MAY_BE_UNBUNDLED = pattern(r"\bmay be [^.;]*\bseparately (?:reportable|payable|billable)")
_ANY_AGE = pattern(r"(?:\s\w+){1,4}? (?:any age|no age limit)")
_CONTRAST = pattern(r";|\b(?:but|whereas|unlike|(?:al)?though|while)\b")
_PEOPLE = pattern(r"\)?\s(?:patients|members|participants|clients|people)\b")
_COUNTED = pattern(r"\)?\s([a-z]+)\b")
_UNITS = CLASS_NOUNS | set(
    stems(
        """set course dose hour minute week month year night trip quadrant tooth arch site surface
        replacement repeat extra further new routine attempt series film case episode encounter"""
    )
)


def check_polarity(draft: Draft, text: str) -> None:
    sentence = draft.clause.segment
    caps = within(draft.get(*CAPS), sentence.start, sentence.end)
    if denial := _NOT_ASSERTED.search(text[draft.clause.start : draft.clause.end]):
        draft.withhold(f'It says "{denial[0]}", so it may not hold for every claim.')
    who = sentence.lead_in.text if sentence.lead_in and sentence.is_item else sentence.text
    if barred := _BARS_A_PROVIDER.search(who):
        draft.withhold(depends_on(barred[0]))
    is_elsewhere = _IN_ONE_ROLE.search(who) or _UNDER_ONE_PLAN.match(who)
    if is_elsewhere and draft.type == "non_coverage":
        draft.withhold(depends_on(is_elsewhere[0]))
    for cue in draft.get("type") if draft.type == "non_coverage" else ():
        if condition := _unread_condition(cue, draft, text):
            draft.withhold(depends_on(condition[0]))
    anchors = draft.get(*ANCHORS)
    if anchors and all(_picks_out(anchor, sentence.start, text) for anchor in anchors):
        draft.withhold("It speaks of the services that have a requirement, but not which do.")
    if draft.get("requires") == anchors and anchors and _MAY_BE_UNBUNDLED.search(sentence.text):
        draft.withhold("It makes an exception to a bundling rule, and requires nothing otherwise.")
    if _FORMER_OR_LATTER.search(text, draft.clause.start, draft.clause.end):
        draft.withhold(NO_SERVICE)
    if sentence.text.endswith("?"):
        draft.withhold("It asks a question.")
    if _PAST.search(text, draft.clause.start, draft.clause.end):
        draft.withhold("It speaks of a rule that may no longer hold.")
    if OF_THE_REST.match(sentence.text) and draft.get("requires") == anchors:
        draft.withhold("It says what the other services do not need.")
    draft.facts = [fact for fact in draft.facts if not _is_asked_of_none(fact, draft, text)]
    if any(_is_no_maximum(cap, draft, text) for cap in caps) or (caps and _only_describes(draft)):
        draft.withhold("It has a count or a period, but states no maximum.")
    if any(_counts_something_else(cap, draft, text) for cap in caps):
        draft.withhold(NO_SERVICE)
    if _NEITHER.match(sentence.text) and draft.get("requires") == draft.get(*ANCHORS):
        lifted = within(draft.get("requires"), sentence.start, sentence.end)
        draft.facts = [
            replace(f, condition="does_not_require") if f in lifted else f for f in draft.facts
        ]
    _drop_the_contrasted(draft, text)
    if draft.get(*AGES) and any(_ANY_AGE.match(text, name.end) for name in draft.get("service")):
        draft.withhold("It covers the service at any age, so the age is that of another.")


def _unread_condition(cue: Fact, draft: Draft, text: str) -> re.Match[str] | None:
    """A refusal may be the "or else" of a duty, or hold only "where no approval was given"."""
    if duty := _OR_ELSE.search(text, draft.clause.segment.start, cue.start):
        return duty
    above = next((p for p in draft.clause.segment.parents if p.start <= cue.start < p.end), None)
    condition = _A_CONDITION.search(text, cue.end, above.end) if above else None
    return None if not condition or within(draft.facts, *condition.span()) else condition


def _is_asked_of_none(fact: Fact, draft: Draft, text: str) -> bool:
    """A requirement that another sentence only recalls, or denies of the other services."""
    if fact.condition not in ("requires", "unless") or draft.is_own(fact) or not draft.get(*CAPS):
        return False
    sentence = next(found for found in _SENTENCE.finditer(text) if found.end() > fact.start)
    return bool(_PAST.search(sentence[0]) or OF_THE_REST.match(sentence[0].lstrip()))


def _picks_out(anchor: Fact, start: int, text: str) -> bool:
    """ "Crowns that require approval are marked" is about some crowns. A list below says which."""
    if anchor.value == "medical_necessity":
        return False  # "On teeth that require it" is the requirement itself.
    found = _THAT_REQUIRE.finditer(text, start, anchor.end)
    is_relative = any(words.end() >= anchor.start for words in found)
    return is_relative and anchor.start >= start and not _GOES_ON_TO_LIST.match(text, anchor.end)


def _is_no_maximum(cap: Fact, draft: Draft, text: str) -> bool:
    sentence = draft.clause.segment
    if _A_LEAST.search(text, sentence.start, cap.start) and not is_implied(cap, draft):
        return True
    if cap.value != 1 and is_implied(cap, draft):
        return True  # "14 days" is the period, and no count as well.
    if _THE_FIRST.search(text, sentence.start, cap.start) and _OF_APPROVAL.search(sentence.text):
        return not draft.get("unless")
    denied = _NO_LIMIT.finditer(text, sentence.start, sentence.end)
    return any(words.start() <= cap.start < words.end() for words in denied)


def _only_describes(draft: Draft) -> bool:
    """ "Batteries come in packs of eight" has a count, and no word of payment or of a limit."""
    sentence = draft.clause.segment
    is_of_costs = _OF_COSTS.search(sentence.text) and not _LIMITS.search(sentence.text)
    if sentence.cell is not None or (sentence.is_item and sentence.lead_in):
        return bool(is_of_costs and not _SPELLS_A_COUNT.search(sentence.text))
    is_a_sentence = sentence.has_verb or _DESCRIBES.search(sentence.text)
    is_idle = not _LIMITS.search(sentence.text) and not _PAYS.search(sentence.text)
    return bool(is_of_costs or (is_a_sentence and is_idle))


def _counts_something_else(cap: Fact, draft: Draft, text: str) -> bool:
    """ "Oxygen supplies: one mask a month" counts masks, and not all such supplies."""
    if _PEOPLE.match(text, cap.end):
        return True
    counted = _COUNTED.match(text, cap.end)
    if counted and _names_come_later(counted, draft, text):
        return True
    is_listed = text[: cap.start].rstrip().endswith((":", ","))
    if cap.condition != "max_units" or not counted or not is_listed:
        return False
    if any(fact.start <= counted.start(1) < fact.end for fact in draft.facts):
        return False
    names = draft.get("service")
    is_named_next = any(counted.end() <= name.start < draft.clause.end for name in names)
    known = _UNITS | {word for name in names for word in stems(f"{name.name} {name.label}")}
    known |= set(stems(text[draft.clause.segment.start : cap.start]))
    is_other = any(word not in known and not is_filler(word) for word in stems(counted[1]))
    return is_other and not is_named_next


def _names_come_later(counted: re.Match[str], draft: Draft, text: str) -> bool:
    """ "Two cleanings a year, x-rays and fluoride" counts no x-rays."""
    periods, names = draft.get("period"), draft.get("service")
    if not (periods and names) or counted.end() >= periods[0].start:
        return False
    is_named = any(word not in _UNITS and not is_filler(word) for word in stems(counted[1]))
    return is_named and text[periods[0].end : min(name.start for name in names)].strip() == ","


def _drop_the_contrasted(draft: Draft, text: str) -> None:
    """ "Canes need no order, but walkers do" says the opposite of walkers."""
    sentence = draft.clause.segment
    joints = _CONTRAST.finditer(without_parentheses(text), sentence.start, sentence.end)
    cuts = [sentence.start, *(joint.start() for joint in joints), sentence.end]
    parts = [within(draft.facts, *part) for part in pairwise(cuts)]
    stated = [part for part in parts if having(part, *ANCHORS) or having(part, *SCOPES)]
    named = {fact.condition for part in stated for fact in having(part, *SERVICE_ROLES)}
    others = [fact for part in parts if part not in stated for fact in having(part, *named)]
    draft.facts = [fact for fact in draft.facts if fact not in others]
