"""Makes sure that no rule leaves out words that narrow it.

Such a rule would accuse lines that the policy pays. The words stay in the rule as an unlinked
phrase where they describe a service, a cause or a kind of member. Otherwise the rule is withheld.
"""

import re
from dataclasses import replace

from ..linking.codes import stated_codes
from ..linking.in_context import ContextLinker
from ..linking.linker import ACTION
from ..linking.words import stems
from ..mention import Mention
from ..values.ages import PERSON
from ..wording import pattern, without_parentheses
from .draft import Draft
from .examples import EVERYDAY
from .facts import (
    CAPS,
    SCOPES,
    Fact,
    having,
    read_facts,
    within,
)
from .reasons import depends_on
from .surroundings import check_later_sentences, check_subheads
from .unread import CONDITIONAL, EXCEPTION, MARKER, OPENS_CLAUSE, Unread
from .vocabulary import is_filler, may_be_a_service
from .waivers import is_shown_by_a_modifier

_HEDGE = pattern(
    r"""\b(?:may|might) (?:also )?(?:be (?:required|needed|subject|limited|denied)|require|need)\b
    |\b(?:generally|usually|typically|ordinarily|in general|in most cases|some|certain|might
    |if applicable
    |(?<=not\scover\s)all)\b"""
)
_IN_THOSE_CASES = pattern(
    r"""\b(?:in|at|on|under) (?:\w+ of\s)?(?:th[eo]se|such|that|this) (?:places?|settings?|cases?
    |circumstances?|locations?|situations?|t[eo]{2}th|ages?)\b"""
)
_IS_COVERED = pattern(
    r"""\b(?:is|are|be) (?:(?!not)\w+ ){0,2}(?:covered|payable|reimburs\w+|allowed|benefit|paid)\b
    |\b(?:covers?|pays?|eligible for|(?:you|may|can) (?:get|receive|have|order|schedule))\b
    |\bcovered services include\b"""
)
_SPLITS_THE_COUNT = pattern(rf"\b(?:{EXCEPTION}|per|each)\b")
_PURPOSE = pattern(r"for (?:the )?(?:placement|correction|purpose|diagnosis|evaluation) of\b")
_FRONTED = pattern(rf"(?:{CONDITIONAL}|{EXCEPTION}|for)\b")
_MEMBERS = pattern(
    rf"\W*(?:(?:for|to) (?:an?\s|the\s|all\s)?(?=(?:[\w-]+\s){{0,2}}{PERSON}\b)|if (?=you\b))"
)
_ANOTHER_PAYER = pattern(r"\bOriginal Medicare|\bMedicare Part [AB]\b")
_CIRCUMSTANCE = pattern(rf"(?:{CONDITIONAL}|with|to [a-z]+|under the following)\b")
# Other cases than these may be allowed more.
_PICKS_CASES = pattern(
    rf"\b(?:{EXCEPTION}|per|each|for|during|after|first|initial|on|in|at|who|{PERSON}|or|not?)\b"
)
_DESCRIBING_TAIL = pattern(
    r"\s((?:using|utilizing|made|with|without|replacing|involving) [^.;:\n]+)"
)
CAUSE = r"""(?:due to|because of|caused by|resulting from|as a result of|for (?:the )?treatment of
    |to treat)"""
_AND_OTHERS = pattern(r"\b(?:and|or) (?:any\s|all\s)?(?P<it>other)(?:\s[\w-]+){1,4}\s?$")
_OR_FEES = pattern(r", (?:and|or) (?:any\s)?(?P<it>fees|charges)(?:\s\w+){0,4}\s?$")
_OR_ANY_CARE = pattern(
    r""",\s(?:(?:and|or) (?:any\s)?|any\s)(?P<it>(?:dental\s)?(?:care|treatment|services?))
    (?:\s\w+ed)?\s?$"""
)
_FOR_LOOKS = pattern(r"appearance|cosmetic|esthetic")
_CAUSE = pattern(rf"\W*{CAUSE}\s")
# An item that is rented or bought is that item, unlike one that is repaired.
_DANGLING_ACTION = pattern(
    rf"\b(?<!rental\sor\s)(?<!purchase\sor\s){ACTION}s? (?:of|to|for)(?: the following\b.*)?[\s:]*$"
)
_PREDICATE = pattern(r"\s(?:is|are|will|shall|may|must|can\w*|should|requires?)\b")
_LOOSE_END = pattern(r"(?:[\s,.;:]|\b(?:and|or|is|are|will|shall|be)\b)+$")
_CUT_SHORT = pattern(rf"(?:{MARKER.pattern}|\bthe|\ban?)$")
_LONGEST_PHRASE = 24


