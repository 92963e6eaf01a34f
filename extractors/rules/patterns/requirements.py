"""Finds what a service requires, does not require, or is excused by."""

import re

from ..values.ages import PERSON
from ..wording import pattern
from .sheet import Sheet

AUTHORIZATION = r"""(?:\b(?:prior|advance|pre-?payment|plan)[-\s](?:written\s)?(?:authoriz|authoris
    |approv)\w+
    |\bpre-?\s?(?:authoriz|approv|certif)\w+|\b(?-i:PA)\b|\bprior auth\b|\bservice authorization
    |\b(?:authorized|approved|authorization|approval)(?: by (?:the\s)?\w+| from us)?
        \s(?:in advance|first|beforehand|before (?:the )?(?:date of )?\w+)
    |\b(?<=\brequires\s)(?:authorization|approval)|\b(?<=\brequire\s)(?:authorization|approval)
    |\b(?:authorization|approval)(?= (?:is\s)?(?:not\s)?required)|\bour approval
    |(?<=\bunless\s)(?:authorization|approval)(?= (?:is|was|has been) (?:obtained|granted|given))
    |(?<=\bunless\s)(?:otherwise\s)?(?:authorized|approved))(?:\s\((?-i:PA)\))?"""
_KINDS = {
    "prior_authorization": pattern(AUTHORIZATION),
    "utilization_review": pattern(
        r"""\butilization (?:management\s)?(?:\(UM\)\s)?review|\b(?:pre-?payment|clinical
        |medical) review
        |\b(?:suspended|pended|pend|held) for (?:\w+\s)?review|\breview(?:ed)? by (?:the
        |a) \w+ consultant"""
    ),
    "medical_necessity": pattern(
        r"""\b(?:medical|dental|clinical)(?:ly)?(?: (?:and|or) (?:medical|dental)(?:ly)?)?
        \s(?:necess\w+|indicated|justified|needed|need\b)
        |(?:(?<=\bwhen\s)|(?<=\bif\s)|(?<=\bwhere\s))(?:necessary|needed|indicated)\b"""
    ),
    "prescription": pattern(
        r"""\b(?:(?:a|written|signed|valid|current|\w+'s) prescription(?! drug)
        |(?:written|signed|\w+'s) order|an order from|(?:prescribed|ordered) by (?:an?|the
        |your) \w+)"""
    ),
    "documentation": pattern(
        r"""\b(?:documentation|documented|narrative|(?:written|operative|pathology) (?:report
        |explanation)
        |by report|invoice|(?:must|shall) (?:accompany|be (?:submitted with|attached|kept|retained))
        |accompan(?:y|ies) the claim|on file|(?:is|are) (?:attached|submitted with)
        |(?:records?|chart|notes?) must (?:\w+\s)?(?:show|describe|include|indicate|document
        |state))\b"""
    ),
}
_NOT_NEEDED_BEFORE = pattern(
    r"""(?:(?:\bnot|n't|\bnever|\bno longer) (?:require|need|subject to
    |have to)s?(?: (?:to\s)?(?:get|be|obtain))?
    |\bneed not be|\bno|\bexempt from|\bwithout (?:the\s)?need for)\s(?:an?\s|any\s)?$"""
)
_NOT_NEEDED_AFTER = pattern(
    r"\s(?:is\s|are\s)?(?:not|never|no longer) (?:required|needed|necessary)|\sis waived"
)
_NEEDED_BEFORE = pattern(
    r"""\b(?:requir(?:e|es|ing)|needs?|subject to|must|shall|with|without|only|when|if|after|upon
    |as long as|provided|where|are|is|be)\b(?:\s[\w'-]+){0,7}\s$"""
)
_NEEDED_AFTER = pattern(
    r"""(?:\s[\w'-]+){0,8}?\s(?:(?:is|are|be)\s(?:also\s|always\s)?(?:required|needed|necessary
    |obtained|mandatory)
    |required|must)\b"""
)
_ALONE = pattern(r"(?:^|[;,(]\s?)$")
_ABOUT_PAYMENT = pattern(
    r"\b(?:cover|payable|paid|pays|reimburs|allow|benefit|approv|requir|must|limited|eligible)"
)
_DEMANDS = pattern(r"must|shall|suspended|pend|held|by\s|record|chart|note")
_PLAINLY_BEFORE = pattern(r"\b(?:requires?|must be|subject to)\s$")
_PLAINLY_AFTER = pattern(r"\brequired for\b")
_LACKING = r"""(?:\bwith\s?out|(?:\bnot|n't|\bfail(?:s|ure)? to) (?:first\s)?(?:obtain|get|receive))
    \s(?:an?\s|the\s)?(?:required\s)?"""
