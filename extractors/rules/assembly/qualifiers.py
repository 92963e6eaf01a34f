"""Finds words that narrow a statement and that its rule does not express.

A rule without them would accuse lines that the policy pays. Words that only describe a service
stay in the rule, as part of an unlinked phrase; any others cause the rule to be withheld.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..linking.linker import ACTION
from ..linking.words import stems
from ..wording import any_of, blank, parentheses, pattern
from .clauses import Clause
from .draft import Draft
from .facts import CAPS, EXCEPTIONS, SERVICE_ROLES, Fact
from .vocabulary import is_filler

_READ = "\0"
_CONDITIONAL = r"(?:when|whenever|if|where|while|once|until|as long as|provided that|in cases?)"
_EXCEPTION = r"(?:unless|except|excepting|excluding|other than|but not|with the exception)"
_MARKER = pattern(
    rf"""\b(?:{_CONDITIONAL}|{_EXCEPTION}|{
        any_of(
            "that which who whose for in on at by to with without during after before following from as "
            "per each every under over beyond within through than of due because solely primarily "
            "mainly outside using involving requiring replacing"
        )
    })\b"""
)
_IS_CLAUSE = pattern(rf"\b(?:{_CONDITIONAL}|{_EXCEPTION})\b")
_IS_EXCEPTION = pattern(rf"\b{_EXCEPTION}\b|\bper\b")
_EXPLANATION = pattern(
    rf"""
    \b(?:because(?! of)|since|as (?:these|this|they|it)|regardless|even (?:if|when|though)
        |whether|for any reason|and (?:is|are) the responsibility|in accordance with|pursuant to
        |as (?:described|defined|specified|set forth|listed|shown|outlined) (?:in|below|above)
        |to (?:help|the member|the patient))\b(?:(?!{_EXCEPTION})[^;])*
    |^(?:because|since|although)\b[^,]*,
    |\b(?:including|such as|for example|e\.g\.)(?:(?!{_EXCEPTION}|{_CONDITIONAL}\b|\b(?:is|are)\b)[^;\0])*
    |\b(?:at )?no (?:extra |additional )?(?:cost|charge)\b
    |\bfor (?:one|1),? (?:two|2)\b[^;\0]*?surfaces(?: or involving [\w\s]+)?
    |,? or,? in the case of a group[^,]*,[^,;]*
    """
)
_CROSS_REFERENCE = pattern(
    r"\bexcept as (?:otherwise )?\w+ (?:in|by|under|below|above)\b|\bunless otherwise\b"
)
_GLOSS = pattern(r"\0\s?[-–—]\s[^,;\0]*(?=, which)")
_HARMLESS_PARENTHESIS = pattern(
    r"\((?:includ|which|e\.g|i\.e|such as|for example|see\b|also|up to the day|[^a-z]*\))"
)
_HEDGE = pattern(
    r"""\b(?:may|might) (?:also )?(?:be (?:required|needed|subject|limited|denied)|require|need)\b
    |\b(?:generally|usually|typically|normally|ordinarily|in general|in most cases|some|certain)\b"""
)
_IS_COVERED = pattern(
    r"""\b(?:is|are|be) (?:\w+ ){0,2}(?:covered|payable|reimburs\w+|allowed|benefit|paid)\b
    |\b(?:covers?|pays?|may receive|eligible for)\b"""
)
_PURPOSE = pattern(r"for (?:the )?(?:placement|correction|purpose|diagnosis|evaluation) of\b")
_DANGLING_ACTION = pattern(rf"\b{ACTION}s? (?:of|to|for)(?: the following\b.*)?\W*$")
_TAKES_BACK = pattern(
    r"""^\W*(?:however|but|except|exceptions?|unless)\b|\bexceptions? (?:may|can|will|is|are)\b
    |\b(?:limits?|limitations?|exclusion|restriction|requirement|maximum|rule|this|these) 
        (?:\w+ )?(?:does not apply|do not apply|(?:may|can|will) be (?:waived|exceeded)|(?:is|are) waived)
    |\b(?:is|are) exempt\b"""
)
_REPORTABLE_AFTER_ALL = pattern(
    r"""\b(?:may|can|will|would) be (?:\w+ )?(?:covered|reported|billed|paid|reimbursed|allowed)
    |\b(?:is|are) (?:separately )?(?:covered|payable|reportable) (?:only |separately )?(?:if|when|for)
    |^covered (?:only|if|when|for)"""
)
_LONGEST_PHRASE = 24


def check_qualifiers(draft: Draft, others: list[Draft], facts: list[Fact], text: str) -> None:
    """`others` are all the drafts of the passage, and `facts` all its facts."""
    if not draft.get(*CAPS, "type") and "prior_authorization" not in draft.values("requires"):
        _check_hedges(draft, text)
        if draft.values("requires"):
            return  # It gives no finding but `review`.
    _check_hedges(draft, text)
    unread = _unread_text(draft, facts, text)
    first = next(d.clause for d in others if d.clause.segment is draft.clause.segment)
    for clause in (draft.clause, *draft.sources):
        if _DANGLING_ACTION.search(unread, clause.start, clause.end):
            draft.withhold(_because_of(text[clause.start : clause.end]))
        for start, end in _qualifiers(unread, clause, draft):
            _account_for(draft, start, end, text)
    fronted = _IS_CLAUSE.match(unread, first.start)
    if fronted and first is not draft.clause:
        for start, end in _qualifiers(unread, replace(first, end=_comma(text, first)), draft):
            _account_for(draft, start, end, text)
    _check_lead_ins(draft, unread, text)
    _check_later_sentences(draft, others, text)
    if draft.type != "service_limitation":
        _unlink_loose_names(draft, text)


def _comma(text: str, clause: Clause) -> int:
    return max(text.find(",", clause.start, clause.end), clause.start)


def _check_hedges(draft: Draft, text: str) -> None:
    for clause in (draft.clause, *draft.sources):
        if hedge := _HEDGE.search(text, clause.start, clause.end):
            draft.withhold(f'It says "{hedge[0]}", so it does not hold for every claim.')


def _unread_text(draft: Draft, facts: list[Fact], text: str) -> str:
    """The text with all that is expressed, or need not be, struck out."""
    read = [(fact.start, fact.end) for fact in (*facts, *draft.facts)]
    for fact in draft.get("unless", "requires"):
        # What follows "unless medically necessary" is for the person who reviews the claim.
        if fact.value != "prior_authorization" or fact.condition == "unless":
            opening = list(_IS_CLAUSE.finditer(text, draft.clause.start, fact.end))
            if opening and draft.clause.start <= fact.start < draft.clause.end:
                read.append((opening[-1].start(), _end_of_condition(text, fact, draft)))
    unread = blank(text, read, _READ)
    harmless = [span for span in parentheses(text) if _is_harmless(unread[slice(*span)])]
    unread = blank(unread, harmless)
    spans = [
        (clause.start + match.start(), clause.start + match.end())
        for clause in (draft.clause, *draft.sources)
        for match in _EXPLANATION.finditer(unread[clause.start : clause.end])
    ]
    if draft.get(*CAPS):
        spans += [(match.start() + 1, match.end()) for match in _GLOSS.finditer(unread)]
    return blank(unread, spans)


def _end_of_condition(text: str, fact: Fact, draft: Draft) -> int:
    is_last = all(other.start <= fact.start for other in draft.clause.facts)
    return draft.clause.end if is_last else fact.end


def _is_harmless(aside: str) -> bool:
    return bool(_HARMLESS_PARENTHESIS.match(aside)) and not re.search(_EXCEPTION, aside)


def _qualifiers(unread: str, clause: Clause, draft: Draft) -> Iterator[tuple[int, int]]:
    """Stretches of unread words that say something, from the word that introduces them."""
    names = draft.get(*SERVICE_ROLES)
    is_source = clause is not draft.clause and clause.segment is draft.clause.segment
    end = clause.end
    if is_source:
        # Of an earlier clause, only the subject is shared.
        verb = re.compile(r"\b(?:is|are|may|must|will|shall|can|requires?)\b")
        end = next((match.start() for match in verb.finditer(unread, clause.start, end)), end)
    for stretch in re.compile(rf"[^{_READ}]+").finditer(unread, clause.start, end):
        if _CROSS_REFERENCE.search(stretch[0]):
            yield stretch.span()
            continue
        marker = _MARKER.search(stretch[0])
        start = marker.start() if marker else len(stretch[0])
        if any(fact.end == stretch.start() for fact in names):
            adjacent = re.match(r"[\s,(]*[\w-]*", stretch[0])
            start = 0 if adjacent and not _says_nothing(adjacent[0]) else start
        if not _says_nothing(stretch[0][start:]):
            yield stretch.start() + start, stretch.end()
        elif marker and _IS_EXCEPTION.search(stretch[0]) and "per" not in stretch[0]:
            if not draft.get(*EXCEPTIONS, "no_diagnosis", "no_prior_service", "requires"):
                yield stretch.start() + start, clause.end


def _says_nothing(words: str) -> bool:
    common = re.sub(r"(?<=[a-z,] )(?:[A-Z][\w&-]*\s?)+|§\S*|\b\d[\d.]*[.-]\d\S*", " ", words)
    return all(map(is_filler, stems(common)))


def _account_for(draft: Draft, start: int, end: int, text: str) -> None:
    words = text[start:end].strip(" ,.;:")
    sentence = text[draft.clause.segment.start : draft.clause.segment.end]
    if _is_circumstance_of_coverage(draft, words, sentence):
        draft.partial = True
    elif not _keep_in_name(draft, start, end, text):
        draft.withhold(_because_of(words))


def _is_circumstance_of_coverage(draft: Draft, words: str, sentence: str) -> bool:
    """ "Payable twice a year when ..." never pays a third time, whatever the circumstance."""
    if draft.type != "service_limitation" or _IS_EXCEPTION.search(words):
        return False
    if _PURPOSE.match(words):
        return True
    is_granted = _IS_COVERED.search(sentence) and not re.search(
        r"\bnot\b.*" + _CONDITIONAL, sentence
    )
    if draft.get(*CAPS):
        return bool(is_granted and re.match(rf"{_CONDITIONAL}\b|with |to [a-z]+ ", words))
    return bool(is_granted and re.search(r"\bonly\b", sentence) and not re.search(r"\bor\b", words))


def _keep_in_name(draft: Draft, start: int, end: int, text: str) -> bool:
    """Makes "local anesthesia as a separate charge" one unlinked service."""
    names = [fact for fact in draft.get("service") if fact.start < start]
    if not names or text[max(fact.end for fact in names) : start].strip(" ,"):
        return False
    verb = re.search(r"\s(?:is|are|will|shall|may|must|can\w*|should|requires?)\b", text[start:end])
    is_relative = re.match(r"\W*(?:that|which)\b", text[start:end])
    end = start + verb.start() if verb and not is_relative else end
    first = min(fact.start for fact in names)
    phrase = re.sub(r"(?:[\s,.;:]|\b(?:and|or|is|are|will be|shall be)$)+$", "", text[first:end])
    phrase = phrase.rstrip(" ,;")
    is_cut_short = re.search(rf"(?:{_MARKER.pattern}|\bthe|\ban?)$", phrase)
    if _IS_CLAUSE.search(phrase) or is_cut_short or len(phrase.split()) > _LONGEST_PHRASE:
        return False
    draft.facts = [fact for fact in draft.facts if fact not in names]
    name = " ".join(phrase.split())
    draft.facts.append(Fact("service", name, first, first + len(phrase), names[0].score, False))
    return True


def _check_lead_ins(draft: Draft, unread: str, text: str) -> None:
    """A lead-in that gave the rule nothing may still say whom or what its items are for."""
    used = {clause.segment for clause in draft.sources}
    for above in draft.clause.segment.parents:
        if above.kind != "lead_in" or above in used:
            continue
        words = unread[above.start : above.end]
        narrows = re.match(rf"\W*(?:{_CONDITIONAL}|for)\b", words, re.IGNORECASE)
        opens = re.search(rf"(?:{_CONDITIONAL}|{_EXCEPTION})\W*$", words)
        if _DANGLING_ACTION.search(words) or opens or (narrows and not _says_nothing(words)):
            draft.withhold(_because_of(text[above.start : above.end]))


def _check_later_sentences(draft: Draft, others: list[Draft], text: str) -> None:
    """The next sentences may take back part of what this one said."""
    if draft.get(*EXCEPTIONS):
        return
    for other in others:
        if other.clause.start <= draft.clause.start:
            continue
        words = text[other.clause.start : other.clause.end]
        is_same_subject = bool(other.values(other.subject) & draft.values(draft.subject))
        if other.is_anchored and not other.problem and not is_same_subject:
            return
        is_refusal = draft.type != "service_limitation"
        if is_refusal and is_same_subject and _REPORTABLE_AFTER_ALL.search(words):
            own_scope = {fact.condition for fact in other.clause.facts} - {"service"}
            if not own_scope & {fact.condition for fact in draft.facts} - set(SERVICE_ROLES):
                draft.withhold(f'It goes on to allow an exception: "{_shortened(words)}".')
        elif _TAKES_BACK.search(words) and not other.is_anchored:
            draft.withhold(f'It goes on to make an exception: "{_shortened(words)}".')


def _unlink_loose_names(draft: Draft, text: str) -> None:
    draft.facts = [
        replace(fact, value=text[fact.start : fact.end], linked=False) if fact.loose else fact
        for fact in draft.facts
    ]


def _because_of(words: str) -> str:
    return f'It depends on "{_shortened(words)}", which was not understood or no claim shows.'


def _shortened(words: str) -> str:
    kept = words.strip(" ,.;:").split()
    return " ".join(kept[:14]) + (" ..." if len(kept) > 14 else "")
