"""Checks that a clause which took its service from elsewhere really speaks of that service."""

import re
from dataclasses import replace

from ..linking.words import stems
from ..values.ages import PERSON
from ..verbs import VERB
from ..wording import blank, pattern, without_parentheses
from .draft import Draft
from .facts import AGES, SERVICE_ROLES, Fact, having, within
from .reasons import NO_PAYABLE_SERVICE, NO_SERVICE
from .vocabulary import is_filler

_VERB = pattern(VERB)
_FRONTED = pattern(
    r"\W*(?:for|if|when|where|in|under|after|as|since|because|effective|once)\b[^,]*,"
)
_BEFORE_NOUN_ENDS = pattern(
    r"\s(?:for|of|who|that|which|with|in|on|to|under|due|beyond|exceeding)\b.*"
)
_ABOUT_THE_CLAIM = pattern(
    rf"""\b(?:{PERSON}|documentation|records?|chart|narrative|notes?|requests?|authorization
    |approval
    |replacements?|exceptions?|repeats?|amounts?|rest|number|x-rays?|radiographs?|therapist
    |form)\b"""
)
_PRONOUN = pattern(r"\W*(?:(?:however|therefore|also),\s)?(?:it|they|these|this|such)\b")
_MUST_BE = pattern(rf"\s{PERSON} must be\b")
_PART_OF_THESE = pattern(
    r"(?:included in|part of)(?:\s\w+){0,3} th(?:ese|ose|is|at) (?:code|service|procedure)"
)
_FEE_INCLUDES = pattern(r"includes?\b|is inclusive|covers\b")


def check_reference(draft: Draft, others: list[Draft], text: str) -> None:
    borrowed = [role for role in SERVICE_ROLES if _is_borrowed(draft, draft.get(role))]
    if not borrowed:
        return
    is_fee = any(_FEE_INCLUDES.match(text, cue.start) for cue in draft.get("type"))
    lead_in = draft.clause.segment.lead_in
    in_lead_in = lead_in and all(f.start >= lead_in.start for f in draft.get("payable_service"))
    if (
        "payable_service" in borrowed
        and draft.guesses_payable
        and not is_fee
        and not any(_PART_OF_THESE.match(text, cue.start) for cue in draft.get("type"))
        and not (in_lead_in and draft.clause.segment.is_item)
    ):
        draft.withhold(NO_PAYABLE_SERVICE)
    elif _has_other_subject(draft, text) or _refers_to_something_else(draft, others, text):
        draft.withhold(NO_SERVICE)


def check_borrowed_refusal(draft: Draft, text: str) -> None:
    """For the model, which may take a service from a sentence that says the opposite of it."""
    names, sentence = draft.get(draft.subject), draft.clause.segment
    is_from_above = any(name.start < above.end for name in names for above in sentence.parents)
    is_at_stake = draft.type == "non_coverage" and sentence.cell is None and not is_from_above
    if is_at_stake and _is_borrowed(draft, names) and _has_other_subject(draft, text):
        draft.withhold(NO_SERVICE)
    is_a_remark = sentence.has_verb and not sentence.is_item and sentence.kind == "sentence"
    is_a_remark = is_a_remark and not _PRONOUN.match(sentence.text)
    if is_at_stake and is_a_remark and not within(draft.get("type"), sentence.start, sentence.end):
        draft.withhold("It names a service beside an exclusion, and may not refuse it.")


def take_program_as_service(draft: Draft, text: str) -> None:
    """ "Waiver members must be over 17" confines the waiver's services, whichever those are."""
    for program in draft.get("program") if draft.is_scope_alone and draft.get(*AGES) else ():
        if not draft.get("service") and _MUST_BE.match(text, program.end):
            draft.drop("program")
            draft.facts.append(
                replace(program, condition="service", value=program.name, linked=False)
            )


def take_last_service(draft: Draft, earlier: Draft, text: str) -> None:
    """For a statement that names no service, in a sentence that is about nothing else."""
    if not draft.get(draft.subject) and not _has_other_subject(draft, text):
        draft.facts += [replace(f, condition=draft.subject) for f in earlier.get(earlier.subject)]


def _is_borrowed(draft: Draft, names: list[Fact]) -> bool:
    segment = draft.clause.segment
    return bool(names) and not any(segment.start <= fact.start < segment.end for fact in names)


def _has_other_subject(draft: Draft, text: str) -> bool:
    """Whether the sentence is about something that no mention names."""
    segment = draft.clause.segment
    if draft.stand_ins:
        return False
    unread = blank(text, [(fact.start, fact.end) for fact in draft.facts])
    words = without_parentheses(unread[segment.start : segment.end])
    fronted = _FRONTED.match(words)
    start = fronted.end() if fronted else 0
    verb = _VERB.search(words, start)
    anchors = [fact.start - segment.start for fact in draft.clause.facts]
    subject = _BEFORE_NOUN_ENDS.sub(
        "", words[start : verb.start() if verb else min(anchors, default=0)]
    )
    is_empty = all(map(is_filler, stems(re.sub(r"(?<=\s)[A-Z]\w+", "", subject))))
    return not (is_empty or _ABOUT_THE_CLAIM.search(subject) or _PRONOUN.match(subject))


def _refers_to_something_else(draft: Draft, others: list[Draft], text: str) -> bool:
    """ "It" is what the sentence just before was about."""
    segment = draft.clause.segment
    earlier = [other for other in others if other.clause.end <= segment.start]
    if not earlier or not _PRONOUN.match(segment.text):
        return False
    last = [other for other in earlier if other.clause.segment is earlier[-1].clause.segment]
    names_one = any(having(other.clause.facts, *SERVICE_ROLES) for other in last)
    return not names_one and _has_other_subject(last[0], text)
