"""Compares the rules that some documents give now with those that the policy has from them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ..kg.rule import Rule, content_id

_DATES = ("effective_from", "effective_to")
_SUBJECTS = ("service", "not_payable_service")
_EXTRACTED_ID = re.compile(r"r[0-9a-f]{9}(-\d{8})?")

Pair = tuple[Rule, Rule]


@dataclass(frozen=True, slots=True)
class Diff:
    """A pair is the stored rule and what the documents say now."""

    unchanged: list[Pair]
    changed: list[Pair]
    added: list[Rule]
    gone: list[Rule]


def compare(stored: list[Rule], found: list[Rule], as_extracted: Callable[[Rule], Rule]) -> Diff:
    """`as_extracted` gives the first version of a rule that a person has since altered."""
    old, new = list(stored), list(found)

    def pairs(
        old_key: Callable[[Rule], Hashable], new_key: Callable[[Rule], Hashable]
    ) -> list[Pair]:
        waiting: dict[Hashable, list[Rule]] = defaultdict(list)
        for rule in old:
            waiting[old_key(rule)].append(rule)
        matched = [(waiting[key].pop(0), rule) for rule in new if waiting[key := new_key(rule)]]
        for side, rules in enumerate((old, new)):
            taken = {pair[side].id for pair in matched}
            rules[:] = [rule for rule in rules if rule.id not in taken]
        return matched

    def first_form(rule: Rule) -> str:
        return as_extracted(rule).meaning

    def undated_first_form(rule: Rule) -> str:
        return _undated(as_extracted(rule), ["effective_from"]).meaning

    unchanged = pairs(_id, _id) + pairs(content_id, _id)
    for old_key in (_meaning, first_form, undated_first_form):
        unchanged += pairs(old_key, _meaning)
    # Where two rules could have become the new one, it is the one that judges claims.
    old.sort(key=lambda rule: rule.status == "rejected")
    changed = pairs(lambda rule: _shape(as_extracted(rule)), _shape)
    changed += pairs(_shape, _shape) + pairs(_subject, _subject)
    return Diff(unchanged, changed, new, old)


def changes_by_edition(rules: Iterable[Rule]) -> dict[date, Diff]:
    """What each edition changed, by its first day, the latest first.

    An edition shows in the dates that rules have although their text does not state them.
    """
    ended: dict[date, list[Rule]] = defaultdict(list)
    begun: dict[date, list[Rule]] = defaultdict(list)
    for rule in rules:
        first, last = rule.get("effective_from"), rule.get("effective_to", date.max)
        if rule.passage and (first or last < date.max):
            stated = {span.condition for span in rule.spans}
            if first and "effective_from" not in stated and _EXTRACTED_ID.fullmatch(rule.id):
                begun[first].append(rule)
            if last < date.max and "effective_to" not in stated and rule.version > 1:
                ended[last + timedelta(days=1)].append(rule)
    days = sorted(ended.keys() | begun.keys(), reverse=True)
    return {day: compare(ended[day], begun[day], lambda rule: rule) for day in days}


def is_untouched(rule: Rule) -> bool:
    """Extracted, and neither reviewed nor altered since."""
    is_extracted = _EXTRACTED_ID.fullmatch(rule.id) is not None
    return is_extracted and (rule.status, rule.version, rule.reviewed_by) == ("proposed", 1, None)


def with_new_evidence(stored: Rule, found: Rule) -> Rule:
    """The stored rule with its review, pointing at where the documents say it now."""
    spans = found.spans if _undated(stored).meaning == _undated(found).meaning else ()
    return replace(stored, passage=found.passage, spans=spans)


def starting(rule: Rule, first_day: date) -> Rule:
    start = max(first_day, rule.get("effective_from", first_day))
    return replace(rule, conditions={**rule.conditions, "effective_from": start})


def ending_before(rule: Rule, first_day: date) -> Rule:
    """The rule keeps its status, and goes on judging earlier service dates."""
    if rule.get("effective_from", date.min) >= first_day:
        return replace(rule, status="rejected")
    conditions = {**rule.conditions, "effective_to": first_day - timedelta(days=1)}
    return replace(rule, conditions=conditions, version=rule.version + 1)


def _undated(rule: Rule, names: tuple[str, ...] | list[str] = _DATES) -> Rule:
    return replace(rule, conditions={n: v for n, v in rule.conditions.items() if n not in names})


def _id(rule: Rule) -> str:
    return rule.id


def _meaning(rule: Rule) -> str:
    return rule.meaning


def _subject(rule: Rule) -> Hashable:
    return tuple((rule.values(name), rule.unlinked.get(name)) for name in _SUBJECTS)


def _shape(rule: Rule) -> Hashable:
    return rule.type, _subject(rule), frozenset(_undated(rule).conditions)
