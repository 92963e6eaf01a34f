"""Finds dates, ages, periods, counts, amounts and what they are counted per."""

import re

from ..linking.codes import SERVICE_CODES
from ..values.ages import find_ages, read_ages
from ..values.dates import DATE, DAY_OF_YEAR
from ..values.numbers import MONEY, NUMBER
from ..values.parts import EACH_PART, PAIRED_PART
from ..values.periods import LENGTH, PERIOD
from ..wording import any_of, pattern
from .sheet import Sheet

_ANY_DATE = pattern(rf"{DAY_OF_YEAR}|\d{{4}}-\d\d-")
_FOR_DATES = r"(?:(?:for|with) (?:dates? of service|services(?: \w+)?)\s)?"
_BETWEEN_DATES = pattern(rf"\b(?:from|between) {DATE},?\s?(?:and|to|through|[-–])\s?{DATE}")
_FROM_DATE = pattern(
    rf"""\b(?:effective|beginning|starting|as of|(?:on (?:or|and)\s)?after
    |from)\s{_FOR_DATES}(?:on\s)?{DATE}"""
)
_TO_DATE = pattern(rf"\b(?:through|until|ending|(?:on (?:or|and)\s)?(?:before|prior to))\s{DATE}")
_YEAR_BOUNDS = pattern(
    rf"""\(?{DAY_OF_YEAR}\s?(?:[-–—]|to|through|thru)\s?{DAY_OF_YEAR}\)?
    |\b(?:beginning|starting|which (?:begins|starts)) (?:on\s|each\s)?{DAY_OF_YEAR}(?!,? \d)"""
)
_AGE_GROUP = pattern(
    r"""(?:\b(?:for|to) (?!each|every)(?:\w+\s)?|^)(?P<it>adults?|children|child|pediatric)
    (?:(?<=s)|(?<=children)|(?=[,.;:]| (?:and not|only|is)\b)
    |(?= (?:members?|participants?|recipients?|patients?|clients?|dental|waiver)))\b(?!')"""
)
_TITLES_AN_AGE_GROUP = pattern(
    r"""(?:\(|[-–—:]\s|^)(?P<it>adults?|child(?:ren)?|pediatric)(?:'s)?
    (?=\)|$| (?:benefits?|coverage|schedule|plan)\b)"""
)
_THEIR_BENEFIT = pattern(r"\bunder the (?P<it>adult|child(?:ren)?|pediatric)(?:'s)? benefit")

_EACH = (
    r"(?:\bper\s|\b(?:for|on|in|to) (?:each|any(?: one)?|the same|a single)\s|\beach\s|/\s?"
    r"|\b(?:on|in|of|for) (?:an?|that|one)\s(?=tooth|arch|quadrant))"
)
_PARTS = {
    "surface": r"(?:tooth\s)?surfaces?|(?<=same\s)(?:restoration|filling)",
    "tooth": r"""(?:each\s)?(?:(?:permanent|primary|anterior
    |posterior)\s){0,2}tooth(?! surface| area)(?: number)?|(?<=same\s)(?:crown|bridge|space)""",
    "quadrant": r"quad(?:rant)?|quarter of the mouth|(?:tooth\s)?area(?: of the mouth)?",
    "arch": r"(?:dental\s)?arch|jaw|denture|prosthesis",
    "side": PAIRED_PART,
    "rendering_provider": r"(?:rendering|treating|performing) (?:provider|dentist|practitioner)",
    "provider": r"""(?:(?:billing|dental|group)\s)?
        (?:provider|dentist|practice|office|physician|practitioner|supplier|clinic)
        (?:(?: or |/)(?:(?:dental|group|billing)\s)?(?:location|group|practice|office
        |provider))?""",
    "line": r"(?:claim\s)?line",
    "code": r"(?:procedure\s)?code",
}
_PER = {
    choice: pattern(
        rf"(?:{_EACH}|\b(?:by|from) the same\s|\b(?:by|in) that\s|(?<=\0\sand\s))(?:{words})\b(?!')"
    )
    for choice, words in _PARTS.items()
}
_ANY_PER = pattern(r"\b(?:per|each|any|same|single|that|tooth|arch|quadrant)\b|/")
_SAME_PROVIDER = pattern(
    r"""\b(?:by|to) (?:a|the) (?:dentist|provider|office|practice)(?: or \w+)?
    \s(?:who|that) (?:originally\s)?(?:placed|provided|made|delivered|inserted) (?:it|them
    |the \w+)"""
)
_IDENTICAL = pattern(r"\bidentical\b|(?<=\sof\s)each\b(?!\s\0)")
_IDENTICAL_FILLING = pattern(r"(?<=\bidentical\s)(?:restoration|filling)")
_PER_MEMBER = pattern(
    r"""(?:\bper|\bfor each|/)\s?(?:(?-i:[A-Z]\w+)\s|adult\s|eligible\s|covered\s){0,5}
    (?:member|patient|participant|recipient|beneficiary|enrollee|person|client|individual
    |child)\b"""
)
_BILLING_UNIT = pattern(rf"\s[-–—]\s?{EACH_PART}")