def check_qualifiers(draft: Draft, others: list[Draft], mentions: list[Mention], text: str) -> None:
    """`others` are all the drafts of the passage, and `mentions` all its mentions."""
    for clause in (draft.clause, *draft.sources):
        words = without_parentheses(text[clause.start : clause.end])
        if draft.type == "non_coverage" and (payer := _ANOTHER_PAYER.search(words)):
            draft.withhold(f"It speaks of what {payer[0]} covers, which may not be this plan.")
        if draft.type == "non_coverage" and (case := _IN_THOSE_CASES.search(words)):
            draft.withhold(depends_on(case[0]))
        if hedge := _HEDGE.search(words):
            draft.withhold(f'It says "{hedge[0]}", so it may not hold for every claim.')
    unread = Unread(draft, mentions, text)
    draft.unexplained = unread.unexplained()
    if only_asks_for_review(draft):
        return
    first = next(d.clause for d in others if d.clause.segment is draft.clause.segment)
    clauses = [draft.clause, *draft.sources]
    if first is not draft.clause and _FRONTED.match(unread.text, first.start):
        clauses.append(replace(first, end=max(text.find(",", first.start, first.end), first.start)))
    for clause in clauses:
        if _DANGLING_ACTION.search(text, clause.start, clause.end):
            draft.withhold(depends_on(text[clause.start : clause.end]))
        for start, end in list(unread.qualifiers(clause)):
            _account_for(draft, start, end, text)
    _check_borrowed_name(draft, text)
    _check_lead_ins(draft, unread, text)
    check_subheads(draft, unread, text)
    check_later_sentences(draft, others, text)
    if draft.type != "service_limitation":
        draft.facts = [
            replace(f, value=f.name, linked=False) if f.loose else f for f in draft.facts
        ]


def link_causes(draft: Draft, text: str, linker: ContextLinker) -> None:
    """A cause that no finder marked may still be a known diagnosis."""
    for cause in [fact for fact in draft.get("diagnosis") if not fact.linked]:
        facts = read_facts([Mention("diagnosis", cause.start, cause.end)], text, linker)
        if facts and all(fact.linked for fact in facts) and cause.name:
            draft.facts = [fact for fact in draft.facts if fact != cause] + facts


def only_asks_for_review(draft: Draft) -> bool:
    required = draft.values("requires")
    is_checked = "prior_authorization" in required or draft.get(*CAPS, "does_not_require")
    return bool(required) and not is_checked


def _account_for(draft: Draft, start: int, end: int, text: str) -> None:
    words = text[start:end].strip(" ,.;:")
    if is_shown_by_a_modifier(draft, words):
        return
    keepers = (_keep_as_the_rest, _keep_as_cause, _keep_as_members)
    if any(keep(draft, start, end, text) for keep in keepers):
        return
    if _is_circumstance_of_coverage(draft, start, end, text):
        draft.partial = True
    elif _keep_in_name(draft, start, end, text):
        return
    elif draft.get(*CAPS) and _is_granted(draft) and not _PICKS_CASES.search(words):
        draft.partial = True
    else:
        draft.withhold(depends_on(words))


def _is_granted(draft: Draft) -> bool:
    """Whether the statement gives a benefit, where others take one away."""
    segment = draft.clause.segment
    words = f"{segment.lead_in.text if segment.lead_in else ''} {segment.text}"
    return bool(_IS_COVERED.search(words)) and not re.search(rf"\bnot\b.*{CONDITIONAL}", words)


def _is_circumstance_of_coverage(draft: Draft, start: int, end: int, text: str) -> bool:
    """ "Payable twice a year when ..." never pays a third time, whatever the circumstance."""
    words = text[start:end].strip(" ,.;:")
    if draft.type != "service_limitation" or _SPLITS_THE_COUNT.search(words):
        return False
    if draft.is_scope_alone and start == draft.clause.segment.start:
        return False  # "For smokers, on molars only" does not confine the others to molars.
    if draft.is_scope_alone:
        # "For children or for those who ..." covers more people than the rule would.
        after = any(
            re.fullmatch(r"\W*(?:and|or)\W+", text[f.end : start]) for f in draft.get(*SCOPES)
        )
        return not (after or re.search(r"\b(?:and|or)(?: for| to)?$|^(?:and|or)\b", words))
    if _PURPOSE.match(words):
        return True
    caps = draft.get(*CAPS)
    is_inside = caps and OPENS_CLAUSE.search(text, max(caps[-1].end, draft.clause.start), start)
    return bool(caps and _is_granted(draft) and (is_inside or _CIRCUMSTANCE.match(words)))


def _phrase(start: int, end: int, text: str) -> str | None:
    """The words up to the verb of their sentence, if they make a whole noun phrase."""
    words = text[start:end]
    verb = None if re.search(r"\b(?:that|which|who|whose)\b", words) else _PREDICATE.search(words)
    phrase = _LOOSE_END.sub("", words[: verb.start()] if verb else words)
    is_whole = not (OPENS_CLAUSE.search(phrase) or ", which" in phrase or _CUT_SHORT.search(phrase))
    return phrase if is_whole and 0 < len(phrase.split()) <= _LONGEST_PHRASE else None


