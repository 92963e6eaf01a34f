"""Finds the words that refuse payment, outright or beside another service."""

import re

from ..values.ages import PERSON
from ..wording import any_of, pattern
from .sheet import Sheet

PAID = any_of(
    "covered payable reimbursable reimbursed paid allowed allowable compensable billable billed "
    "reportable reported eligible available permitted recognized purchased accepted"
)
_DONE = any_of("provided performed completed made rendered used claimed charged submitted")
_NOT = r"(?:\b(?:not|never|no longer)|n't|\bcannot)"
_ADVERB = r"(?:\w+ly\s|also\s|both\s|considered\s|to\s)"
_REFUSED = pattern(
    rf"""
    {_NOT}\s{_ADVERB}?(?:be\s{_ADVERB}?(?:{PAID}|{_DONE})|{PAID})\b(?! to the (?:member|part|pat
    |rec|ben))
        (?: (?:benefits?|services?|expenses?|for (?:payment|reimbursement
        |coverage)))?(?: separately)?
    |{_NOT}\s{_ADVERB}?an? (?:(?:covered|payable|reimbursable|separate|\w+)\s)?(?:benefit
    |covered \w+)s?\b
    |{_NOT}\sbenefits\b|{_NOT}\sreasonable and necessary
    |{_NOT}\s{_ADVERB}?(?:cover|pay(?: separately)? for|pay|reimburse(?: for)?|allow|report
    |bill(?: for)?|purchase|provide (?:benefits|coverage) for)\b
        (?! (?:(?:the|an?)\s)?{PERSON}\b)(?: separately(?: for)?)?
    |\b(?:is|are|be) (?:\w+ly\s)?(?:excluded(?! from (?:the|this) (?:\w+\s)?(?:limit|max|cap|calc
    |comp))
        (?: from \w+)?|denied(?: as not [\w\s]*necessary)?|disallowed|non-?covered(?: \w+)?)\b
    |\bno (?:separate\s|additional\s)?(?:payment|benefits?|reimbursement|coverage|allowance)
        \s(?:is|are|will be|shall be|may be) (?:made|allowed|paid|payable|provided|available)
    |\b(?:plan|program|policy) excludes\b|\bwill deny\b|^denied(?= when| if)|\bpays? nothing for
    |\b(?:makes?|ha(?:s|ve)|is|provides?) no (?:payment|coverage|benefits?) for
    |(?:(?<=plan\s)|(?<=policy\s))(?:does not|doesn't) include(?=:)
    |\bpay (?:for them|for it|the full cost) yourself
    |\boutside the (?:scope of the \w+|benefit)|^neither(?=.* nor .*\b{PAID})
    """
)
_REFUSING_TITLE = pattern(
    r"""^(?:(?:general|benefit|plan|service|dental|other)\s)?exclusions\W*$|^non-?\s?covered\b
    |^excluded (?:services|items|benefits|procedures)|^not covered\W*$"""
)
PART_OF = pattern(
    r"""
    \b(?:(?:considered\s(?:to be\s)?)?(?:(?:an?\s)?(?:integral|inherent)\s)?(?:an?\s)?(?:part
    |components?) of
        |(?:included|bundled|incorporated) (?:in|into|with|within)|inclusive (?:of|to|in|with)
        |(?:integral|incidental|inclusive) to|covered by the (?=fee|payment))
    """
)
INCLUDES = pattern(
    r"""\b(?:fee|reimbursement|payment|allowance|rate)s?\b(?:(?!\bnot\b)[^;:]){0,90}?
    \b(?P<it>includes?|is inclusive of|covers)\b"""
)
_NOT_BOTH = pattern(r"\b(?:but not (?:for\s)?both|mutually exclusive)\b")
_WAITS = pattern(
    r"""\b(?:beginning|starting|no (?:sooner|earlier) than|not until)(?=\s\0+\s(?:after|from
    |following))
    |\b(?:only\s)?(?:when|if) (?:(?:done|performed|provided)\s)?(?:more than|at least)
    (?=\s\0+\s(?:after|ha(?:ve|s) (?:passed|elapsed) since))"""
)
_WITH = r"with\b(?! (?:an?\s)?(?:modifier|diagnos|more))"
_RIGHT_BESIDE = pattern(rf"\s{_WITH}")
_BESIDE = pattern(
    rf"""(?:(?<=\0\s)|(?<=\d\s)|(?<=\)\s)|(?<=,\s)){_WITH}
    |\b(?:in addition to|together|subsequent to|after|(?<!the\s)following|same time|both)\b
    |\bhistory of (?!\w+ disease)"""
)
_DONE_WITH = pattern(
    rf"""\b(?:(?:billed|reported|done|{_DONE}|along|concurrently) with|in (?:conjunction
    |combination) with|in addition to)
    \b(?! (?:an?\s)?(?:modifier|diagnos|more))|\b(?:report|bill) [^,;]{{3,90}} with\b"""
)
_SEPARATELY = pattern(
    r"\bseparately\b|\breport(?:ed|able)?\b|\bseparate (?:reimbursement|payment)|\bboth be\b"
)
_BEYOND_A_COUNT = pattern(r"\b(?:more (?:often\s|frequently\s)?than|in excess|exceed)")
_AGAIN = pattern(r"\b(?:replace|repeat|second|remake|re-?treat)")
# A reason that follows its statement. "Since" may also date a wait.
GIVES_A_REASON = pattern(
    r"""[\w)](?<!passed)(?<!elapsed)(?<!gone\sby),? (?-i:since|because) (?!of\b)
    (?:(?!\.\s|unless)[^;\n])*$"""
)
_EITHER_WAY = pattern(
    r"""\b(?:before or after|prior to or (?:after|following)|preceding or following
    |in either order)\b"""
)
_BY_ANOTHER = pattern(
    r"""\b(?:(?:when|if) (?:performed|provided|done|rendered) by|to) an?
    \s(?P<who>(?:dentist|provider|practice|office)(?: or \w+)?) (?:that|who)
    \s(?P<cue>did not (?:originally\s)?(?:provide|place|insert|make)) (?:it|the \w+)"""
)
_ANOTHER_IS_DONE = pattern(
    r"""\b(?:when|if) (?!it\b|they\b|the (?:member|patient))[\w\s,/()-]{3,80}?
    \s(?:is|are|was|were|has been|have been) (?:also\s|to be\s)?(?:billed|paid|reported|performed
    |provided|used|placed)\b"""
)