_LENGTH_AFTER = pattern(
    rf"{LENGTH}(?= (?:of|after|following|from|post|fitting|follow|aftercare)\b)"
)
_WAITING_TIME = pattern(rf"{LENGTH}(?= (?:after|following)\b)")
_AMOUNT = pattern(MONEY)
_COST_SHARING = pattern(
    r"""co-?pay|coinsurance|deductible|premium|out-of-pocket|you (?:\S+\s)?pay|your (?:cost|share)
    |income|penalty|\bfine\b"""
)
_ALLOWANCE = r"""(?:limit\w*|maximum|max\b|up to|exceed|cap\w*|allowance|(?:more|greater) than
    |benefit amount|give you|you get)"""
_IS_ALLOWANCE = pattern(_ALLOWANCE)

_TIMES = pattern(r"\b(?:once|twice|thrice|one-time)\b(?:\s\(\d\))?")
_COUNT = pattern(rf"{NUMBER}(?:x\b)?")
_BEFORE_COUNT = pattern(
    r"""\b(?:limit(?:ed)? (?:to|of|is)|limit:|maximum(?: of| is|:)?|max\.?:?|up to|total of|exceeds?
    |exceeding|(?:more|greater) (?:often\s|frequently\s)?than|only|beyond|in excess of|after|first
    |as many as|covers?|allows?|pays? for|reimburses?|receive|additional|with|used|capped at)\s$"""
)
_NOT_COUNTED = pattern(
    r"""\s?(?:%|percent|or more|(?:to|or|through)\s(?:\d|two|three|four)|[-–/]\s?\d|-(?!(?:day
    |visit|hour) (?:\0|limit|max))[a-z\s]|\)
    |minutes \([A-Z]?\d{4}|(?:tooth\s)?surfaces?|teeth|types?|different|separate|for the
    |of (?:the (?:following (?!services)
    |\d))|years?|months?|weeks?
    |[a-z]{0,2}\d|mm\b|cm\b|cc\b|points?|,\s(?:\d|two|three))"""
)
_NAMES_A_NUMBER = pattern(
    r"""(?:\b(?:section|subsection|chapter|page|tier|level|type|class|part|table|column|tooth|teeth
    |category|group
    |modifier|no\.|number|regulation|paragraph|phase|stage|grade|at least|minimum of|less than
    |than \w+ or|the)
    \s|[#§(.-]\s?|\d\s?(?:to|and|or|,)\s)$"""
)
_RATE_FOLLOWS = re.compile(r"(?:(?![.;:]\s|\b(?:one|two|three|once|twice|\d+)\b)[^\0]){0,90}\0")
ITEM_NOUN = any_of(
    "hours hour minutes days day nights miles strips lancets pairs pair trips rides boxes "
    "cans calories items meals batteries"
)
_COUNTED_ITEM = pattern(rf"[\s-](?:(?:[\w-]+\s){{0,2}}?)(?P<it>{ITEM_NOUN})\b")
_THRESHOLD = pattern(
    r"\b(?:more than|beyond|in excess of|exceed\w*|after|over|first|used|above)\s(?:\w+\s)?$"
)
_REPLACEMENT = pattern(r"\b(?:replace(?:ments?|d)?|repeat(?:ed)?|remakes?|re-?treatment)\b")
_SECOND = pattern(r"\b(?:an?|the) (?P<it>second|third|fourth)\b(?! (?:molar|premolar|opinion))")
_GRANTS_EVERY = pattern(r"\b(?:covered|covers?|payable|allowed|reimburs\w+|available|benefit)\b")
_HOW_OFTEN = pattern(r"frequenc|how often")
_NEAR = 40
_CODES = re.compile(SERVICE_CODES)


