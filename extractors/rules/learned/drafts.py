"""Makes a draft of each statement that the model found."""

from dataclasses import replace
from itertools import pairwise, permutations

from ..assembly.alternatives import split_alternatives
from ..assembly.amendments import amend_statements
from ..assembly.assembler import Assembly, is_only_a_title
from ..assembly.clauses import Clause
from ..assembly.columns import heed_column
from ..assembly.consolidation import consolidate
from ..assembly.draft import Draft
from ..assembly.each_tooth import UPKEEP
from ..assembly.facts import (
    AGES,
    ANCHORS,
    CAPS,
    SCOPES,
    SERVICE_ROLES,
    WAIVERS,
    Fact,
    complete_names,
    having,
    join_lists,
    read_facts,
    within,
)
from ..assembly.inheritance import OPENS_CRITERIA, share_fronted_scope
from ..assembly.names import (
    names_a_service,
    prefer_counted_name,
    prefer_own_names,
    prefer_stated_codes,
    read_shared_cap,
    take_names_after_label,
)
from ..assembly.qualifiers import check_qualifiers, only_asks_for_review
from ..assembly.reasons import NO_SERVICE, depends_on
from ..assembly.reference import check_borrowed_refusal, take_last_service, take_program_as_service
from ..assembly.sides import SIDES, settle_sides
from ..assembly.soundness import (
    check_completeness,
    check_soundness,
    only_opens_a_list,
    states_a_scope,
)
from ..assembly.unread import BESIDE_CLEANINGS, EXCEPTION, NARROWS_NOTHING
from ..assembly.vocabulary import DONE_FOR_LOOKS, FOR_EXAMPLE
from ..assembly.waivers import is_shown_by_a_modifier, read_waivers
from ..linking.in_context import ContextLinker
from ..mention import CAVEAT, Mention
from ..prediction import Statement
from ..segments import Segment
from ..values.periods import PERIOD
from ..wording import pattern
from .selection import select
from .spans import SpanFitter

_SURE = 0.7
_EXCEPTS = pattern(rf"\b(?:{EXCEPTION}|does not apply)\b")
# Beside a service that is named, "not separately payable" only repeats the exclusion.
_SAYS_IT_AGAIN = pattern(r"(?:(?:an?|not|be|\w+able|\w+ed|paid)\s){0,3}separate(?:ly)?(?: \w+)?")
_ANOTHER = pattern(r"another\b")
_LOOKS_BACK = pattern(r"\b(?:preceding|previous|prior|past|last)\b")
_OF_THE_LAST_ONE = pattern(r"(?:\(s\))?(?: of)? (?:the\s|an?\s)?(?:previous|prior|last) placement")
_FOR_LOOKS = pattern(DONE_FOR_LOOKS)
_ITS_EXAMPLES = pattern(rf",? {FOR_EXAMPLE}")
_WAITS = pattern(r"\b(?:beginning|starting|only|until|(?:sooner|earlier) than)\s$")


def draft_statements(
    statements: list[Statement],
    segments: list[Segment],
    text: str,
    linker: ContextLinker,
    *,
    merge: bool = True,
    trusted: bool = False,
) -> Assembly:
    own_start = min((segment.start for segment in segments if segment.own), default=len(text))
    fitter = SpanFitter(segments, text, linker)
    drafts, read = [], []
    for statement in statements:
        # A rule that stands wholly in the context is that of another passage.
        if own_start < len(text) and any(m.end > own_start for m in statement.mentions):
            mentions = select(statement, fitter, text, trusted)
            draft = _draft(mentions, statement.certainty, segments, text, linker)
            drafts += _by_sentence(draft, segments)
            read += join_lists(mentions, text)
    drafts = [draft for draft in drafts if _is_a_rule(draft)]
    drafts.sort(key=lambda draft: min(f.start for f in draft.clause.facts))
    drafts = [draft for draft in drafts if not any(_says_less(draft, other) for other in drafts)]
    for earlier, draft in pairwise(drafts):
        take_last_service(draft, earlier, text)
        first = next(other for other in drafts if other.clause.segment is draft.clause.segment)
        if first is not draft:
            share_fronted_scope(draft, first.clause)
    for draft, other in permutations(drafts, 2):
        _leave_to_its_owner(draft, other)
    assembly = Assembly()
    for draft in amend_statements(drafts, text):
        if not names_a_service(draft, text):
            if not draft.get(*CAPS):
                continue
            draft.withhold(NO_SERVICE)
        if draft.is_scope_alone and (
            draft.clause.segment.kind == "lead_in" or not states_a_scope(draft, text)
        ):
            assembly.grants.append(draft)
            continue
        take_names_after_label(draft, text, linker)
        prefer_own_names(draft, linker)
        prefer_counted_name(draft, text, linker)
        prefer_stated_codes(draft, text, linker)
        read_shared_cap(draft, text, linker)
        if only_asks_for_review(draft) and not any(name.linked for name in draft.get("service")):
            draft.withhold("It may state a requirement, but on no service that is known.")
        check_borrowed_refusal(draft, text)
        _check_wording(draft, drafts, read, text)
        for alternative in split_alternatives(draft, text):
            check_completeness(alternative, text)
            if alternative.is_anchored or alternative.is_scope_alone:
                assembly.drafts.append(alternative)
    return replace(assembly, drafts=consolidate(assembly.drafts, text)) if merge else assembly


