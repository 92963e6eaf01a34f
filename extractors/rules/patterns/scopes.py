"""Finds whom and what a statement is for: teeth, places, programmes, risks and diagnoses."""

import re

from ..linking.codes import AND, DIAGNOSIS_CODES, IN_A_DESCRIPTION, MODIFIERS, TEETH
from ..values.ages import PERSON
from ..values.parts import TOOTH_STATE
from ..wording import any_of, pattern
from .phrases import Phrases
from .sheet import Sheet

_TOOTH_KIND = any_of(
    "permanent primary deciduous baby anterior posterior upper lower maxillary mandibular first "
    "second third 1st 2nd 3rd front back left right wisdom"
)
_TOOTH_NOUN = r"(?:(?:pre)?molars?|bicuspids?|incisors?|canines?|cuspids?)(?:\s(?:teeth|tooth))?"
_SOME_TEETH = rf"""(?:(?:{_TOOTH_KIND}(?:{AND}|\s))+(?:{_TOOTH_NOUN}|teeth|tooth|dentition|arch)
    |{_TOOTH_NOUN})"""
_ONE_TOOTH = re.sub(r"\((?!\?)", "(?:", TEETH)
_BODY_PART = pattern(
    rf"""\b(?:on|for|in|to|of) (?:an?\s|the\s|all\s|\w+ surfaces? of\s)?(?:{TOOTH_STATE}\s)?
    (?P<it>{_SOME_TEETH}(?:{AND}{_SOME_TEETH})*)\b(?! (?:root|crown|compos|rest))"""
)
_TOOTH_NUMBERS = pattern(
    rf"\b(?:teeth|tooth)(?: numbers?| numbered| nos?\.)?:? {_ONE_TOOTH}(?:{AND}{_ONE_TOOTH})*"
)
_LEVEL = r"(?:high|higher|increased|elevated|moderate|medium|low|average)"
_RISK = pattern(
    rf"""\b(?:{_LEVEL}(?:(?: or | to ){_LEVEL})?[-\s](?:\w+\s)?risk|at[-\s]risk
    |special (?:health\s?care\s)?needs)\b"""
)
_PREGNANT = pattern(
    rf"\b(?:pregnant|post-?partum)(?:{AND}(?:pregnant|post-?partum))?|(?<=during\s)pregnancy"
)
_NAMED = r"(?-i:[A-Z][\w&/-]*)"
_PROGRAM = pattern(
    rf"""\b(?:enrolled in|participating in|eligible for|served (?:by|under)|(?:under|in|on|of
    |through|for)(?= the \w))\s(?:the\s|an?\s)?
        (?P<it>(?:[\w&/-]+\s){{1,5}}?waiver|(?!Medica(?:id|re|l Assistance) Program
        |NCCI)(?:{_NAMED}'?s?\s){{1,5}}program)\b"""
)
_PROGRAM_MEMBERS = pattern(
    rf"""(?P<it>(?:(?:{_NAMED}|and)\s){{0,5}}waiver|\b(?-i:[A-Z]{{3,6}})|foster care)(?:\sprogram)?
    \s(?:eligible\s|enrolled\s|participant\s)?{PERSON}\b(?<!(?-i:[A-Z]))"""
)
_PROGRAM_TITLE = pattern(rf"(?:(?:{_NAMED}|and)\s){{1,6}}(?-i:Waiver|WAIVER)\b|\b(?-i:EPSDT)\b")
_BEFORE_PLACE = pattern(
    r"\b(?:in|at)(?= (?:an?\s|the\s|your\s)?)|\bresid\w+ (?:in|of)|\b(?:by|via)(?= tele)"
)
_PLACE_CODES = pattern(rf"\b(?:place of service|POS)(?: codes?)? (?P<it>\d\d(?:{AND}\d\d)*)\b")
_BEFORE_DIAGNOSIS = pattern(
    rf"""(?P<none>\b(?:without|no) (?:an?\s)?(?:history|diagnosis) of|\b{PERSON} without
    |\bin the absence of)
    |(?P<sure>\bdiagnos(?:is|es) of|\bdiagnosed with|\bfor (?:the\s)?treatment of)
    |\b(?:history of|due to|to treat|caused by|(?:{PERSON}\s|(?<=\0\s))(?:with|who ha(?:ve|s))
    |you have|or ha(?:ve|s)|for)\b"""
)
_BEFORE_EARLIER_SERVICE = pattern(
    r"""\b(?:who|that) (?:ha(?:ve|s)\s)?(?:not\s|previously\s|already\s)?(?:had|received
    |completed)(?: no)?\b
    |\bonly (?:after|following)(?: completion of)?\b|\b(?:with|without) an? history of"""
)
_DIAGNOSIS_CODES = pattern(
    rf"""\b(?:diagnos[ie]s(?: codes?)?
    |ICD-?\d+(?:-CM)?(?: codes?)?):?\s(?P<it>{DIAGNOSIS_CODES}(?:{AND}{DIAGNOSIS_CODES})*)"""
)
_MODIFIERS = pattern(MODIFIERS)
_EXCEPTION = pattern(
    r"""\b(?:unless|except(?! that)|excluding|other than|without|not (?:for|on|in))\b
    (?:\s[\w'-]+){0,6}\s$"""
)
_ONLY = pattern(r"\bonly\b(?=\s(?:for|to|on|in|when|if)\b|[,.;]|$)")


