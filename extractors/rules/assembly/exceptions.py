"""Joins to a rule the exception that the next sentence or a note makes, or withholds the rule."""

from ....kg.passage import Passage
from ..linking.in_context import ContextLinker
from ..linking.words import EMPTY_WORDS, stems
from ..mention import Mention
from ..patterns.requirements import AUTHORIZATION, is_clinical
from ..screening import read_text
from ..wording import pattern
from .approvals import OPENS_WITH_MORE
from .draft import Draft
from .facts import AGES, CAPS, KINDS_OF_MEMBER, WAIVERS, Fact, read_facts, within
from .reasons import makes_an_exception
from .whole_plan import as_excluded, braces, checkups

_RELAXES = pattern(
    r"""(?:\bnot|n't) (?:appl[iy]|count|reduce\b|subject|charged|deducted)
    |maximum[?|\s]+No\b|\b(?:exempt|excludes|waive|exceeded|exception|notwithstanding)
    |(?<!not\s)\b(?:additional|extra|another|earlier|sooner|more (?:often|frequent))
    |\b(?:may|can|will|would|shall|do|is|are|we) (?:(?!not\b|never\b)\w+\s){0,2}(?:cover|pa[iy]
    |reimburs|allow|approv|authoriz|replac|report|bill|exceed|get|have|receive)"""
)
_NOT_CHARGED = r"(?:is|are) not (?:charged|counted|applied|deducted) (?:against|to|towards?|from)"
_SPARES_THE_MAXIMUM = pattern(
    rf"(?<=\.\s)[^.\n]*\b(?:{_NOT_CHARGED}|do(?:es)? not count)\b[^.\n]*\bmaximum\b[^.\n]*"
)
_EXEMPTS = pattern(
    r"""\s*([^.\n]*\b(?:(?:is|are) (?:exempt|the exception|not (?:counted toward|subject to))
    |do(?:es)?(?: not|n't) (?:count (?:towards?|against)|reduce) th(?:is|at|e)
    |(?:limit|this|that) does not (?:apply|hold))\b[^.\n]*)"""
)
_THE_EXEMPT = (
    pattern(
        rf"""(?:\b(?:payments|benefits|charges) for\s)?(?P<it>\b\w[^.|\n]{{0,200}}?)(?: payments)?
        (?:\s(?:ha(?:s|ve)|is|are)\s[^.\n]{{1,80}}\sand)?
        \s(?:(?:is|are) (?:exempt|not subject to)|do(?:es)?(?: not|n't) (?:count|reduce)
        |{_NOT_CHARGED})"""
    ),
    pattern(
        r"""(?:(?:\bnot|n't) apply to|\bexcludes) (?:the\s)?
        (?:treatment of\s|\w+ (?:with|who have)\s)?(?P<it>[^.\n]+)"""
    ),
)
_APPROVAL = pattern(rf"{AUTHORIZATION}|\b(?:may|can) (?:be\s)?(?:approv|authoriz)\w+|\bin advance")
_ALLOWS_MORE = pattern(
    rf"""(?<=\.\s)(?:{OPENS_WITH_MORE.pattern}[^.\n]*(?:{_APPROVAL.pattern})
    |(?:(?!\b(?:not?|never|cannot)\b|n't)[^.\n])*\b(?:replac|pa[iy]|cover|allow)
    [^.\n]{{0,40}}\b(?:sooner|earlier|early|more often) (?:if|when|after|for)\b[^.\n]*)"""
)
# The document's own definition may link it later.
_A_CLASS = pattern(r"(?:class|type|group|category) (?-i:[IVX]+|[A-E1-5])\b")
_OF_NETWORKS = pattern(
    r"\b(?:network|participating) (?:dentists|providers) (?:accept|may (?:balance\s)?bill)"
)
_OF_MONEY = pattern(r"\b(?:annual|yearly|year|benefit|plan|toward) maximum")
_CHECKUPS_DO_NOT_COUNT = pattern(r"(?:D\s?&\s?P|diagnostic|preventive)\b.*maximum[?|\s]+No\b")
# No other dental care is paid in this way.
_IN_INSTALMENTS = pattern(r"\s*payments are made (?:quarterly|monthly|in instal+ments)")
_BOTH_NEEDED = pattern(rf"necessary,? and (?:\w+\s){{0,3}}(?:{AUTHORIZATION})")
_OF_CAPS = pattern(r"\b(?:limits?|maximums?|caps?|frequenc\w+)\b")


