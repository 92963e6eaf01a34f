"""Withholds drafts that are incomplete or ambiguous. Contradictions are left for the gate."""

import re
from itertools import combinations, product

from ....kg.schema import schema
from ...documents.wording import WHO_MAY_JOIN
from ..linking.words import stems
from ..segments import Segment
from ..values.numbers import NUMBER
from ..wording import blank, pattern, without_parentheses
from .draft import Draft
from .exclusions import check_exclusion, check_sides, is_one_list
from .facts import (
    AGES,
    ANCHORS,
    CAPS,
    DATES,
    EXCEPTIONS,
    OF_MEMBERS,
    SCOPES,
    Fact,
    follows_more_than,
    having,
    within,
)
from .inheritance import OPENS_CRITERIA
from .polarity import check_polarity
from .reasons import depends_on
from .scope import settle_scope
from .vocabulary import is_filler

_EXCLUSIVE = pattern(
    rf"""\b(?:only|(?<!not\s)limited to|restricted to|reserved for|confined to|solely
    |must be (?:at least|under|between|age|birth|{NUMBER}(?=.* of age))|age limit)(?!\w)"""
)
_CONFINES = pattern(
    r"(?<!not\s)\b(?:limited to|restricted to|limits coverage to|only (?:on|for))\s?:$"
)
_GRANTED = pattern(
    r"""\b(?:covered|covers?|payable|reimburs\w+|allowed|benefits?|available|pays?|paid|performed
    |provided|offered|applied|placed)\b"""
)
_NAME_THEN_AGES = pattern(r"\s[-–—]\s(?:\w+\s){0,3}(?:under|through|to) age \d+\W*$")
_LAST_ASIDE = pattern(r"\([^()]+\)(?=\W*$)")
_OF_COSTS = pattern(r"\b(?:is|are) free\b")
_AMONG_OTHERS = pattern(r"\b(?:also|for example|such as|like|e\.g)\b")
_REFUSES = pattern(
    r"""(?:\b(?:not?|never|cannot)|n't)\W+(?:\w+\W+){0,2}(?:more|cover|pay|paid|be\b|allow|reimb
    |bill|report|reason|exceed|benefit|a\b)
    |\b(?:den[iy]\w*|exclu\w+|non-?covered|limit\w*)\b"""
)
_A_FIRST_EXAM = pattern(r"\b(?:comprehensive|initial|full)\b.*\b(?:exam|evaluation|check)")
_LASTING = {"tooth", "surface", "quadrant", "arch", "line"}
_ABOUT_A_MODIFIER = pattern(r"(?:the\s|use of\s)?modifiers?\b")
_THE_ONE_KIND = pattern(r"\b(?:is|are) the (?:only|sole)\b")
_ALSO_ON_BACK_TEETH = pattern(
    r"""^(?!.*\b(?:anterior|front|seal))
    .*\b(?:composite|resin|white|porcelain|ceramic|tooth-colored)\b.*\b(?:posterior|back|molars?)\b"""
)
_FOR_THESE_FIRST = pattern(r"\W*For\b[^,]*,")
_TAKEN_AWAY = pattern(
    r"\b(?:been|is|are|was|were) (?:removed from|eliminated|discontinued|dropped)"
)
_AT_ANOTHER_RATE = pattern(
    r"""\b(?:paid|reimbursed|covered) (?:as|(?:at|up to) the (?:\w+\s)?(?:rate|fee|allowance
    |cost))\b|\balternat(?:iv)?e (?:benefit|treatment)"""
)
_OF_ITS_ITEMS = pattern(
    r"""\bthe following(?: (?:\w+\s)?(?:services|items|procedures)\b| (?:is|are)\b|\W*(?:once|:|$))
    |\b(?:for|before|prior to|on|to)\s?:$"""
)