_WITHOUT = pattern(rf"{_LACKING}$")
_UNPAID = r"""(?:\bden[iy]|\breject|(?:\b(?:not?|never|cannot)\b|n't)(?:\W+\w+){0,3}?
    \W+(?:cover|pay|paid|benefit|reimburs|allow|eligib|bill|provided))"""
REFUSED_WITHOUT_APPROVAL = pattern(
    rf"""{_UNPAID}(?:(?!\bbut\b)[^;,])*{_LACKING}(?:{AUTHORIZATION})
    |{_LACKING}(?:{AUTHORIZATION})(?:(?!\b(?:and|but|however)\b)[^;])*{_UNPAID}
    |{_UNPAID}(?:(?!\bbut\b)[^;,])*(?:{AUTHORIZATION})
    \s(?:is|was|has) not (?:been\s)?(?:obtained|granted|given|received)"""
)
_REFUSES = pattern(r"\b(?:not?|denied)\b")
_DENIES = pattern(r"\bnot (?:\w+\s){0,2}$")
_INCLUDES = pattern(r"\binclud(?:es?|ing)\b")
_CONCEDES = pattern(r"\b(?:even (?:if|when|with)|whether or not) (?:\w+\s){0,3}$")
OF_THE_REST = pattern(r"(?:no other|nothing else|none of the other)\b")
_FILLS = pattern(r"\b(?:get|fill|receive|for|pay)\w*\s$")
_NAMES_TEETH = pattern(
    r"\w+ (?:\w+ed\s)?(?:to|on) (?:teeth|tooth) (?:numbers?\s|#)?(?:\d|(?-i:[A-T])\b)"
)
_ONLY_READ_WORDS = pattern(r"\w+ (?:\w+\s){0,4}\0+\W*$")
_EXCUSES = pattern(r"\b(?:unless|except (?:when|where|if|with|as|in|for cases))\b[^;]{0,70}$")
_MORE = pattern(
    r"""\b(?:additional|more(?! than)|further|extra|earlier|sooner|exceptions?|exceed\w*|beyond
    |in excess
    |above|over)\b(?! (?:\w+\s)?(?:\d|one|two|three|four|five|six|eight|ten|twe|thi|for|fif|\0))
    |^more than \w+ (?:requires?|needs?)\b"""
)
_ABOUT_THE_PROCESS = pattern(
    r"""\b(?:requests?|requesting|form|number|is valid|expires?|issued|granted|responsibility
    |process
    |denied|denial|appeal|means)\b"""
)
_ATTRIBUTIVE = pattern(r"\s(?!and\b|or\b|for\b|to\b|by\b|in\b|is\b|must\b|as\b|because|due)[a-z]")

_CONDITION = pattern(
    r"""\b(?:covered|payable|reimburs(?:ed|able)|allowed|approved|benefit|paid|covers?|available)\b
    (?:(?!\bnot\b)[^;:]){0,60}?
    (?P<it>(?<!even\s)\b(?:(?:when|if|where|as long as|provided that)\b
    |(?<=approved\s)after\b)[^;]*)
    |\blimited to \w+ (?P<who>(?:who|whose)\b[^;]*)"""
)
CHARGES_THE_MEMBER = pattern(
    rf"\b{PERSON} (?:may|can) be (?:charged|billed)|\b(?:charge|bill) (?:the|a) {PERSON}\b"
)
_UNLESS = pattern(r"\b(?:unless|except (?:when|where|if))\b[^;]*")
_CLINICAL = pattern(
    r"""necess|\bneed|criteria|conditions?\b|evidence|prognos|symptom|diagnos|disease|decay|caries
    |infect|\bpain|fractur|injur|trauma|patholog|clinical|medical|impair|improv|function
    |\bunable|cannot
    |severe|disab|allerg|loss|missing|damage|broken|justif|indicat|tooth|teeth|pocket|\bbone|:$"""
)
_ADMINISTRATIVE = pattern(
    r"""\b(?:performed|provided|rendered|furnished|billed|ordered|reported|submitted) (?:by|in|on
    |with|at)
    |\benrolled|\bnetwork|\binstruction|\bencounter|\breportable|\bexamined|\bnot been seen
    |\b(?:Medicare|Part [A-D]|deductible|qualify|applicable|rules)\b|\bclaim\b|\bmodifier"""
)


