"""Learn+Rule: joins what the patterns and the model found in one passage."""

from collections.abc import Mapping, Sequence

from .assembly.draft import Draft
from .assembly.facts import AGES, ANCHORS, CAPS, SERVICE_ROLES, Fact, join_lists, term_kind, within
from .assembly.vocabulary import sounds_like_a_service
from .linking.in_context import ContextLinker
from .mention import Mention
from .segments import Segment
from .wording import overlap, pattern, without_parentheses

# From this score on, the model is believed where the patterns give the same words another role.
_SURE = 0.8
_VERY_SURE = 0.95
_ALIKE = 0.75
_LONGEST_SENTENCE = 40
_MOST_UNEXPLAINED = 2
_ARGUES = pattern(
    r"""(?:although|however|(?:for example,\s)?if (?:a|the) (?:physician|provider|practitioner)
    |for example, if|use of|modifier)\b"""
)
_WORTH_OF_A_FACT = 0.3


def merge_mentions(
    ruled: Sequence[Mention], learned: Sequence[Mention], text: str, linker: ContextLinker
) -> list[Mention]:
    """The patterns know better where words end, and the model what they do in their sentence."""
    ruled, learned = list(join_lists(ruled, text)), list(join_lists(learned, text))
    merged: list[Mention] = []
    for mention in ruled:
        rivals = [other for other in learned if _are_rivals(mention, other)]
        roles = {other.label: other.score for other in rivals}
        if mention.label not in roles and (sure := [r for r in roles if roles[r] >= _SURE]):
            merged += [other for other in rivals if other.label in sure]
            continue
        better = [other for other in rivals if other.label == mention.label]
        if better and _links(better, text, linker) > _links([mention], text, linker):
            merged += better
        else:
            merged.append(mention)
        if mention.label in SERVICE_ROLES:
            further = (role for role in roles if role != mention.label and mention.label in roles)
            merged += [Mention(role, mention.start, mention.end, roles[role]) for role in further]
    merged += [
        m
        for m in learned
        if not any(
            overlap(m, other)
            and (_are_rivals(m, other) or term_kind(m.label) or term_kind(other.label))
            for other in ruled
        )
    ]
    return list(dict.fromkeys(merged))


def _family(label: str) -> str:
    condition = label.partition("=")[0]
    if term_kind(condition):
        return "term"
    if condition in ("requires", "does_not_require", "unless"):
        return "requirement"
    return "age" if condition in AGES else "count" if condition.endswith("_units") else condition


def _are_rivals(first: Mention, second: Mention) -> bool:
    return overlap(first, second) and _family(first.label) == _family(second.label)


def _links(mentions: list[Mention], text: str, linker: ContextLinker) -> float:
    """The share of the names that are linked."""
    links = [
        link
        for mention in mentions
        if (kind := term_kind(mention.label))
        for link in linker.link(kind, text[mention.start : mention.end])
    ]
    return sum(bool(link.term_ids) for link in links) / len(links) if links else 0.0


def choose(opinions: Mapping[str, list[Draft]], *, trusted: bool = False) -> list[Draft]:
    """For each sentence, the drafts of the opinion with the most merit.

    A `trusted` model has learned from a reviewer's corrections, which outrank the patterns.
    """
    if "both" not in opinions:
        return [draft for drafts in opinions.values() for draft in drafts]
    for method, drafts in opinions.items():
        for draft in drafts:
            _ask_for_support(
                draft,
                [opinions[other] for other in ("rule", "learn") if other != method],
                opinions["rule"],
            )
    segments = {draft.clause.segment for drafts in opinions.values() for draft in drafts}
    chosen: list[Draft] = []
    for segment in sorted(segments, key=lambda segment: segment.start):
        # An earlier rule may have taken this sentence in already.
        taken = [fact for draft in chosen if not draft.problem for fact in draft.get(*ANCHORS)]
        learned = [d for d in opinions["learn"] if d.clause.segment is segment and not d.problem]
        best = learned if trusted and learned else _best(opinions, segment)
        chosen += [draft for draft in best if not _repeats(draft, taken)]
    return chosen


def _repeats(draft: Draft, taken: list[Fact]) -> bool:
    own = within(draft.get(*ANCHORS), draft.clause.start, draft.clause.end)
    return bool(own) and all(any(overlap(fact, other) for other in taken) for fact in own)


def _ask_for_support(draft: Draft, finders: list[list[Draft]], ruled: list[Draft]) -> None:
    """Where no term vouches for its service, a rule without a number needs both finders."""
    is_learned = draft not in ruled
    if (
        is_learned
        and not _explains_its_sentence(draft)
        and not any(draft.agreement(o) > _ALIKE and not o.problem for o in ruled)
    ):
        draft.withhold("It may state a rule, but much of it was not understood.")
    is_known = any(fact.linked for fact in draft.get(draft.subject))
    names = draft.get(draft.subject)
    is_sure = all(_VERY_SURE <= fact.score < 1 for fact in (*names, *draft.get(*ANCHORS)))
    if (
        is_known
        or (draft in ruled and draft.clause.segment.cell is not None)
        or draft.get(*CAPS, "min_units")
        or (is_sure and all(sounds_like_a_service(f.value) for f in names))
    ):
        return
    for drafts in finders:
        if not any(_is_same_statement(draft, other) for other in drafts):
            draft.withhold("It may state a rule, but on no service that is known.")


def _explains_its_sentence(draft: Draft) -> bool:
    """The model scatters roles over long sentences that argue more than they rule."""
    sentence = without_parentheses(draft.clause.segment.text)
    is_plain = len(sentence.split()) <= _LONGEST_SENTENCE and not _ARGUES.match(sentence)
    segment = draft.clause.segment
    is_borrowed = not within(draft.get(draft.subject), segment.start, segment.end)
    is_weak = draft.values("requires") - {"prior_authorization"} and not draft.get(*CAPS)
    is_stray = is_weak and is_borrowed and segment.has_verb and draft.unexplained
    return (
        is_plain
        and not is_stray
        and not draft.is_scattered
        and draft.unexplained <= _MOST_UNEXPLAINED
    )


def _is_same_statement(draft: Draft, other: Draft) -> bool:
    names, others = draft.get(draft.subject), other.get(other.subject)
    return draft.type == other.type and any(overlap(a, b) for a in names for b in others)


def _best(opinions: Mapping[str, list[Draft]], segment: Segment) -> list[Draft]:
    own = ([d for d in drafts if d.clause.segment is segment] for drafts in opinions.values())
    return max(own, key=lambda drafts: (sum(map(_merit, drafts)), bool(drafts)))


def _merit(draft: Draft) -> float:
    """A draft that links its services and says more is likelier to be the whole rule."""
    if draft.problem:
        return 0.0
    names = draft.get(*SERVICE_ROLES)
    said = {
        (f.condition, f.value if f.condition == "requires" else None): f.score
        for f in draft.facts
        if f.linked or f in names
    }
    if draft.is_scattered:
        return _WORTH_OF_A_FACT
    return sum(fact.linked for fact in names) / len(names) + _WORTH_OF_A_FACT * sum(said.values())
