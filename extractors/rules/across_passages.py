"""Checks on a draft that need the rest of its document."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from ...kg.passage import Passage
from ...kg.terminology import Terminology
from .assembly.draft import Draft
from .assembly.facts import AGES, CAPS, DATES, EXCEPTIONS, KINDS_OF_MEMBER, SCOPES, Fact, within
from .assembly.reasons import depends_on
from .assembly.soundness import only
from .assembly.unread import EVERYONE_ELSE
from .definitions import defined_age_groups, means_calendar_years
from .reading import Reading
from .values.ages import read_ages
from .values.numbers import read_numbers
from .wording import pattern, plain

_A_YEAR = pattern(r"\b(?:a|per|each|every|any|one|same) year|\byearly")
_EVERYONE_ELSE = pattern(rf"(?:(?!\bfor\b)[^;])*(?P<it>{EVERYONE_ELSE})")
_A_KIND_OF_PLAN = pattern(r"\bD?(?-i:(PPO|HMO|EPO))\b(?: plan)?")
_OF_A_ROW = (*AGES, "does_not_require")


def withhold_partial_coverage(readings: Sequence[Reading], terminology: Terminology) -> None:
    """ "X is covered for children" is no limit where another passage covers X for others."""
    others = [
        (reading.passage, draft)
        for reading in readings
        for draft in (*reading.grants, *reading.drafts)
        if (draft.is_scope_alone and (draft.problem or draft in reading.grants))
        or _refuses_to_some(draft)
    ]
    for reading in readings:
        for draft in reading.drafts:
            if not draft.is_scope_alone or only(draft, plain(reading.passage.full_text)):
                continue
            related = with_relatives(draft, terminology)
            for passage, other in others:
                linked = {fact.value for fact in other.get("service") if fact.linked}
                if (
                    passage is not reading.passage
                    and linked & related
                    and other.values(*SCOPES) - draft.values(*SCOPES)
                ):
                    place = f" ({passage.place})" if passage.place else ""
                    draft.withhold(
                        f"It says whom a service is covered for, but not only for them, and the "
                        f"policy also speaks of that service for others{place}."
                    )
                    break


def _refuses_to_some(draft: Draft) -> bool:
    """ "Not on molars for adults" implies that it is covered on a child's."""
    return draft.type == "non_coverage" and bool(draft.get("body_part") and draft.get(*AGES))


def keep_restrictions_apart(readings: Sequence[Reading]) -> None:
    """ "Only for children" and "only on molars" must both hold, but such rules are alternatives.

    So the ages are given as a refusal of the other ages.
    """
    restricted: dict[object, list[tuple[Reading, Draft]]] = defaultdict(list)
    for reading in readings:
        for draft in reading.drafts:
            if not draft.problem and (draft.is_scope_alone or draft.get("covered_only")):
                key = reading.passage.source, frozenset(draft.values("service"))
                restricted[key].append((reading, draft))
    for group in restricted.values():
        by_age = [(r, d) for r, d in group if d.get(*SCOPES) != d.get("body_part")]
        if len(by_age) != 1 or len(group) == 1:
            continue
        ((reading, draft),) = by_age
        cue = only(draft, plain(reading.passage.full_text))
        if cue and draft.get(*SCOPES) == draft.get(*AGES):
            reading.drafts += _refusals_of_other_ages(draft, cue)
            draft.drop("covered_only")
            reading.drafts = [d for d in reading.drafts if d is not draft or d.is_anchored]


def _refusals_of_other_ages(draft: Draft, cue: Fact) -> list[Draft]:
    others = [replace(a, condition="min_age", value=a.value + 1) for a in draft.get("max_age")]
    others += [replace(a, condition="max_age", value=a.value - 1) for a in draft.get("min_age")]
    rest = draft.get("service", *EXCEPTIONS, *DATES)
    refusal = replace(cue, condition="type", value="non_coverage")
    return [replace(draft, facts=[*rest, refusal, age]) for age in others if age.value >= 0]


