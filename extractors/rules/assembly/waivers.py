"""The exceptions that other sentences of a passage make to an exclusion.

One that the claim must show by a modifier can be held by the rule. Any other withholds it.
"""

from ..linking.codes import MODIFIERS
from ..linking.in_context import ContextLinker
from ..linking.words import stems
from ..mention import Mention
from ..segments import Segment
from ..wording import pattern, without_parentheses
from .draft import Draft
from .facts import EXCEPTIONS, read_facts
from .reasons import makes_an_exception
from .vocabulary import is_filler

_NAMED = pattern(rf"{MODIFIERS}|\b(?:(?:NCCI|PTP)[\s-]){{1,2}}(?:associated|bypass) modifiers?")
_ALLOWS = pattern(
    r"""\b(?:may|can|should) (?:\w+\s)?(?:be (?:\w+ly\s)?(?:reported|reportable|billed|used|appended
    |paid)|report|bill|use|append)|\b(?:is|are) (?:separately\s)?(?:reportable|payable|billable)"""
)
_OPENS_AN_EXCEPTION = pattern(r"however\b|if\b|when\b|in (?:such|that|those|these)\b")
_FORBIDS = pattern(
    r"\b(?:shall|should|must|may|can|is|are|do)\s?not (?:\w+\s){0,2}(?:us|app|rep|bil|pa)"
)
_TAKES_BACK = pattern(r"however\b")
_OTHER_CASE = pattern(
    r"""\W*(?:however|unless|except|(?:\w+\s){0,3}the same (?:\w+\s)?(?:lesion|site|incision|injury
    |wound|area|specimen))\b"""
)
_SENTENCES_AFTER = 2


def read_waivers(draft: Draft, segments: list[Segment], text: str, linker: ContextLinker) -> None:
    if draft.type != "mutual_exclusion":
        return
    own = [segment for segment in segments if segment.own]
    place = own.index(draft.clause.segment)
    allowing = [
        (index - place, segment)
        for index, segment in enumerate(own)
        if index != place and _ALLOWS.search(segment.text) and not _FORBIDS.search(segment.text)
    ]
    related = [
        (distance, segment)
        for distance, segment in allowing
        if _speaks_of(draft, segment)
        or (0 < distance <= _SENTENCES_AFTER and _OPENS_AN_EXCEPTION.match(segment.text))
    ]
    named = (found for _, s in related for found in _NAMED.finditer(text, s.start, s.end))
    mentions = [Mention("unless_modifier", *found.span()) for found in named]
    draft.facts += [fact for fact in read_facts(mentions, text, linker) if fact.linked]
    for _, segment in related if not draft.get(*EXCEPTIONS) else ():
        if _TAKES_BACK.match(segment.text) and _speaks_of(draft, segment):
            draft.withhold(makes_an_exception(segment.text))


def _speaks_of(draft: Draft, segment: Segment) -> bool:
    """Whether the sentence names a refused service, by its code or by most of its words."""
    said = set(stems(segment.text))
    for name in draft.get(draft.subject):
        words = {word for word in stems(without_parentheses(name.name)) if not is_filler(word)}
        if len(words & said) > len(words) / 2:
            return True
    return False


def is_shown_by_a_modifier(draft: Draft, words: str) -> bool:
    """Whether the words only describe the case for which the draft has a waiving modifier."""
    return bool(draft.get("unless_modifier")) and _OTHER_CASE.match(words) is not None
