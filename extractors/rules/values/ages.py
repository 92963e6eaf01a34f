"""Ages, as inclusive bounds in completed years: "under 21" ends at 20, "through 21" at 21."""

import re
from collections.abc import Iterator

from ..wording import any_of, pattern
from .numbers import NUMBER, ORDINAL, read_numbers

PERSON = any_of(
    "member members participant participants patient patients recipient recipients beneficiary "
    "beneficiaries enrollee enrollees individual individuals person persons people client clients "
    "child children adult adults dependent dependents women men woman man those anyone youth "
    "adolescents infants subscriber subscribers insured females males"
)
_YEARS = r"(?:[-\s](?:years?|yrs?\.?|months?)(?:[-\s]old| of age)?)"
_OLD = r"(?:[-\s](?:years?|months?)(?:[-\s]olds?| of age))"
_AGE = r"(?:(?:the\s)?age(?:s|d)?(?: of)?:?\s)"
_RANGE = r"\s?(?:[-–—]|to|through|thru|up to|until)\s?"
# The first of a range is taken whole, or "twenty-one" would be from twenty to one.
_FIRST = rf"(?>{NUMBER})"
_OR_MORE = r"(?:\s?\+|,? (?:and|or|&) (?:older|over|above|up|more)\b)"
_OR_LESS = r",? (?:and|or|&) (?:younger|under|below|less)\b"
_BELOW = r"(?:under|below|younger than|less than|before|prior to|until|up to|through|thru|to)"
_ABOVE = r"(?:over|above|older than|at least|from|(?:beginning|starting) at|after)"
_NOT_A_COUNT = r"(?![-\s]?(?:%|percent|visits?|units?|times|days?|hours?|weeks?|per\b|teeth))"
_REACHED = r"(?:(?:not (?:yet\s)?)?(?:reached|attained|turned)|not yet)"
_BOUND = rf"(?:\b(?:not (?:over|under)|{_BELOW}|{_ABOVE}|{_REACHED})\s)"
_BIRTHDAY = rf"""
    \b(?:{_BELOW}|{_ABOVE}) (?:the (?:end of the month of|month of|day before)\s)?
    (?:the|their|his or her|your|(?:the|a) \w+'s) {ORDINAL} birthday"""

_AGES = pattern(
    rf"""
    {_BIRTHDAY}|\buntil (?:\w+\s){{1,3}}turns? {NUMBER}
    |\bbetween {_AGE}{NUMBER} and {NUMBER}{_YEARS}?|\bbetween {NUMBER} and {NUMBER}{_OLD}
    |(?:\bfrom\s)?\bbirth{_RANGE}{_AGE}?{NUMBER}{_YEARS}?
    |(?:\bfrom\s)?\b{_AGE}{_FIRST}{_YEARS}?{_RANGE}{_AGE}?{NUMBER}{_YEARS}?
    |(?:\bfrom\s)?{_FIRST}{_YEARS}?{_RANGE}{NUMBER}{_OLD}
    |{_BOUND}?\b{_AGE}{NUMBER}{_YEARS}?(?:{_OR_MORE}|{_OR_LESS})?
    |{_BOUND}?{NUMBER}{_OLD}(?:{_OR_MORE}|{_OR_LESS})?
    |{NUMBER}{_YEARS}?(?:,? (?:and|or) (?:older|younger|over|under)\b)(?: of age)?
    |\b(?:not?\s)?(?:younger|older) than {NUMBER}{_YEARS}?|{NUMBER} or more years (?:of age|old)
    |(?:\b(?:{PERSON}|students?)(?: who (?:are|is))?\s|\(|^(?:\w+\s)?)(?P<bare>
        (?:under|over|through|below|up to|at least) {NUMBER}(?:\syears?)?{_NOT_A_COUNT}(?!\smonth)
        |(?<=[a-z]\s){_FIRST}(?:{_YEARS}?{_RANGE}{NUMBER}(?:\syears)?|\+){_NOT_A_COUNT})
    """
)
_MAY_HOLD_AN_AGE = pattern(
    rf"\b(?:age|old|young|birth|turn|under\b|over\b|below|{PERSON} (?:\d|through|up|who))"
)
_AGE_OF_A_THING = pattern(r"\b(?:is|are|was|devices?|equipment|dentures?)\s(?:\w+\s){0,2}$")
_NAMES_A_PERSON = pattern(rf"\b(?:{PERSON}|student|age|birth|turn)")
_OF_A_PERSON = pattern(rf"\b(?:{PERSON}|who|you|they)\b[^.;]{{0,30}}$")

