"""A change that is put before the gate."""

from collections import defaultdict
from collections.abc import Iterable
from typing import cast

from pyoxigraph import NamedNode, Triple

Descriptions = dict[NamedNode, set[Triple]]


def by_subject(triples: Iterable[Triple]) -> Descriptions:
    grouped: Descriptions = defaultdict(set)
    for triple in triples:
        grouped[cast(NamedNode, triple.subject)].add(triple)
    return dict(grouped)


class Change:
    """For each resource that it touches, all that will be said of it. Nothing means deletion."""

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self.asserted: Descriptions = by_subject(triples)
        # Candidates to keep apart, or to take off that list.
        self.refused: Descriptions = {}

    def put(self, triples: Iterable[Triple]) -> None:
        self.asserted.update(by_subject(triples))

    def delete(self, subjects: Iterable[NamedNode]) -> None:
        self.asserted.update((subject, set()) for subject in subjects)
