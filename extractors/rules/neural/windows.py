"""Turns a passage into the token sequences that the encoder reads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from ....kg.errors import InputError
from ....kg.passage import CELL_SEPARATOR, Passage
from ...encoders import Encoder

_WORD = re.compile(r"[^\W_]+|\n|(\S)\1*")
# Most tokenizers drop line breaks, which are all that parts a heading from the next.
_LINE_BREAK = "¶"
_MAX_WORD_TOKENS = 6
_MAX_WINDOW_TOKENS = 320
_OVERLAP_WORDS = 40


@dataclass(frozen=True, slots=True)
class Word:
    """Offsets refer to `full_text`. Punctuation that the layout adds has an empty range."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Window:
    tokens: list[int]
    body_start: int
    # The words that this window answers for, and the position of each one's first token.
    words: list[Word]
    positions: list[int]


def reading_order(passage: Passage) -> tuple[list[Word], list[Word]]:
    """The words of the context and of the body.

    Each cell of a row is read after its column's header, so the model need not count cells.
    """
    text, body_start = passage.full_text, len(passage.context)
    cells = passage.text.split(CELL_SEPARATOR)
    if len(cells) != len(passage.columns):
        return _words(text, 0, body_start), _words(text, body_start, len(text))
    header_start = body_start - len(CELL_SEPARATOR.join(passage.columns)) - 1
    body: list[Word] = []
    for header, cell in zip(
        _ranges(passage.columns, header_start), _ranges(cells, body_start), strict=True
    ):
        body += [*_words(text, *header), Word(":", 0, 0), *_words(text, *cell), Word("|", 0, 0)]
    return _words(text, 0, header_start), body


def _ranges(cells: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
    for cell in cells:
        yield start, start + len(cell)
        start += len(cell) + len(CELL_SEPARATOR)


def _words(text: str, start: int, end: int) -> list[Word]:
    return [Word(match[1] or match[0], *match.span()) for match in _WORD.finditer(text, start, end)]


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
        # Three special tokens, and the two positions that RoBERTa reserves.
        self._room = min(_MAX_WINDOW_TOKENS, getattr(config, "max_position_embeddings", 512)) - 5
        self._tokens = lru_cache(maxsize=100_000)(self._tokenize)

    def windows(self, passage: Passage) -> list[Window]:
        context, body = reading_order(passage)
        # A very long context keeps its end, which is nearest to the passage.
        context = context[len(context) - self._fitting(context[::-1], self._room // 2) :]
        room = self._room - sum(len(self._tokens(word.text)) for word in context)
        windows: list[Window] = []
        first = answered = 0
        while True:
            end = first + self._fitting(body[first : first + room], room)
            # Each of two neighbours answers for the half of the overlap that it sees best.
            overlap = 0 if end == len(body) else min(_OVERLAP_WORDS, (end - first) // 2)
            until = max(answered, end - overlap // 2)
            own = slice(answered - first, until - first)
            windows.append(self._window(context, body[first:end], own, is_first=not windows))
            if end == len(body):
                return windows
            first, answered = end - overlap, until

    def _window(self, context: list[Word], body: list[Word], own: slice, is_first: bool) -> Window:
        tokens = [self._open]
        context_positions = self._append(tokens, context)
        if context:
            tokens.append(self._close)
        body_start = len(tokens)
        positions = self._append(tokens, body)[own]
        tokens.append(self._close)
        if is_first:
            return Window(tokens, body_start, context + body[own], context_positions + positions)
        return Window(tokens, body_start, body[own], positions)

    def _append(self, tokens: list[int], words: list[Word]) -> list[int]:
        positions = []
        for word in words:
            positions.append(len(tokens))
            tokens += self._tokens(word.text)
        return positions

    def _fitting(self, words: list[Word], room: int) -> int:
        totals = accumulate(len(self._tokens(word.text)) for word in words)
        return sum(total <= room for total in totals)

    def _tokenize(self, word: str) -> list[int]:
        text = _LINE_BREAK if word == "\n" else word[:100].encode(errors="replace").decode()
        tokens = self._tokenizer.encode(f" {text}", add_special_tokens=False)
        return tokens[:_MAX_WORD_TOKENS] or [self._tokenizer.unk_token_id]


def batches_by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Groups the indexes of sequences of like length, so that little is padding."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > max_tokens:
            batches.append([])
        batches[-1].append(index)
    return batches
