"""Withholds a draft that a subhead above it or a sentence after it narrows."""

from ..values.ages import PERSON
from ..wording import blank, pattern
from .draft import Draft
from .facts import ANCHORS, CAPS, SCOPES, SERVICE_ROLES, WAIVERS, within
from .reasons import depends_on, makes_an_exception
from .unread import CONDITIONAL, Unread

_TAKES_BACK = pattern(
    r"""^\W*(?:however(?! many| long)|but|except|exceptions?|unless)\b|\bexceptions? (?:may|can
    |will|is|are)\b|\bthere(?:'s|\sis|\sare) (?!no\b)\w+ exceptions?\b
    |\b(?:limits?|limitations?|exclusion|restriction|requirement|maximum|rule|this|these)
        \s(?:\w+ )?(?:do(?:es)? not apply|(?:may|can|will) be (?:waived|exceeded)|(?:is|are) waived)
    |\b(?:is|are) exempt\b"""
)
_PAYABLE_AFTER_ALL = pattern(
    r"""^(?!no\b).*\b(?:may|can|will|would) be (?:\w+ )?(?:covered|reported|billed|paid
    |reimbursed|allowed)
    |\b(?:is|are) (?:separately )?(?:covered|payable|reportable) (?:only |separately )?(?:if|when
    |for)
    |\bmay (?:separately )?report|^covered (?:only|if|when|for)"""
)
_PICKS_MEMBERS_OR_TIMES = pattern(
    rf"""^\W*(?:{CONDITIONAL}|for|in|on|at|under|during|within|before|after|by|from|outside)\b
    |\b(?:{PERSON}(?<!individual)|entrants?|retirees?|employees?|students?|spouses?|residents?
    |options?|plan|tier|network|participating|waiting|only)\b"""
)


def check_subheads(draft: Draft, unread: Unread, text: str) -> None:
    """Between "Exclusions" and "Crowns", "Late entrants" says more than "Major services" does."""
    segment = draft.clause.segment
    said_at = max((anchor.end for anchor in draft.get(*ANCHORS)), default=segment.start)
    for above in segment.parents if not draft.get(*CAPS) else ():
        if above.start < said_at or above.kind == "column":
            continue
        if above.has_verb:
            if above.kind == "lead_in" and not within(draft.facts, above.start, above.end):
                draft.withhold(depends_on(above.text))  # The item is one of that sentence.
            continue
        words = blank(text, [(f.start, f.end) for f in draft.facts])[above.start : above.end]
        if _PICKS_MEMBERS_OR_TIMES.search(words) and not unread.says_nothing(words):
            draft.withhold(depends_on(above.text))


def check_later_sentences(draft: Draft, others: list[Draft], text: str) -> None:
    """The next sentences may take back part of what this one said."""
    if draft.get(*WAIVERS):
        return
    for other in others[others.index(draft) + 1 :]:
        words = text[other.clause.start : other.clause.end]
        is_same_subject = bool(other.values(other.subject) & draft.values(draft.subject))
        if other.is_anchored and not is_same_subject:
            return
        own_scope = {fact.condition for fact in other.clause.facts} - set(SERVICE_ROLES)
        is_other_case = any(fact.condition in own_scope for fact in draft.get(*SCOPES))
        is_refusal = draft.type != "service_limitation"
        pays = is_refusal and is_same_subject and _PAYABLE_AFTER_ALL.search(words)
        if (pays and not is_other_case) or (_TAKES_BACK.search(words) and not other.is_anchored):
            draft.withhold(makes_an_exception(words))
