"""Turns blocks into the document's text and its passages."""

from collections import Counter
from dataclasses import dataclass
from hashlib import blake2b

from ....kg.passage import Passage
from ..blocks import Block
from ..limits import MAX_CHARACTERS_WITH_CONTEXT, check_limit
from .notes import attach_notes
from .outline import Outline, Piece

SEPARATOR = "\n\n"


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    passages: list[Passage]


def assemble(name: str, blocks: list[Block]) -> Document:
    pieces: list[Piece] = []
    size = 0
    for piece in Outline().read(blocks):
        size += sum(map(len, (piece.text, *piece.headings, *piece.lead_ins, *piece.columns)))
        check_limit(size, MAX_CHARACTERS_WITH_CONTEXT, "characters, with repeated context")
        pieces.append(piece)
    attach_notes(pieces)
    size += sum(len(note) for piece in pieces for note in piece.notes)
    check_limit(size, MAX_CHARACTERS_WITH_CONTEXT, "characters, with repeated context")
    passages = []
    seen: Counter[str] = Counter()
    start = 0
    for piece in pieces:
        if piece.is_passage:
            digest = _digest(name, piece)
            seen[digest] += 1
            passages.append(
                Passage(
                    id=digest if seen[digest] == 1 else f"{digest}-{seen[digest]}",
                    text=piece.text,
                    document=name,
                    page=piece.page,
                    start=start,
                    end=start + len(piece.text),
                    headings=piece.headings,
                    lead_ins=piece.lead_ins,
                    columns=piece.columns,
                    notes=piece.notes,
                )
            )
        start += len(piece.text) + len(SEPARATOR)
    return Document(SEPARATOR.join(piece.text for piece in pieces), passages)


def _digest(name: str, piece: Piece) -> str:
    """Leaves out the position, so that an edit elsewhere in the document changes no id."""
    parts = ((name,), piece.headings, piece.lead_ins, piece.columns, (piece.text,))
    content = "\0".join("\n".join(part) for part in parts)
    return blake2b(content.encode(errors="replace"), digest_size=6).hexdigest()