def heed_exceptions(
    drafts: list[Draft], passage: Passage, text: str, linker: ContextLinker
) -> None:
    """`text` is the passage with all its notes."""
    own_start, own_end = len(passage.context), len(read_text(passage))
    for draft in drafts:
        exempts = _EXEMPTS.match(text, draft.clause.segment.end, own_end)
        if exempts and draft.get(*CAPS, "type") and not draft.get(*WAIVERS):
            _waive(draft, *exempts.span(1), text, linker)
    for spared in _SPARES_THE_MAXIMUM.finditer(text, own_start, own_end):
        for draft in _spoken_of(drafts, spared[0]) if _OF_MONEY.search(spared[0]) else ():
            is_for_life = draft.values("period") == {(1, "lifetime")}
            if not is_for_life and not within(draft.get(*WAIVERS), *spared.span()):
                _waive(draft, *spared.span(), text, linker)
    for more in _ALLOWS_MORE.finditer(text, own_start, own_end):
        caps = [d for d in drafts if d.get(*CAPS) and d.clause.end <= more.start()]
        if caps and not caps[-1].get("unless") and not within(_counts(drafts), *more.span()):
            _waive(caps[-1], *more.span(), text, linker)
    for start, end in passage.note_places:
        if not _RELAXES.search(text, start, end) or _OF_NETWORKS.search(text, start, end):
            continue
        own = [draft for draft in drafts if start <= draft.clause.start < end]
        if own and all(draft.is_scope_alone and not draft.problem for draft in own):
            continue  # It says whom the service is for, and takes nothing back.
        for draft in _spoken_of([d for d in drafts if d not in own], text[start:end]):
            is_heeded = within(draft.get(*WAIVERS, "requires"), start, end)
            if not is_heeded and not any(_replaces(special, draft) for special in own):
                _waive(draft, start, end, text, linker)


def _counts(drafts: list[Draft]) -> list[Fact]:
    return [fact for draft in drafts for fact in draft.get(*CAPS, "min_units")]


def _waive(draft: Draft, start: int, end: int, text: str, linker: ContextLinker) -> None:
    waivers = _waivers(start, end, text, linker)
    draft.facts += waivers
    if not waivers:
        draft.withhold(makes_an_exception(text[start:end]))


def _spoken_of(drafts: list[Draft], note: str) -> list[Draft]:
    """Of a passage's rules, those that the note names by their kind, service or number."""
    drafts = [draft for draft in drafts if not draft.get("does_not_require") or draft.get(*CAPS)]
    if _OF_MONEY.search(note):
        return [draft for draft in drafts if draft.get("max_amount")]
    if _OF_CAPS.search(note):
        drafts = [draft for draft in drafts if draft.get(*CAPS)] or drafts
    said = set(stems(note)) - EMPTY_WORDS
    by_number = [d for d in drafts if said & {str(cap) for cap in d.values(*CAPS) - {1}}]
    by_name = [d for d in drafts if any(said & set(stems(f.name)) for f in d.get(d.subject))]
    return by_number or by_name or drafts


def _replaces(special: Draft, general: Draft) -> bool:
    """A cap for some members takes the place of the general one, for them alone."""
    if special.problem or not (special.get(*CAPS) and general.get(*CAPS)):
        return False
    is_for_a_kind = special.get(*KINDS_OF_MEMBER) and not general.get(*KINDS_OF_MEMBER)
    is_for_an_age = special.get(*AGES) and special.values("period") == general.values("period")
    return bool(is_for_a_kind or is_for_an_age)


def _waivers(start: int, end: int, text: str, linker: ContextLinker) -> list[Fact]:
    if apart := _CHECKUPS_DO_NOT_COUNT.match(text, start, end):
        return as_excluded(checkups(linker.linker), *apart.span())
    if instalments := _IN_INSTALMENTS.match(text, start, end):
        return as_excluded(braces(linker.linker), *instalments.span())
    for exempt in filter(None, (wording.search(text, start, end) for wording in _THE_EXEMPT)):
        for label in ("no_diagnosis", "excluded_service"):
            facts = read_facts([Mention(label, *exempt.span("it"))], text, linker)
            is_known = any if label == "excluded_service" else all
            is_a_class = label == "excluded_service" and _A_CLASS.match(exempt["it"])
            if facts and (is_a_class or is_known(fact.linked for fact in facts)):
                return facts
    facts = []
    if approval := _APPROVAL.search(text, start, end):
        facts.append(Fact("unless", "prior_authorization", *approval.span()))
    # Where both are needed, a line without approval has no excuse.
    if is_clinical(text[start:end].rstrip(":")) and not _BOTH_NEEDED.search(text, start, end):
        facts.append(Fact("unless", "medical_necessity", start, end))
    return facts