def only_opens_a_list(draft: Draft) -> bool:
    """ "The following are excluded:" refuses its items, and not the service of its heading."""
    segment = draft.clause.segment
    is_borrowed = all(name.start < segment.start for name in draft.get(draft.subject))
    is_a_subhead = not (segment.has_verb or having(draft.clause.facts, *ANCHORS))
    refuses = draft.type == "non_coverage" and not OPENS_CRITERIA.search(segment.text)
    is_of_its_items = is_a_subhead or refuses or bool(_OF_ITS_ITEMS.search(segment.text))
    # Among exclusions, "Periodontal services:" is the title of those below it.
    is_a_title = is_a_subhead and draft.type == "non_coverage" and "includ" not in segment.text
    return segment.kind == "lead_in" and (is_a_title or (is_borrowed and is_of_its_items))


def only(draft: Draft, text: str) -> Fact | None:
    """The words, if any, that say that the service is covered only within the draft's scope."""
    flat = without_parentheses(text)
    places = (draft.clause, draft.clause.segment.header, _scoped_lead_in(draft))
    for place in filter(None, places):
        if found := _EXCLUSIVE.search(flat, place.start, place.end):
            return Fact("covered_only", True, *found.span())
    item = draft.clause.segment
    lead_in = item.lead_in if item.is_item and draft.is_scope_alone else None
    if found := lead_in and _CONFINES.search(flat, lead_in.start, lead_in.end):
        return Fact("covered_only", True, *found.span())
    return next(iter(draft.get("covered_only")), None)


def _scoped_lead_in(draft: Draft) -> Segment | None:
    """The lead-in, if it says whom each service in its list is for."""
    item, scopes = draft.clause.segment, draft.get(*SCOPES)
    above = item.lead_in if item.is_item and not item.has_verb and not draft.is_anchored else None
    names_its_own = within(draft.get("service"), item.start, item.end)
    is_scoped = above and scopes and within(scopes, above.start, above.end) == scopes
    return above if is_scoped and names_its_own else None


def states_a_scope(draft: Draft, text: str) -> bool:
    """Whether a draft with scope alone may mean "covered only when"."""
    segment = draft.clause.segment
    own = [f for f in draft.get(*SCOPES) if draft.is_own(f)]
    own = own or (draft.get(*SCOPES) if _scoped_lead_in(draft) and only(draft, text) else [])
    if own == having(own, "no_diagnosis") or segment.kind == "heading":
        return False
    if WHO_MAY_JOIN.search(segment.text) and not having(draft.clause.facts, "service"):
        return False
    if _THE_ONE_KIND.search(segment.text):
        return False  # It rules out other services for these members, not this one for others.
    if _ABOUT_A_MODIFIER.match(segment.text):
        return False  # It limits where the modifier may go, not when the service is covered.
    if _TAKEN_AWAY.search(segment.text):
        return False  # Its scope is those who have lost the benefit.
    if _AT_ANOTHER_RATE.search(segment.text):
        return False  # It says how much is paid, not for whom.
    if _ALSO_ON_BACK_TEETH.search(segment.text) and not only(draft, text):
        return False  # Front teeth have the tooth-coloured kind as a matter of course.
    known = {fact.condition for fact in own if fact.linked}
    is_linked = all(fact.linked for fact in (*having(own, *known), *draft.get("service")))
    if only(draft, text):
        return any(fact.linked for fact in (*draft.get("service"), *having(own, *AGES)))
    if is_linked and not segment.has_verb and _are_ages_in_an_aside(own, segment, text):
        return True
    # In a list of what is covered for some, another list may cover the same for others.
    if segment.lead_in and segment.is_item:
        return is_linked and known == {"body_part"} and bool(_CONFINES.search(segment.lead_in.text))
    if segment.cell is not None and not segment.has_verb:
        return True
    is_specific = known & {*AGES, "body_part", "diagnosis", "risk_category"}
    is_listed = not segment.has_verb and _NAME_THEN_AGES.search(segment.text)
    names = [(name.start, name.end) for name in draft.get("service")]
    statement = blank(text, names)[segment.start : segment.end]
    is_granted = is_listed or (_GRANTED.search(statement) and not _OF_COSTS.search(statement))
    is_granted = is_granted and not _AMONG_OTHERS.search(segment.text)
    return bool(is_linked and is_specific and is_granted)


