"""Whether a sentence affirms each of its words, of this patient, now."""

import re
from collections.abc import Iterable, Sequence
from enum import IntFlag, auto
from functools import cache
from typing import NamedTuple

from .lists import PhraseTable, entries
from .words import PUNCTUATION, plain_tokens


class Stance(IntFlag):
    AFFIRMED = 0
    NEGATED = auto()
    UNCERTAIN = auto()
    HYPOTHETICAL = auto()
    # Matters for procedures alone: "outpatient colonoscopy".
    PLANNED = auto()
    PAST = auto()
    FAMILY = auto()
    # The word is itself a negation.
    DENIAL = auto()


class _Reach(NamedTuple):
    forward: bool
    most_words: int
    stops: frozenset[str]


_REACHES = {
    "rest": _Reach(True, 60, frozenset()),
    "clause": _Reach(True, 14, frozenset(",:")),
    "next": _Reach(True, 8, frozenset({",", ":", "with", "for"})),
    "word": _Reach(True, 6, frozenset({",", ":", "with", "for", "and"})),
    # Reaches only backwards, from the end of a clause: "pain free", but not "free air".
    "closing": _Reach(True, 0, frozenset()),
    "start": _Reach(False, 40, frozenset({"with"})),
    "before": _Reach(False, 12, frozenset({",", "with"})),
    "last": _Reach(False, 4, frozenset({",", ":", "with", "and", "on", "for"})),
}
_YEAR = re.compile(r"(19|20)\d\d")


def stances(words: Sequence[str]) -> list[int]:
    """The flags of `Stance` for each word of one sentence."""
    cues = [(start, end, cue) for start, end, cue in _cues().scan(words) if cue]
    cues += [
        (at - 1, at + 1, (Stance.PAST, "before"))
        for at in range(1, len(words))
        if words[at - 1] in ("in", "(") and _YEAR.fullmatch(words[at])
    ]
    ends = {start for start, _, cue in cues if cue == (Stance.AFFIRMED, "end")}
    flags = [0] * len(words)
    for start, end, (stance, name) in cues:
        if not stance or name == "end":
            continue
        reach = _REACHES[name]
        if stance is Stance.NEGATED:
            for at in range(start, end):
                flags[at] |= Stance.DENIAL.value
            if reach.forward and (end == len(words) or words[end] in PUNCTUATION - {":"}):
                reach = _REACHES["before"]  # "Tobacco: denies", "HIV negative"
            elif name == "clause" and _opens_list(words[end:]):
                reach = _REACHES["rest"]  # "without fever, chills or cough"
        places = range(end, len(words)) if reach.forward else range(start - 1, -1, -1)
        # The cue's own verb, as in "has not developed", ends nothing.
        stops = ends - {end} | {after - 1 for _, after, cue in cues if cue == (stance, "end")}
        for at in _reached(words, places[: reach.most_words], reach, stops):
            flags[at] |= stance.value
    return flags


def _opens_list(words: Sequence[str]) -> bool:
    return "or" in words[:12] or "nor" in words[:12]


def _reached(words: Sequence[str], places: range, reach: _Reach, ends: set[int]) -> Iterable[int]:
    """A cue reaches over brackets. Forwards, it does not reach out of them."""
    depth = 0
    for at in places:
        if reach.forward:
            depth += (words[at] == "(") - (words[at] == ")")
        if depth < 0 or (depth == 0 and (at in ends or words[at] in reach.stops)):
            return
        yield at


@cache
def _cues() -> PhraseTable[tuple[Stance, str]]:
    table = PhraseTable()
    for head, cue in entries("cues.txt"):
        name, reach = head.split()
        stance = Stance.AFFIRMED if name == "none" else Stance[name.upper()]
        table.add([token.text for token in plain_tokens(cue)], (stance, reach))
    return table