def _unlinked(condition: str, start: int, phrase: str) -> Fact:
    name = " ".join(phrase.split())
    return Fact(condition, name, start, start + len(phrase), linked=False, name=name)


def _keep_as_the_rest(draft: Draft, start: int, end: int, text: str) -> bool:
    """In "bleaching and other work for looks", the words after "other" narrow only that."""
    fees = _OR_FEES.search(text, draft.clause.start, start)
    others = _AND_OTHERS.search(text, draft.clause.start, start)
    others = others if _FOR_LOOKS.search(text, start, end) else None
    rest = fees or others or _OR_ANY_CARE.search(text, draft.clause.start, start)
    if not rest or draft.type != "non_coverage":
        return False
    named = within(draft.get("service"), draft.clause.start, rest.start())
    phrase = _phrase(rest.start("it"), end, text)
    if not (named and phrase) or (not fees and any(EVERYDAY.fullmatch(n.name) for n in named)):
        return False
    replaced = within(draft.get("service"), rest.start(), end)
    draft.facts = [fact for fact in draft.facts if fact not in replaced]
    draft.facts.append(_unlinked("service", rest.start("it"), phrase))
    return True


def _keep_as_cause(draft: Draft, start: int, end: int, text: str) -> bool:
    cause = _CAUSE.match(text, start, end)
    phrase = _phrase(cause.end(), end, text) if cause else None
    if cause and phrase and not having(draft.clause.facts, "diagnosis"):
        draft.drop("diagnosis")
        draft.facts.append(_unlinked("diagnosis", cause.end(), phrase))
        return True
    return False


def _keep_as_members(draft: Draft, start: int, end: int, text: str) -> bool:
    """ "For members who use insulin" becomes a risk category that a reviewer can link."""
    opening = _MEMBERS.match(text, start, end)
    if not opening or not draft.is_anchored:
        return False
    words = re.split(r":|,(?! (?:\w+ ){0,3}(?:and|or)\b)", text[opening.end() : end])[0]
    rest = text[opening.end() + len(words) : end]
    phrase = _phrase(opening.end(), opening.end() + len(words), text)
    if not phrase or not all(map(is_filler, stems(rest))) or "following" in phrase:
        return False
    inside = within(draft.get(*SCOPES), opening.end(), opening.end() + len(phrase))
    draft.facts = [fact for fact in draft.facts if fact not in inside]
    if draft.get("risk_category"):
        return False  # Two values would be alternatives.
    draft.facts.append(_unlinked("risk_category", opening.end(), phrase))
    return True


def _keep_in_name(draft: Draft, start: int, end: int, text: str) -> bool:
    """Makes "local anesthesia as a separate charge" one unlinked service."""
    names = [fact for fact in draft.get("service") if fact.start < start]
    between = text[max((fact.end for fact in names), default=0) : start]
    if not names or not re.fullmatch(r"[\s,]*(?:\w+ed\s|done\s|taken\s|given\s)?", between):
        return False
    first = min(fact.start for fact in names)
    phrase = _phrase(first, end, text)
    if (
        phrase
        and first + len(phrase) > start
        and may_be_a_service(phrase)
        and not _has_codes(names)
    ):
        draft.facts = [fact for fact in draft.facts if fact not in names]
        draft.facts.append(replace(_unlinked("service", first, phrase), score=names[0].score))
        return True
    return False


def _check_borrowed_name(draft: Draft, text: str) -> None:
    """After "crowns made of gold are ...", "they" are not all crowns."""
    names, segment = draft.get("service"), draft.clause.segment
    if (
        not names
        or names[-1].start >= segment.start
        or any(c.start <= names[-1].start < c.end for c in draft.sources)
    ):
        return
    tail = _DESCRIBING_TAIL.match(text, max(fact.end for fact in names))
    if tail and not _keep_in_name(draft, tail.start(1), tail.end(), text):
        draft.withhold(depends_on(tail[1]))


def _has_codes(names: list[Fact]) -> bool:
    return any(stated_codes("service", fact.name) for fact in names)


def _check_lead_ins(draft: Draft, unread: Unread, text: str) -> None:
    """A lead-in that gave the rule nothing may still say whom or what its items are for."""
    used = {clause.segment for clause in draft.sources}
    for above in draft.clause.segment.parents:
        if not above.text.endswith(":") or above in used:
            continue
        words = unread.text[above.start : above.end]
        narrows = re.match(rf"\W*(?:{CONDITIONAL}|for)\b", words, re.IGNORECASE)
        opens = re.search(rf"\b(?:{CONDITIONAL}|{EXCEPTION})[\s:]*$", words)
        is_open = opens or _DANGLING_ACTION.search(above.text)
        is_narrower = narrows and not unread.says_nothing(words)
        if is_open or (is_narrower and not _keep_as_members(draft, above.start, above.end, text)):
            draft.withhold(depends_on(above.text))