def _are_ages_in_an_aside(scope: list[Fact], item: Segment, text: str) -> bool:
    """As in "Sealants (under age 16)"."""
    aside = _LAST_ASIDE.search(text, item.start, item.end)
    if not aside or not within(having(scope, *AGES), *aside.span()):
        return False
    rest = blank(text, [(fact.start, fact.end) for fact in scope])[slice(*aside.span())]
    return any(map(str.isdigit, aside[0])) and all(map(is_filler, stems(rest)))


def check_soundness(draft: Draft, text: str) -> None:
    """For drafts by patterns, whose words must also stand as those of such a rule do."""
    if draft.type == "mutual_exclusion":
        check_sides(draft, text)
    draft.is_scattered = not is_one_list(draft.get("service"), without_parentheses(text))
    check_completeness(draft, text)


def check_completeness(draft: Draft, text: str) -> None:
    check_polarity(draft, text)
    if _grants_more_than(draft, text):
        draft.withhold("It allows more than a number, and states no maximum.")
    for fact in draft.facts:
        if fact.value is None:
            words = text[fact.start : fact.end]
            draft.withhold(f'"{words}" could not be read as a {_label(fact.condition)}.')
    for name in dict.fromkeys(fact.condition for fact in draft.facts):
        condition = schema().conditions.get(name)
        is_single = name == "period" or (condition and not condition.many)
        if is_single and name != "counted_item" and len(draft.values(name)) > 1:
            draft.withhold(f"It states more than one {_label(name)}.")
    if draft.type == "mutual_exclusion":
        check_exclusion(draft, text)
    elif draft.get(*CAPS) and not draft.get("period") and not _is_for_life(draft):
        draft.withhold("It states a limit, but no period that a rule can hold.")
    for fact in draft.facts:
        if _means_something_else(fact, draft, text[fact.start : fact.end]):
            draft.withhold(depends_on(text[fact.start : fact.end]))
    settle_scope(draft, text)
    if draft.get(*CAPS) and draft.values("prior_service") <= draft.values("service"):
        draft.drop("prior_service")  # "A year after the last one" is what a cap means.
    if draft.values("diagnosis") & draft.values("no_diagnosis"):
        draft.withhold("It names one diagnosis as both present and absent.")
    if _confines_some_members_only(draft, text):
        draft.withhold("It limits a service for some members, and as a rule would refuse the rest.")
    if draft.get("min_units") and not draft.get("requires"):
        draft.withhold("It states a threshold, but not what is required beyond it.")
    has_history = draft.get("prior_service", "no_prior_service")
    if draft.type == "non_coverage" and draft.get("period", "per") and not has_history:
        draft.withhold("It refuses a service within a period, but not after what.")
    _drop_idle_facts(draft)


def _is_for_life(draft: Draft) -> bool:
    """ "Once per tooth" is for life. "Once per provider" may be for a day, except a first exam."""
    names = [f"{name.name} {name.label}" for name in draft.get("service")]
    is_a_first_exam = names and all(map(_A_FIRST_EXAM.search, names))
    per = draft.values("per")
    return bool(per & _LASTING or (is_a_first_exam and per & {"provider", "rendering_provider"}))


def _confines_some_members_only(draft: Draft, text: str) -> bool:
    """ "For adults, on front teeth only" says nothing against children."""
    fronted = _FOR_THESE_FIRST.match(text, draft.clause.segment.start, draft.clause.end)
    if not fronted or not (draft.is_scope_alone or draft.get("covered_only")):
        return False
    members = within(draft.get(*OF_MEMBERS), *fronted.span())
    return bool(members and within(draft.get(*SCOPES), fronted.end(), draft.clause.end))


def _means_something_else(fact: Fact, draft: Draft, words: str) -> bool:
    match fact.condition:
        case "period":
            # Where days are counted, a benefit period is one stay and not a plan year.
            return "benefit period" in words and bool(
                {"day", "days"} & draft.values("counted_item")
            )
        case "diagnosis":
            return words.startswith("same ")
        case "per":
            return words.startswith(("by another", "by a different"))
    return False