def mark_scopes(sheet: Sheet, phrases: Phrases) -> None:
    for match in sheet.find(_MODIFIERS):
        is_waiver = _EXCEPTION.search(sheet.text, 0, match.start())
        sheet.mark("unless_modifier" if is_waiver else "modifier", *match.span())
    for label, wanted in (
        ("body_part", _TOOTH_NUMBERS), ("body_part", _BODY_PART), ("place", _PLACE_CODES),
        ("diagnosis", _DIAGNOSIS_CODES), ("program", _PROGRAM), ("program", _PROGRAM_MEMBERS),
    ):  # fmt: skip
        for match in sheet.find(wanted):
            _mark_scope(sheet, label, *match.span("it" if match.groupdict().get("it") else 0))
    if sheet.segment.kind == "heading":
        sheet.mark_all("program", _PROGRAM_TITLE)
    _mark_risks(sheet, phrases)
    for match in sheet.find(_PREGNANT):
        label = "diagnosis" if phrases.is_linked(match.span(), "diagnosis") else "risk_category"
        _mark_scope(sheet, label, *match.span())
    _mark_earlier_services(sheet, phrases)
    _mark_diagnoses(sheet, phrases)
    for match in sheet.find(_BEFORE_PLACE):
        place = phrases.scope_after(match.end(), "place")
        if place and phrases.is_linked(place, "place"):
            _mark_scope(sheet, "place", *place)
    if sheet.marked("max_units", "max_amount", "requires"):
        for match in sheet.find(_ONLY):
            if re.search(r"\b(?:covered|payable|benefit|allowed|reimburs\w+)\b", sheet.text):
                sheet.mark("covered_only", *match.span(), strike=False)


def _mark_scope(sheet: Sheet, label: str, start: int, end: int) -> None:
    """What follows "except" is outside the scope, which only a diagnosis can express."""
    if IN_A_DESCRIPTION.search(sheet.text, 0, start):
        return
    if not _EXCEPTION.search(sheet.text, 0, start):
        sheet.mark(label, start, end)
    elif label == "diagnosis":
        sheet.mark("no_diagnosis", start, end)


def _mark_risks(sheet: Sheet, phrases: Phrases) -> None:
    for match in sheet.find(_RISK):
        if sheet.unread[match.start()] != match[0][0]:
            continue
        end = match.end()
        of_what = re.match(r"\s(?:for|of)\s", sheet.unread[end:])
        if of_what and (place := phrases.scope_after(end + of_what.end(), "risk_category")):
            again = _RISK.search(sheet.unread, *place)
            end = (
                len(re.sub(r"\W+(?:and|or)\W*$", "", sheet.text[: again.start()]))
                if again
                else place[1]
            )
        _mark_scope(sheet, "risk_category", match.start(), end)


def _mark_earlier_services(sheet: Sheet, phrases: Phrases) -> None:
    for match in sheet.find(_BEFORE_EARLIER_SERVICE) if not sheet.marked("type") else ():
        place = phrases.after(match.end())
        if place and phrases.is_linked(place) and not phrases.is_linked(place, "diagnosis"):
            is_absent = re.search(r"\b(?:no|not|without)\b", match[0])
            sheet.mark("no_prior_service" if is_absent else "prior_service", *place)


def _mark_diagnoses(sheet: Sheet, phrases: Phrases) -> None:
    for match in sheet.find(_BEFORE_DIAGNOSIS):
        place = phrases.scope_after(match.end(), "diagnosis")
        if not place:
            continue
        if match["none"]:
            if phrases.is_linked(place, "diagnosis") or not phrases.is_linked(place):
                sheet.mark("no_diagnosis", *place)
        elif match["sure"] or phrases.is_linked(place, "diagnosis"):
            _mark_scope(sheet, "diagnosis", *place)