def mark_requirements(sheet: Sheet) -> None:
    for kind, wanted in _KINDS.items():
        for match in sheet.find(wanted):
            if condition := _stance(sheet, kind, match):
                sheet.mark(f"{condition}={kind}", *match.span())
    if sheet.marked("requires=medical"):
        # Records that prove necessity add no second requirement.
        sheet.marks = [mark for mark in sheet.marks if mark.label != "requires=documentation"]


def _stance(sheet: Sheet, kind: str, match: re.Match[str]) -> str | None:
    """Whether the words require it, lift it or make it an exception. None: they only mention it."""
    before, after = sheet.text[: match.start()], sheet.text[match.end() :]
    if _NOT_NEEDED_BEFORE.search(before) or _NOT_NEEDED_AFTER.match(after):
        return "does_not_require" if kind != "medical_necessity" else None
    if _EXCUSES.search(before):
        return "unless"
    is_enforced = kind == "prior_authorization" and REFUSED_WITHOUT_APPROVAL.search(sheet.text)
    if not is_enforced and (
        _is_only_mentioned(sheet, kind, match) or not _is_demanded(sheet, kind, match)
    ):
        return None
    if _MORE.search(sheet.unread) and "each additional" not in sheet.text:
        return "unless"
    is_lifted = _WITHOUT.search(before) and not (is_enforced or _REFUSES.search(before))
    return "does_not_require" if is_lifted else "requires"


def _is_only_mentioned(sheet: Sheet, kind: str, match: re.Match[str]) -> bool:
    before, after = sheet.text[: match.start()], sheet.text[match.end() :]
    if _CONCEDES.search(before) or OF_THE_REST.match(before):
        return True
    if kind == "medical_necessity":
        is_denied = _DENIES.search(before) or "not been established" in after
        is_adjective = match[0].endswith("necessary") and _ATTRIBUTIVE.match(after)
        is_advice = sheet.segment.has_verb and not _ABOUT_PAYMENT.search(sheet.text)
        is_of_a_part = " " not in match[0] and _INCLUDES.search(before)
        return bool(is_denied or is_adjective or is_advice or is_of_a_part)
    if kind == "prior_authorization":
        is_stated = _PLAINLY_BEFORE.search(before) or _PLAINLY_AFTER.search(after)
        return not is_stated and _ABOUT_THE_PROCESS.search(sheet.text) is not None
    return kind == "prescription" and _FILLS.search(before) is not None


def _is_demanded(sheet: Sheet, kind: str, match: re.Match[str]) -> bool:
    before, after = sheet.text[: match.start()], sheet.text[match.end() :]
    if _DEMANDS.match(match[0]) or _NEEDED_BEFORE.search(before) or _NEEDED_AFTER.match(after):
        return True
    if kind == "medical_necessity":
        return _KINDS["documentation"].search(before) is not None
    # As in "one per year; prior approval."
    stands_alone = _ALONE.search(before) and len(after) < 2
    is_title = not before and sheet.segment.kind != "sentence"
    return kind == "prior_authorization" and bool(stands_alone) and not is_title


def mark_clinical_criteria(sheet: Sheet, is_dental: bool) -> None:
    """Criteria that only a chart can show amount to medical necessity."""
    excuse = _UNLESS.search(sheet.unread)
    if excuse and not sheet.marked("unless") and is_clinical(excuse[0]):
        sheet.mark("unless=medical_necessity", *excuse.span())
    condition = _CONDITION.search(sheet.unread)
    if not condition or sheet.marked("requires=medical", "unless", "type"):
        return
    start, end = condition.span("it" if condition["it"] else "who")
    is_read = sheet.marked("requires", start=start, end=end) or _ONLY_READ_WORDS.match(
        sheet.unread, start, end
    )
    if is_read or _NAMES_TEETH.match(sheet.text, start) or CHARGES_THE_MEMBER.search(sheet.text):
        return
    if not is_clinical(sheet.text[start:end], by_default=is_dental):
        return
    is_exception = _MORE.search(sheet.unread, 0, start) and not sheet.marked("max_units")
    for mark in sheet.marked("", start=start, end=end):
        if not mark.label.startswith(("max_", "min_", "period")):
            sheet.marks.remove(mark)
    sheet.mark(f"{'unless' if is_exception else 'requires'}=medical_necessity", start, end)


def is_clinical(words: str, *, by_default: bool = False) -> bool:
    return bool(by_default or _CLINICAL.search(words)) and not _ADMINISTRATIVE.search(words)