def check_refusals(drafts: list[Draft]) -> None:
    """A passage that sets terms for a service does not also refuse it, to all or to the same."""
    limits = [draft for draft in drafts if draft.type == "service_limitation"]
    for draft in drafts:
        is_dated = within(draft.get(*DATES), draft.clause.start, draft.clause.end)
        if draft.type != "non_coverage" or is_dated or draft.get(*EXCEPTIONS):
            continue
        scope = {(fact.condition, fact.value) for fact in draft.get(*SCOPES)}
        if any(
            draft.values("service") & limit.values("service")
            and (not scope or scope == {(f.condition, f.value) for f in limit.get(*SCOPES)})
            for limit in limits
        ):
            draft.withhold("It both refuses a service and says when it is payable.")


def check_rival_caps(drafts: list[Draft]) -> None:
    """Of two different caps on one case, one has lost the words that tell them apart."""

    def case(draft: Draft) -> set[tuple[str, object]]:
        unsaid = (*CAPS, "service")
        return {(f.condition, None if f.condition in unsaid else f.value) for f in draft.facts}

    caps = [draft for draft in drafts if draft.get(*CAPS) and not draft.problem]
    for first, second in combinations(caps, 2):
        mine, theirs = first.values("service"), second.values("service")
        is_alike = case(first) == case(second) and (mine == theirs or _is_shared(first, second))
        if is_alike and first.values(*CAPS) != second.values(*CAPS):
            for draft in (first, second):
                draft.withhold("It states two limits, and what tells them apart was not read.")


def check_lost_allowances(drafts: list[Draft]) -> None:
    """Where a higher cap for some members was withheld, the general one would accuse them."""
    caps = [draft for draft in drafts if draft.get(*CAPS) and all(draft.values(*CAPS))]
    kept = [draft for draft in caps if not draft.problem]
    read = {cap.start for draft in kept for cap in draft.get(*CAPS)}
    for lost, general in product(caps, kept):
        if lost.get(*OF_MEMBERS) and not general.get(*OF_MEMBERS):
            is_lost = read.isdisjoint(cap.start for cap in lost.get(*CAPS))
            is_alike = all(lost.values(c) == general.values(c) for c in ("service", "period"))
            if is_lost and is_alike and min(lost.values(*CAPS)) > max(general.values(*CAPS)):
                general.withhold("It allows some members more, and that could not be read.")


def _is_shared(first: Draft, second: Draft) -> bool:
    """Whether the same words name the service of both."""
    return bool(set(first.get("service")) & set(second.get("service")))


def _grants_more_than(draft: Draft, text: str) -> bool:
    is_beyond = any(follows_more_than(cap, text) for cap in draft.get(*CAPS))
    return is_beyond and not _REFUSES.search(draft.words(text)) and not draft.get("unless")


def _drop_idle_facts(draft: Draft) -> None:
    if not (draft.is_anchored and draft.get(*SCOPES)):
        draft.drop("covered_only")
    if not draft.get("max_units", "min_units"):
        draft.drop("counted_item", "items_per_unit")
    if draft.type == "service_limitation" and not draft.get(*CAPS, "min_units"):
        draft.drop("per")
        if not draft.get("prior_service", "no_prior_service"):
            draft.drop("period", "period_start")
    if not draft.get(*CAPS, "type") and draft.values("unless") <= draft.values("requires"):
        draft.drop("unless")
    judged = draft.values(draft.subject)
    draft.facts = [
        f for f in draft.facts if f.condition != "excluded_service" or f.value not in judged
    ]
    if (
        len(draft.values(*AGES)) == 1
        and draft.values("min_age") == {0}
        and not draft.get("max_age")
    ):
        draft.drop("min_age")


def _label(name: str) -> str:
    condition = schema().conditions.get(name)
    return condition.label if condition else re.sub("_", " ", name)