def mark_circumstances(sheet: Sheet) -> None:
    """Dates, ages, periods and `per`: all that holds a number which is not a count."""
    if _ANY_DATE.search(sheet.text):
        _mark_dates(sheet)
    titled = sheet.find(_TITLES_AN_AGE_GROUP if sheet.segment.kind == "heading" else _THEIR_BENEFIT)
    groups = [match.span("it") for match in [*titled] or sheet.find(_AGE_GROUP)]
    stated = list(find_ages(sheet.unread))
    groups = [group for group in groups if not any(0 <= at - group[0] < _NEAR for at, _ in stated)]
    for start, end in stated + groups:
        for bound in read_ages(sheet.text[start:end]):
            sheet.mark(bound, start, end)
    for match in (*sheet.find(_PER_MEMBER), *sheet.find(_BILLING_UNIT)):
        if "per" in match[0] or sheet.marks or _COUNT.search(sheet.unread):
            sheet.strike(*match.span())
    _mark_periods(sheet)
    if _ANY_PER.search(sheet.unread):
        # A surface may come before its tooth or after it: "per tooth and surface".
        for choice in (*_PER, "surface"):
            sheet.mark_all(f"per={choice}", _PER[choice])
    sheet.mark_all("per=provider", _SAME_PROVIDER)


def _mark_dates(sheet: Sheet) -> None:
    for match in sheet.find(_BETWEEN_DATES):
        sheet.mark("effective_from", *match.span())
        sheet.mark("effective_to", *match.span())
    sheet.mark_all("effective_from", _FROM_DATE)
    sheet.mark_all("effective_to", _TO_DATE)
    sheet.mark_all("period_start", _YEAR_BOUNDS)


def _mark_periods(sheet: Sheet) -> None:
    found = [match.span() for match in sheet.find(PERIOD)]
    for start, end in found:
        words, after = sheet.text[start:end].lower(), sheet.unread[end:]
        is_adjective = re.fullmatch(r"\w*(?:annual|ly|ennial)", words) and re.match(
            r"\s[a-z]", after, re.I
        )
        is_limit = re.match(r"\s(?:\w+\s)?(?:max|limit|cap|for|per|and)", after, re.I)
        if (
            not is_adjective
            or ((is_limit or "$" in sheet.text) and len(found) == 1)
            or words.endswith("ally")
        ):
            sheet.mark("period", start, end)
    sheet.mark_all("period", _WAITING_TIME if sheet.marked("period") else _LENGTH_AFTER)


def mark_caps(sheet: Sheet) -> None:
    _mark_amounts(sheet)
    for match in sheet.find(_TIMES):
        before, after = sheet.unread[: match.start()], sheet.unread[match.end() :]
        if re.match(
            r"[\s-]?(?:\0|in-a-|only|[.;,]|$|in (?:a|any)\b|for\b|(?:test|benefit)\b)", after
        ) or (_BEFORE_COUNT.search(before)):
            sheet.mark("max_units", *match.span())
    for match in _COUNT.finditer(_CODES.sub(lambda code: "c" * len(code[0]), sheet.unread)):
        if _is_count(sheet, match):
            _mark_count(sheet, *match.span())
    if not sheet.marked("max_units", "max_amount", "min_units"):
        _mark_implied_count(sheet)
    if sheet.marked("max_units"):
        sheet.mark_all("per=surface", _IDENTICAL_FILLING)
        sheet.mark_all("per=code", _IDENTICAL)


