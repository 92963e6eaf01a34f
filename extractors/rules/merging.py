"""Learn+Rule: where the patterns and the model read the same words, the surer reading is taken."""

from itertools import pairwise

from .assembly.draft import Draft
from .assembly.facts import ANCHORS, CAPS, SCOPES, SERVICE_ROLES, Fact
from .wording import overlap

# What a reading gains by each rule is its confidence less this, so two poor rules lose to one good.
_COST_OF_A_RULE = 0.45
# A rule can be checked only once its services and its scope are linked.
_WORTH_OF_LINKS = 0.2
# Confidence is fitted on invented text, which flatters the model that learned from the like.
_HEAD_START = 0.2
# The certainty with which a taught reading wins, and one that also leaves out words.
_TO_CORRECT, _TO_LEAVE_OUT = 0.5, 0.9
_COUNTS = (*CAPS, "min_units")


def choose(ruled: list[Draft], learned: list[Draft], *, trusted: bool = False) -> list[Draft]:
    """A `trusted` model has learned from a reviewer's corrections, which outrank the patterns."""
    chosen: list[Draft] = []
    for group in _same_statements([*learned, *ruled]):
        by_model = [draft for draft in group if draft.by_model]
        by_patterns = [draft for draft in group if not draft.by_model]
        is_taught = trusted and _is_sure(by_model, by_patterns)
        is_surer = _merit(by_model, 0) > _merit(by_patterns, _HEAD_START)
        if is_taught or (is_surer and not _loses_scope(by_model, by_patterns)):
            for draft in by_model if not is_taught else ():
                _complete_list(draft, by_patterns)
            chosen += _with_the_rest(by_model, [] if is_taught else by_patterns, by_model)
        else:
            chosen += _with_the_rest(by_patterns, by_model, by_model)
    return sorted(chosen, key=lambda draft: draft.clause.start)


def _with_the_rest(
    preferred: list[Draft], others: list[Draft], learned: list[Draft]
) -> list[Draft]:
    """A sentence may hold several rules, and each finder may have read only some of them."""
    for draft in (*preferred, *others):
        if not draft.by_model:
            _heed_caveats(draft, learned)
    whole = [draft for draft in preferred if not draft.problem]
    rest = [
        draft
        for draft in others
        if draft.is_anchored
        and not draft.problem
        and not any(_same_anchor(draft, d) for d in whole)
    ]
    rest = rest if whole else []
    return [d for d in preferred if not any(_same_anchor(d, other) for other in rest)] + rest


def _complete_list(draft: Draft, ruled: list[Draft]) -> None:
    """The model may overlook some names of a list, where the patterns read all of it."""
    own = draft.get("service")
    for twin in (d for d in ruled if not (d.problem or d.is_scattered) and _same_anchor(draft, d)):
        names = twin.get("service")
        is_part = {(f.value, f.start) for f in own} < {(f.value, f.start) for f in names}
        is_one_list = all(b.start - a.end <= len(", and ") for a, b in pairwise(names))
        if own and is_part and is_one_list and all(name.linked for name in names):
            draft.drop("service")
            draft.facts += names


def _same_anchor(first: Draft, second: Draft) -> bool:
    """Two counts are two rules, even under one requirement."""
    are_counted = first.get(*_COUNTS) and second.get(*_COUNTS)
    anchors = _COUNTS if are_counted else ANCHORS
    return any(overlap(a, b) for a in first.get(*anchors) for b in second.get(*anchors))


def _is_sure(learned: list[Draft], ruled: list[Draft]) -> bool:
    """A trained model is as fallible as any on wording that it was not taught."""
    whole = [draft for draft in learned if not draft.problem]
    seen = [fact for draft in ruled if not draft.problem for fact in draft.facts]
    least = _TO_CORRECT if _keeps(whole, seen) else _TO_LEAVE_OUT
    return bool(whole) and all(draft.certainty >= least for draft in whole)


def _keeps(learned: list[Draft], seen: list[Fact]) -> bool:
    kept = [fact for draft in learned if not draft.problem for fact in draft.facts]
    return all(any(overlap(fact, other) for other in kept) for fact in seen)


def _loses_scope(learned: list[Draft], ruled: list[Draft]) -> bool:
    """A rule that lacks an age, a group or a `per` that the patterns saw would accuse too many."""
    seen = [
        fact
        for draft in ruled
        if not draft.problem
        for fact in draft.get(*SCOPES, "per", "covered_only")
    ]
    seen = [fact for fact in seen if fact.condition != "per" or fact.value not in ("code", "line")]
    return not _keeps(learned, seen)


def _heed_caveats(draft: Draft, learned: list[Draft]) -> None:
    """Unless the patterns kept the words in the rule, or saw that it holds without them."""
    for twin in filter(draft.shares_words, learned if not draft.partial else ()):
        for caveat in twin.caveats:
            if twin.problem and not any(overlap(caveat, fact) for fact in draft.facts):
                draft.withhold(twin.problem)


def _same_statements(drafts: list[Draft]) -> list[list[Draft]]:
    groups: list[list[Draft]] = []
    for draft in drafts:
        touched = [group for group in groups if any(map(draft.shares_words, group))]
        groups = [group for group in groups if group not in touched]
        groups.append([*(other for group in touched for other in group), draft])
    return groups


def _merit(drafts: list[Draft], head_start: float) -> tuple[bool, bool, float]:
    whole = [draft for draft in drafts if not draft.problem]
    gains = (d.confidence - _COST_OF_A_RULE + _WORTH_OF_LINKS * _linked_share(d) for d in whole)
    return bool(whole), bool(drafts), head_start + sum(gains)


def _linked_share(draft: Draft) -> float:
    if not all(fact.linked for fact in draft.get(*SCOPES)):
        return 0
    names = draft.get(*SERVICE_ROLES)
    return sum(name.linked for name in names) / len(names)