def _draft(
    mentions: list[Mention],
    certainty: float,
    segments: list[Segment],
    text: str,
    linker: ContextLinker,
) -> Draft:
    caveats = [mention for mention in mentions if mention.label == CAVEAT]
    mentions = complete_names([m for m in mentions if m.label != CAVEAT], text, linker)
    facts = _of_one_type(read_facts(mentions, text, linker), text)
    draft = Draft(_main_clause(facts, segments), facts, by_model=True, certainty=certainty)
    heed_column(draft, segments, text, linker)
    take_program_as_service(draft, text)
    if draft.type == "mutual_exclusion":
        read_waivers(draft, segments, text, linker)
        settle_sides(draft, text)
    caveats = [caveat for caveat in caveats if _narrows(draft, caveat, text)]
    for caveat in caveats:
        draft.withhold(depends_on(text[caveat.start : caveat.end]))
    draft.caveats = [caveat for caveat in caveats if caveat.score >= _SURE]
    return draft


def _leave_to_its_owner(draft: Draft, other: Draft) -> None:
    """A cell or an item with a service and a cap of its own keeps its scope to itself."""
    are_apart = draft.clause.segment is not other.clause.segment and all(
        one.clause.segment.is_item
        and having(one.clause.facts, "service")
        and having(one.clause.facts, *CAPS)
        for one in (draft, other)
    )
    theirs = list(filter(other.is_own, draft.get(*SCOPES))) if are_apart else []
    draft.facts = [fact for fact in draft.facts if fact not in theirs]


def _narrows(draft: Draft, caveat: Mention, text: str) -> bool:
    words = text[caveat.start : caveat.end]
    if _FOR_LOOKS.fullmatch(words) and _ITS_EXAMPLES.match(text, caveat.end):
        return False
    if draft.get("payable_service") and _SAYS_IT_AGAIN.fullmatch(words):
        return False
    if draft.get(*CAPS) and BESIDE_CLEANINGS.fullmatch(words):
        return False
    if PERIOD.fullmatch(words) and draft.get("period"):
        return False
    return not (is_shown_by_a_modifier(draft, words) or NARROWS_NOTHING.fullmatch(words))


def _is_a_rule(draft: Draft) -> bool:
    is_stated = bool(draft.clause.facts) and not is_only_a_title(draft)
    is_stated = is_stated and not only_opens_a_list(draft) and not _is_a_criterion(draft)
    return is_stated and (draft.is_anchored or draft.is_scope_alone)


def _by_sentence(draft: Draft, segments: list[Segment]) -> list[Draft]:
    """ "Once a year. Adults need approval." caps children too."""
    own = draft.clause.segment
    for other in (s for s in segments if s.own and s.start > own.start and s.cell == own.cell):
        theirs = within(draft.facts, other.start, other.end)
        if draft.get(*CAPS) and having(theirs, "requires") and having(theirs, *AGES):
            names = having(theirs, "service") or draft.get("service")
            clause = Clause(other, other.start, other.end, theirs)
            asked = replace(draft, clause=clause, facts=list(dict.fromkeys(theirs + names)))
            kept = [f for f in draft.facts if f not in theirs or f.condition == "service"]
            return [replace(draft, facts=kept), asked]
    return [draft]


def _is_a_criterion(draft: Draft) -> bool:
    """An item under "once in a lifetime, if:" only repeats the cap of its lead-in."""
    anchors = draft.get(*ANCHORS)
    return bool(draft.get(*CAPS)) and any(
        not above.own
        and OPENS_CRITERIA.search(above.text)
        and within(anchors, above.start, above.end) == anchors
        for above in draft.clause.segment.parents
    )


