"""Settles which of the names that share words a sentence means."""

from collections import defaultdict

from ..code_system import CodeSystem
from .context import Stance
from .kinds import kinds
from .matching import Mention
from .names import Name, is_generic

# What is left of a mention that loses, by how it loses.
_WITHIN_A_FULLER_NAME = 0.15
_WORD_BELONGS_ELSEWHERE = 0.55
_ONLY_IN_THE_PAST = 0.45
_ADDS_UNSTATED_DETAIL = 0.3
_ADDS_DETAIL_FROM_ELSEWHERE = 0.7
_SAID_BETTER_ELSEWHERE = 0.5
_RARITY_POWER = 0.3
# A name weaker than this takes no words from others.
_CONVINCING = 0.42
# A fuller name wins though it is this much weaker.
_FULLER_NAME_MARGIN = 0.6


def settle(mentions: list[Mention]) -> None:
    """Weakens the losers among the mentions of one sentence."""
    holders: dict[int, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if mention.whole and mention.strength >= _CONVINCING:
            for place in mention.places:
                holders[place].append(mention)
    rivals = [
        [rival for place in mention.places for rival in holders[place] if rival is not mention]
        for mention in mentions
    ]
    for mention, others in zip(mentions, rivals, strict=True):
        if mention.tightness < 0.9 and any(_holds_closer(rival, mention) for rival in others):
            mention.strength *= _WORD_BELONGS_ELSEWHERE
    order = {id(mention): -at for at, mention in enumerate(mentions)}
    shares = [_share(m, others, order) for m, others in zip(mentions, rivals, strict=True)]
    for mention, share in zip(mentions, shares, strict=True):
        mention.strength *= share


def _holds_closer(rival: Mention, mention: Mention) -> bool:
    """In "gout, chronic kidney disease", "chronic" is not the gout's."""
    return rival.tightness > mention.tightness and not rival.places <= mention.places


def _share(mention: Mention, rivals: list[Mention], order: dict[int, int]) -> float:
    rivals = [rival for rival in rivals if rival.strength >= _CONVINCING]
    if not mention.whole:
        if mention.places <= {place for rival in rivals for place in rival.places}:
            return _ADDS_DETAIL_FROM_ELSEWHERE if mention.in_note else _ADDS_UNSTATED_DETAIL
        return 1.0

    def rank(one: Mention) -> tuple[float, int]:
        return one.strength * one.rarity**_RARITY_POWER, order[id(one)]

    for rival in rivals:
        if rival.name.needs != mention.name.needs:
            continue
        is_fuller = rival.places > mention.places
        if (is_fuller and rival.strength >= _FULLER_NAME_MARGIN * mention.strength) or (
            rival.places == mention.places and rank(rival) > rank(mention)
        ):
            return _WITHIN_A_FULLER_NAME
    is_over = not mention.name.needs and any(
        rival.name.needs == Stance.PAST and 2 * len(rival.places) > len(mention.places)
        for rival in rivals
    )
    return _ONLY_IN_THE_PAST if is_over else 1.0


def settle_across(mentions: list[Mention], system: CodeSystem) -> None:
    """Weakens the mentions that another sentence of the note explains."""
    sure = {m.name for m in mentions if m.whole and m.strength >= _CONVINCING and not m.stance}
    with_stem = defaultdict(list)
    for name in sure:
        for stem in name.stems if name.codes else ():
            with_stem[stem].append(name)
    for mention in mentions:
        name = mention.name
        fuller = (
            other for other in with_stem[name.stems[0]] if set(other.stems) >= set(name.stems)
        )
        if name.codes and any(_explains(other, name, system) for other in fuller):
            mention.strength *= _SAID_BETTER_ELSEWHERE


def _explains(fuller: Name, name: Name, system: CodeSystem) -> bool:
    code, other = name.codes[0], fuller.codes[0]
    if name.needs == Stance.PAST:
        # "s/p CABG" in the summary of the stay when it was done is no history.
        return system.kind(other) == "procedure" or "cancer" in kinds(system.name, other)
    if name.needs or fuller.stems == name.stems or code in fuller.codes:
        return False
    return is_generic(name) or system.category(code) == system.category(other)
