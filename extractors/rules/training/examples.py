"""Passages with labelled spans, as training reads them."""

from dataclasses import dataclass
from pathlib import Path

from ....kg.passage import Passage
from ..markup import MarkedPassage, read_corpus_file
from ..mention import Mention
from ..neural.labels import label_of
from ..neural.network import Kind

CORPUS = Path(__file__).parent.parent / "corpus"


@dataclass(frozen=True, slots=True)
class Example:
    """Two mentions cover the same words or share none."""

    passage: Passage
    mentions: tuple[Mention, ...]
    kind: Kind
    # False where some value has no span: words without a label then teach nothing.
    complete: bool = True
    # The labels of those values. No span is taught that it lacks one of them.
    unaligned: frozenset[str] = frozenset()


def example_of(marked: MarkedPassage) -> Example:
    if marked.inexpressible:
        return Example(marked.passage, (), Kind.INEXPRESSIBLE, complete=False)
    mentions = dict.fromkeys(
        Mention(label_of(mark.condition, mark.value), mark.start, mark.end) for mark in marked.marks
    )
    return Example(marked.passage, tuple(mentions), Kind.RULE if mentions else Kind.NO_RULE)


def read_corpus(*, validation: bool) -> list[MarkedPassage]:
    """The corpus's training files, or those that are held aside."""
    paths = (
        p for p in sorted(CORPUS.glob("*.txt")) if p.stem.endswith("-validation") == validation
    )
    return [marked for path in paths for marked in read_corpus_file(path)]
