"""Passages with labelled spans, as training reads them."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ....kg.passage import Passage
from ..markup import MarkedPassage, read_corpus_file
from ..mention import Mention
from ..neural.labels import label_of

CORPUS = Path(__file__).parent.parent / "corpus"


@dataclass(frozen=True, slots=True)
class Example:
    """Two mentions cover the same words or share none."""

    passage: Passage
    # The mentions of each rule.
    rules: tuple[frozenset[Mention], ...]
    # False where some value has no span: words without a label then teach nothing.
    complete: bool = True
    # The labels of those values. No span is taught that it lacks one of them.
    unaligned: frozenset[str] = frozenset()
    # The choices that the model saw in words for which the rules have another.
    overruled: frozenset[str] = frozenset()
    # Extraction gives just these rules already.
    is_confirmed: bool = False

    @property
    def mentions(self) -> list[Mention]:
        return sorted(frozenset().union(*self.rules), key=lambda m: (m.start, m.label))

    @property
    def labels(self) -> set[str]:
        return {mention.label for rule in self.rules for mention in rule}


def example_of(marked: MarkedPassage) -> Example:
    rules: dict[str, set[Mention]] = defaultdict(set)
    for mark in marked.marks:
        rules[mark.rule].add(Mention(label_of(mark.condition, mark.value), mark.start, mark.end))
    return Example(marked.passage, tuple(map(frozenset, rules.values())))


def read_corpus(*, validation: bool) -> list[MarkedPassage]:
    """The corpus's training files, or those that are held aside."""
    paths = (
        p for p in sorted(CORPUS.glob("*.txt")) if p.stem.endswith("-validation") == validation
    )
    return [marked for path in paths for marked in read_corpus_file(path)]