def is_cost_sharing(text: str, amount_start: int) -> bool:
    """Whether an amount is what the member pays, not what the plan does."""
    start = max(amount_start - 60, text.rfind(". ", 0, amount_start), 0)
    return _COST_SHARING.search(text, start, amount_start + 35) is not None


def _mark_amounts(sheet: Sheet) -> None:
    for match in sheet.find(_AMOUNT):
        context = " ".join(above.text for above in sheet.segment.parents[-2:])
        is_members = _COST_SHARING.search(context) or is_cost_sharing(sheet.text, match.start())
        if is_members or match[0].strip("$ ") == "0":
            sheet.strike(*match.span())
        elif _IS_ALLOWANCE.search(f"{context} {sheet.text}") or (
            sheet.marked("period") and re.search(r"\b(?:pays?|covers?|on all)\b|^\W*\$", sheet.text)
        ):
            sheet.mark("max_amount", *match.span())
        else:
            sheet.strike(*match.span())


def _is_count(sheet: Sheet, match: re.Match[str]) -> bool:
    before, after = sheet.unread[: match.start()], sheet.unread[match.end() :]
    opens_a_rate = before.endswith("(") and after.startswith(" \0")
    if _NOT_COUNTED.match(after) or (_NAMES_A_NUMBER.search(before) and not opens_a_rate):
        return False
    rate = _RATE_FOLLOWS.match(after)
    if rate:
        following = sheet.marked("per", start=match.end() + rate.end() - 1)
        earlier_count = sheet.marked("max_units", start=match.end(), end=match.end() + rate.end())
        if following and not earlier_count:
            return True
    has_rate = sheet.marked("per") or re.match(r"\s(?:times|units?|visits?|sessions?)\b", after)
    is_announced = _BEFORE_COUNT.search(before) or (not before.strip() and sheet.segment.is_item)
    return bool(is_announced and has_rate and not sheet.marked("max_units", start=match.end()))


def _mark_count(sheet: Sheet, start: int, end: int) -> None:
    is_threshold = _THRESHOLD.search(sheet.unread[:start]) or re.search(
        r"^\W*(?:once|after)\b.*\b(?:further|additional|more)\b", sheet.text, re.IGNORECASE
    )
    requirements = sheet.marked("requires=prior", "requires=util", "does_not_require")
    if is_threshold and requirements and requirements[0].label.startswith("requires"):
        sheet.mark("min_units", start, end)
    else:
        sheet.mark("max_units", start, end)
    if item := _COUNTED_ITEM.match(sheet.unread, end):
        is_name = item["it"].lower() in ("strips", "lancets", "meals", "batteries")
        sheet.mark("counted_item", *item.span("it"), strike=not is_name)


def _mark_implied_count(sheet: Sheet) -> None:
    """ "Covered every two years" and "no replacement within five years" allow one."""
    periods = sheet.marked("period")
    if not periods or sheet.marked("type=mutual"):
        return
    words = sheet.text[periods[0].start : periods[0].end].lower()
    if second := _SECOND.search(sheet.unread):
        if sheet.marked("type=non_coverage") or _GRANTS_EVERY.search(sheet.text):
            sheet.mark("max_units", *second.span("it"))
    elif (again := _REPLACEMENT.search(sheet.unread)) and not words.startswith(("per", "every")):
        if sheet.marked("type=non_coverage") or re.search(r"\bonly\b", sheet.text):
            sheet.mark("max_units", *again.span(), strike=False)
    elif words.startswith(("at ", "every", "each", "annually", "biennially", "semi")):
        lead_in = sheet.segment.lead_in
        above = lead_in.text if lead_in and not sheet.segment.has_verb else ""
        granted = not words.startswith("each") and _GRANTS_EVERY.search(f"{sheet.text} {above}")
        is_an_entry = periods[0].start == 0 and _HOW_OFTEN.search(sheet.segment.column)
        granted = (granted or is_an_entry) and "unlimited" not in sheet.text
        if granted and not sheet.marked("requires=doc", "requires=presc"):
            sheet.mark("max_units", periods[0].start, periods[0].end)
