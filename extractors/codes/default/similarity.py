"""Asks an encoder about phrases that no name matches in whole."""

from collections import defaultdict
from collections.abc import Sequence

from ...encoders import Embedder
from ..note import Span
from .context import Stance
from .matching import Mention
from .words import PUNCTUATION, word_class

# The encoder is by far the slowest step, so it sees only a note's most promising phrases.
_PHRASES_PER_NOTE = 4
_NAMES_PER_PHRASE = 3
_WORTH_ASKING = 0.04
_WORDS_AROUND = 2
# Cosines at which a phrase and a name have nothing to do with each other, and are the same.
_UNRELATED, _SAME = 0.6, 0.95
_BEST_STRENGTH = 0.7
_DISCARDED = (Stance.NEGATED | Stance.HYPOTHETICAL | Stance.FAMILY).value


def rerank(notes: Sequence[tuple[str, list[Mention]]], embedder: Embedder) -> None:
    """Moves the strength of partial mentions halfway to what the encoder makes of them."""
    pairs = [pair for text, mentions in notes for pair in _questions(text, mentions)]
    if not pairs:
        return
    # Words of a note must not reach the cache on disk.
    phrases = embedder.embed([phrase for phrase, _ in pairs], remember=False)
    names = embedder.embed([mention.name.text for _, mention in pairs])
    for (_, mention), cosine in zip(pairs, (phrases * names).sum(axis=1).tolist(), strict=True):
        likeness = min(1.0, max(0.0, (cosine - _UNRELATED) / (_SAME - _UNRELATED)))
        mention.strength = (mention.strength + _BEST_STRENGTH * mention.name.weight * likeness) / 2


def _questions(text: str, mentions: list[Mention]) -> list[tuple[str, Mention]]:
    explained = {(id(m.sentence), place) for m in mentions if m.whole for place in m.places}
    candidates: dict[str, list[Mention]] = defaultdict(list)
    for mention in sorted(mentions, key=lambda mention: -mention.strength):
        if mention.whole or mention.stance & _DISCARDED or mention.strength < _WORTH_ASKING:
            continue
        if any((id(mention.sentence), place) not in explained for place in mention.places):
            start, end = _phrase(mention)
            candidates[" ".join(text[start:end].lower().split())].append(mention)
    return [
        (phrase, mention)
        for phrase in list(candidates)[:_PHRASES_PER_NOTE]
        for mention in candidates[phrase][:_NAMES_PER_PHRASE]
    ]


def _phrase(mention: Mention) -> Span:
    """The mention with the words beside it, which may say in other words what it lacks."""
    words = mention.sentence.words

    def widened(edge: int, step: int) -> int:
        for _ in range(_WORDS_AROUND):
            stem = words[edge + step].stem if 0 <= edge + step < len(words) else ","
            if stem in PUNCTUATION or stem in word_class("joint"):
                break
            edge += step
        return edge

    return words[widened(min(mention.places), -1)].start, words[widened(max(mention.places), 1)].end
