"""An exception that the claim must show by a modifier is one that a rule can hold."""

from ..linking.codes import MODIFIERS
from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..segments import Segment
from ..wording import pattern
from .draft import Draft
from .facts import read_facts

_NAMED = pattern(rf"{MODIFIERS}|\b(?:(?:NCCI|PTP)[\s-]){{1,2}}(?:associated|bypass) modifiers?")
_ALLOWS = pattern(
    r"""\b(?:may|can|should) (?:\w+\s)?(?:be (?:\w+ly\s)?(?:reported|billed|used|appended|paid)
    |report|bill|use|append)|\b(?:is|are) (?:separately\s)?(?:reportable|payable|billable)"""
)
_OPENS_AN_EXCEPTION = pattern(r"however\b|if\b|when\b|in (?:such|that|those|these)\b")
_FORBIDS = pattern(r"\b(?:shall|should|must|may|can|is|are|do)\s?not\b")
_OTHER_CASE = pattern(
    r"""\W*(?:however|unless|except|(?:\w+\s){0,3}the same (?:\w+\s)?(?:lesion|site|incision|injury
    |wound|area|specimen))\b"""
)
_SENTENCES_AFTER = 2


def add_waiving_modifiers(
    draft: Draft, segments: list[Segment], text: str, linker: ContextLinker
) -> None:
    if draft.type != "mutual_exclusion" or draft.get("unless_modifier"):
        return
    later = [segment for segment in segments if segment.start > draft.clause.segment.start]
    for segment in later[:_SENTENCES_AFTER]:
        if _FORBIDS.search(segment.text):
            return
        is_about_it = any(str(value) in segment.text for value in draft.values(draft.subject))
        if _ALLOWS.search(segment.text) and (
            is_about_it or _OPENS_AN_EXCEPTION.match(segment.text)
        ):
            named = _NAMED.finditer(text, segment.start, segment.end)
            mentions = [Mention("unless_modifier", *match.span()) for match in named]
            draft.facts += [fact for fact in read_facts(mentions, text, linker) if fact.linked]


def is_shown_by_a_modifier(draft: Draft, words: str) -> bool:
    """Whether the words only describe the case for which the draft has a waiving modifier."""
    return bool(draft.get("unless_modifier")) and _OTHER_CASE.match(words) is not None