def mark_refusals(sheet: Sheet) -> None:
    for match in sheet.find(_REFUSED):
        if not _is_subordinate(sheet, match.start()):
            label = "mutual_exclusion" if _is_relative(sheet, match) else "non_coverage"
            sheet.mark(f"type={label}", *match.span())
    for match in sheet.find(PART_OF):
        is_stated = re.search(
            r"\b(?:is|are|be|considered|as)\s(?:\w+\s){0,2}$", sheet.text[: match.start()]
        )
        if is_stated and not _is_subordinate(sheet, match.start()) and "not " not in is_stated[0]:
            sheet.mark("type=mutual_exclusion", *match.span())
    for wanted in (INCLUDES, _WAITS):
        sheet.mark_all("type=mutual_exclusion", wanted)
    if not re.search(r"\b(?:once|twice|one|two)\b", sheet.unread):
        sheet.mark_all("type=mutual_exclusion", _NOT_BOTH)
    for match in sheet.find(_BY_ANOTHER):
        sheet.mark("type=mutual_exclusion", *match.span("cue"))
        sheet.mark("period", *match.span("cue"))
        sheet.mark("per=provider", *match.span())
    if sheet.marked("type=mutual"):
        sheet.mark_all("direction=either", _EITHER_WAY)
    if sheet.segment.kind in ("heading", "lead_in") and not sheet.marked("type"):
        sheet.mark_all("type=non_coverage", _REFUSING_TITLE)


def _is_subordinate(sheet: Sheet, position: int) -> bool:
    opening = r"\b(?:if|when|unless|because|since|that|who|whether|why|where)\b[^,;]*$"
    if GIVES_A_REASON.search(sheet.text, 0, position):
        return True
    found = re.search(opening, sheet.text[:position], re.IGNORECASE)
    if not found:
        return False
    # In "crowns that are cosmetic are not covered", the first verb ends the relative clause.
    verbs = re.findall(
        r"\b(?:is|are|was|were|has|have|do|does|will|shall|may|can|should|\w+ed)\b", found[0]
    )
    return len(verbs) < 2 or found.start() == 0


def _is_relative(sheet: Sheet, refusal: re.Match[str]) -> bool:
    """Whether the refusal depends on another service."""
    start = max(sheet.text.rfind(";", 0, refusal.start()), 0)
    end = refusal.end() + len(re.split(r";|\bunless\b|\bexcept\b", sheet.text[refusal.end() :])[0])
    words = sheet.text[start:end]
    if _BEYOND_A_COUNT.search(words):
        return False
    if _SEPARATELY.search(words) or _ANOTHER_IS_DONE.search(words):
        return True
    if _RIGHT_BESIDE.match(sheet.text, refusal.end()):
        return True
    if sheet.marked("period", start=start, end=end):
        return not _AGAIN.search(words)
    return bool(_BESIDE.search(sheet.unread, refusal.end(), end) or _DONE_WITH.search(words))