def leave_out_the_only_plan(readings: Sequence[Reading], passages: Sequence[Passage]) -> None:
    """A heading that says "PPO" picks no members, unless the document has another kind of plan."""
    kinds: dict[str, set[str]] = defaultdict(set)
    for passage in passages:
        kinds[passage.source].update(_A_KIND_OF_PLAN.findall(passage.full_text))
    for reading in (reading for reading in readings if len(kinds[reading.passage.source]) == 1):
        for draft in reading.drafts:
            titles = within(draft.get("program"), 0, len(reading.passage.context))
            own = [name for name in titles if _A_KIND_OF_PLAN.fullmatch(name.name)]
            draft.facts = [fact for fact in draft.facts if fact.linked or fact not in own]


def take_defined_year(readings: Sequence[Reading], passages: Sequence[Passage]) -> None:
    """Where "year" means the calendar year, "once a year" does not roll."""
    documents = means_calendar_years(passages)
    for reading in (reading for reading in readings if reading.passage.document in documents):
        text = reading.passage.full_text
        for draft in reading.drafts:
            draft.facts = [
                replace(fact, value=(1, "calendar_year"))
                if fact.value == (1, "year") and _A_YEAR.search(text, fact.start, fact.end)
                else fact
                for fact in draft.facts
            ]


def take_defined_ages(readings: Sequence[Reading], passages: Sequence[Passage]) -> None:
    """Where a document says who is an adult or a child, that replaces the usual line of 21."""
    defined = defined_age_groups(passages)
    for reading in readings if defined else ():
        document, text = reading.passage.document, reading.passage.full_text
        for draft in (*reading.drafts, *reading.grants):
            for age in draft.get(*AGES):
                stated = defined.get((document, age.condition))
                words = text[age.start : age.end]
                if stated and not read_numbers(words) and age.condition in read_ages(words):
                    draft.facts[draft.facts.index(age)] = replace(age, value=stated)


def settle_everyone_else(readings: Sequence[Reading]) -> None:
    """After a cap for children, one "for everyone else" is for those who are older."""
    caps = [(r.passage, draft) for r in readings for draft in r.drafts if draft.get(*CAPS)]
    for index, (passage, draft) in enumerate(caps):
        after_cap = max(cap.end for cap in draft.get(*CAPS))
        words = _EVERYONE_ELSE.match(passage.full_text, after_cap, draft.clause.end)
        if not words or draft.get(*AGES):
            continue
        before = caps[max(index - 1, 0)][1]
        is_its_twin = before.values("service") == draft.values("service") and not before.problem
        top = before.get("max_age")
        if is_its_twin and top and top == before.get(*SCOPES):
            draft.facts.append(Fact("min_age", top[0].value + 1, *words.span("it")))
        elif not (is_its_twin and before.get(*KINDS_OF_MEMBER)):
            draft.withhold(depends_on(words["it"]))


def join_age_rows(readings: Sequence[Reading]) -> None:
    """One cap on several codes, in a row for children and in the next, counts over the birthday."""
    rows: dict[object, list[Draft]] = defaultdict(list)
    for reading in (reading for reading in readings if reading.passage.columns):
        for draft in reading.drafts:
            is_shared = draft.get(*CAPS) and len(draft.values("service")) > 1
            if is_shared and not draft.problem and not draft.get("covered_only"):
                rest = {(f.condition, f.value) for f in draft.facts if f.condition not in _OF_A_ROW}
                rows[reading.passage.document, frozenset(rest)].append(draft)
    for drafts in rows.values():
        reached = -1
        for draft in sorted(drafts, key=lambda row: max(row.values("min_age"), default=0)):
            youngest = max(draft.values("min_age"), default=0)
            if youngest > reached + 1:
                break
            reached = max(reached, min(draft.values("max_age"), default=inf))
            if youngest:
                draft.drop("min_age")


def with_relatives(draft: Draft, terminology: Terminology) -> set[str]:
    return {
        relative
        for service in draft.values("service")
        for relative in terminology.ancestors("service", service)
        | terminology.descendants("service", service)
    }
