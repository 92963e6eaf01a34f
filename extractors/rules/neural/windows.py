"""Turns a passage into the token sequences that the encoder reads."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

from ....kg.errors import InputError
from ....kg.passage import Passage
from ...encoders import Encoder
from ..linking.codes import SERVICE_CODE
from .words import Word, Zone, reading_order

# Most tokenizers drop line breaks, which are all that parts a heading from the next.
_LINE_BREAK = "¶"
# Which code it is does not bear on its role, and its digits would take three tokens.
_ANY_CODE = "999"
_CODE = re.compile(SERVICE_CODE)
_MAX_WORD_TOKENS = 4
# Rules are missed at later positions, which few passages of the corpus reach.
MAX_WINDOW_TOKENS = 256
_OVERLAP_WORDS = 80


class Shape(IntEnum):
    """What an encoder that ignores case cannot see."""

    PLAIN = 0
    CAPITALISED = 1
    CAPITALS = 2
    CODE = 3
    LATER_TOKEN = 4


# A token's style is its shape and its zone, as one number.
STYLES = len(Shape), len(Zone)


@dataclass(frozen=True, slots=True)
class Window:
    tokens: list[int]
    styles: list[int]
    # The words that this window answers for, and the position of each one's first token.
    words: list[Word]
    positions: list[int]


class WindowMaker:
    """Splits a long passage into overlapping windows, each of which repeats the context."""

    def __init__(self, encoder: Encoder) -> None:
        self._tokenizer = encoder.tokenizer
        self._open, self._close = encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id
        config = encoder.network.config
        if self._open is None or self._close is None or config.is_encoder_decoder:
            raise InputError(
                f'"{encoder.name}" is not a text encoder. Name one of the BERT kind, such as '
                "google-bert/bert-base-uncased or FacebookAI/roberta-base."
            )
        # Two special tokens, and the two positions that RoBERTa reserves.
        self._room = min(MAX_WINDOW_TOKENS, getattr(config, "max_position_embeddings", 512)) - 4
        self._encoded = lru_cache(maxsize=100_000)(self._encode)

    def windows(self, passage: Passage) -> list[Window]:
        context, body = reading_order(passage)
        # A very long context keeps its end, which is nearest to the passage.
        context = context[len(context) - self._fitting(context[::-1], self._room // 2) :]
        room = self._room - sum(self._lengths(context))
        windows: list[Window] = []
        first = answered = 0
        while True:
            end = first + self._fitting(body[first : first + room], room)
            # Each of two neighbours answers for the half of the overlap that it sees best.
            overlap = 0 if end == len(body) else min(_OVERLAP_WORDS, (end - first) // 2)
            until = max(answered, end - overlap // 2)
            own_start = len(context) + answered - first if windows else 0
            own = slice(own_start, len(context) + until - first)
            windows.append(self._window(context + body[first:end], own))
            if end == len(body):
                return windows
            first, answered = end - overlap, until

    def _window(self, words: list[Word], own: slice) -> Window:
        tokens, styles, positions = [self._open], [0], []
        for word in words:
            positions.append(len(tokens))
            word_tokens, word_styles = self._encoded(word.text, word.zone)
            tokens += word_tokens
            styles += word_styles
        return Window([*tokens, self._close], [*styles, 0], words[own], positions[own])

    def _lengths(self, words: list[Word]) -> list[int]:
        return [len(self._encoded(word.text, word.zone)[0]) for word in words]

    def _fitting(self, words: list[Word], room: int) -> int:
        return bisect_right(list(accumulate(self._lengths(words))), room)

    def _encode(self, word: str, zone: Zone) -> tuple[list[int], list[int]]:
        shape = _shape(word)
        text = _ANY_CODE if shape == Shape.CODE else _LINE_BREAK if word == "\n" else word[:100]
        text = text.encode(errors="replace").decode()
        tokens = self._tokenizer.encode(f" {text}", add_special_tokens=False)
        tokens = tokens[:_MAX_WORD_TOKENS] or [self._tokenizer.unk_token_id]
        shapes = [shape, *[Shape.LATER_TOKEN] * (len(tokens) - 1)]
        return tokens, [shape * len(Zone) + zone for shape in shapes]


def _shape(word: str) -> Shape:
    if _CODE.fullmatch(word):
        return Shape.CODE
    if not word[0].isupper():
        return Shape.PLAIN
    return Shape.CAPITALS if word[1:].isupper() else Shape.CAPITALISED


def batches_by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Groups the indexes of sequences of like length, so that little is padding."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > max_tokens:
            batches.append([])
        batches[-1].append(index)
    return batches