_EXCLUSIVE_TOP = pattern(
    r"\b(?:under|below|younger|less th[ae]n|before|prior to|until|not)\b|n't|<(?!=)"
)
_EXCLUSIVE_BOTTOM = pattern(r"\b(?:over|above|older than|after|past)\b|>(?!=)")
_INCLUSIVE = pattern(rf"{_OR_MORE}|{_OR_LESS}")
_TOP = pattern(
    rf"""\b(?:{_BELOW}|younger|less|not yet)\b|(?:not|n't) (?:reached|turned|attained)
    |{_OR_LESS}|[<≤]"""
)
_BOTTOM = pattern(rf"\b(?:{_ABOVE}|past|reach\w*|attain\w*|turn\w*|onwards?)\b|{_OR_MORE}|[>≥]")
_DENIED_BOUND = pattern(r"\bno[rt]? (older|more|over|younger|less|under)\b")
_AND_UP = pattern(_OR_MORE)
_BY_ORDINAL = pattern(r"birthday|of life")
_PROPER_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+ (?:[A-Z][a-z]+ ?)+$")
_ADULT_AGE, _OLDEST = 21, 999


def find_ages(text: str) -> Iterator[tuple[int, int]]:
    for match in _AGES.finditer(text) if _MAY_HOLD_AN_AGE.search(text) else ():
        if _is_of_a_person(match, text[: match.start()]):
            yield match.span("bare" if match["bare"] else 0)


def _is_of_a_person(match: re.Match[str], before: str) -> bool:
    if _NAMES_A_PERSON.search(match[0]):
        return True
    if match["bare"]:
        return match["bare"].lower().startswith(("under", "over"))
    return bool(_OF_A_PERSON.search(before)) or not _AGE_OF_A_THING.search(before)


def read_ages(text: str) -> dict[str, int]:
    """`min_age`, `max_age` or both. A lone age with no direction is both."""
    ages = [int(number) for number in read_numbers(_PROPER_NAME.sub("", text))]
    if not ages:
        if re.search(r"adult", text, re.IGNORECASE):
            return {"min_age": _ADULT_AGE}
        is_child = re.search(r"child|pediatric|kid", text, re.IGNORECASE)
        return {"max_age": _ADULT_AGE - 1} if is_child else {}
    if max(ages) > _OLDEST:
        return {}  # Such as a year of birth.
    if re.search(r"\bbirth\b", text, re.IGNORECASE):
        ages.insert(0, 0)
    in_months = [unit.lower() == "mo" for unit in re.findall(r"(?i)mo(?=nth|s?\b)|year|yr", text)]
    if "birthday" in text:
        in_months = []
    first, last = ages[0], ages[-1]
    if len(ages) > 1 and first != last:
        top = _INCLUSIVE.sub("", _DENIED_BOUND.sub("", text))
        last -= bool(_EXCLUSIVE_TOP.search(top) or "birthday" in text)
        first = first // 12 if in_months and in_months[0] else first
        return {"min_age": first, "max_age": last // 12 if in_months and in_months[-1] else last}
    months = 12 if any(in_months) else 1
    inclusive = _INCLUSIVE.search(text)
    if denied := _DENIED_BOUND.search(text):
        is_top = denied[1].lower() in ("older", "more", "over")
        return {"max_age" if is_top else "min_age": first // months}
    if _TOP.search(text) and not _AND_UP.search(text):
        ends_before = _EXCLUSIVE_TOP.search(text) or ("birthday" in text and "month" not in text)
        return {"max_age": (first - bool(ends_before and not inclusive)) // months}
    if _BOTTOM.search(text):
        starts_after = (
            _EXCLUSIVE_BOTTOM.search(text) and not inclusive and not _BY_ORDINAL.search(text)
        )
        return {"min_age": (first + bool(starts_after)) // months}
    return {"min_age": first // months, "max_age": first // months}