def _says_less(draft: Draft, other: Draft) -> bool:
    """Whether it is a second reading of the other's words, with some of them lost."""
    mine, theirs = ({(f.condition, f.start) for f in one.facts} for one in (draft, other))
    names_one = having(draft.clause.facts, "service")
    borrowed = {(f.condition, f.start) for f in draft.get("service") if not names_one}
    return mine < theirs or (
        mine - borrowed < theirs and bool(other.get("per")) and not draft.get("per")
    )


def _check_wording(draft: Draft, drafts: list[Draft], read: list[Mention], text: str) -> None:
    """The checks on a draft by patterns only lower the confidence in one by the model.

    A refusal or a requirement must keep its qualifiers, or it would accuse every line.
    """
    if draft.problem or draft not in drafts:
        return
    probe = replace(draft, facts=list(draft.facts))
    others = [probe if other is draft else other for other in drafts]
    check_qualifiers(probe, others, read, text)
    is_excepted = _EXCEPTS.search(draft.clause.segment.text) and not draft.get(*WAIVERS, *AGES)
    if draft.is_anchored and (is_excepted or not draft.get(*CAPS, "min_units")):
        draft.facts, draft.problem = list(probe.facts), probe.problem
    check_soundness(probe, text)
    draft.unexplained, draft.is_scattered = probe.unexplained, probe.is_scattered
    draft.is_doubted = bool(probe.problem) or not set(probe.facts) <= set(draft.facts)


def _of_one_type(facts: list[Fact], text: str) -> list[Fact]:
    """Keeps what the likeliest type of rule can hold, and gives its services their roles."""

    def support(*conditions: str) -> float:
        return max((f.score for f in facts if f.condition in conditions), default=0)

    periods = having(facts, "period") if all(map(support, SIDES)) else []
    waits = [period for period in periods if _WAITS.search(text, 0, period.start)]
    if waits and not support(*ANCHORS):
        facts = [*facts, replace(waits[0], condition="type", value="mutual_exclusion")]
    later, earlier = ({fact.value for fact in having(facts, side)} for side in SIDES)
    if later and later == earlier and periods:
        # "No other crown within five years of a crown" is a cap of one.
        refused = having(facts, SIDES[0])[0]
        again = _ANOTHER.match(text, refused.start)
        if again := again or _LOOKS_BACK.search(text, periods[0].start, periods[0].end):
            facts = [*facts, Fact("max_units", 1, *again.span())]
    if again := _not_again(facts, text):
        facts = [*facts, again]
    limiting = (*CAPS, "min_units", "requires", "does_not_require")
    if support(*limiting) >= support("type"):
        facts = [fact for fact in facts if fact.condition not in ("type", "payable_service")]
    else:
        facts = [fact for fact in facts if fact.condition not in limiting]
    kind = "mutual_exclusion" if support("payable_service") and support("type") else None
    facts = [replace(f, value=kind) if kind and f.condition == "type" else f for f in facts]
    is_exclusion = any(fact.value == "mutual_exclusion" for fact in facts)
    role, other = SERVICE_ROLES[1::-1] if is_exclusion else SERVICE_ROLES[:2]
    if support(role):
        return [fact for fact in facts if fact.condition != other]
    return [replace(fact, condition=role) if fact.condition == other else fact for fact in facts]


def _not_again(facts: list[Fact], text: str) -> Fact | None:
    """ "Crowns: not within five years of previous placement" is a cap of one."""
    cues, periods = having(facts, "type"), having(facts, "period")
    names = having(facts, "service", "not_payable_service")
    if not (cues and periods) or any(UPKEEP.search(name.name) for name in names):
        return None
    is_again = _OF_THE_LAST_ONE.match(text, periods[0].end) and not having(facts, *CAPS)
    return Fact("max_units", 1, cues[0].start, cues[0].end) if is_again else None


def _main_clause(facts: list[Fact], segments: list[Segment]) -> Clause:
    """The passage's own sentence that says most of what makes the facts a rule."""
    own = [segment for segment in segments if segment.own]
    placed = {s: [f for f in facts if s.start <= f.start < s.end] for s in own}

    def weight(segment: Segment) -> tuple[bool, ...]:
        conditions = {fact.condition for fact in placed[segment]}
        return tuple(not conditions.isdisjoint(c) for c in (CAPS, ANCHORS, SCOPES, SERVICE_ROLES))

    best = max(own, key=weight)
    return Clause(best, best.start, best.end, placed[best])
