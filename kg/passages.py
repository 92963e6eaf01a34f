"""Documents and passages as triples."""

from collections.abc import Iterable

from pyoxigraph import NamedNode, Triple

from .nodes import BG, RDF, Description, last_part, mint, statements
from .passage import Passage
from .policies import policy_node
from .store import Store, describe, describe_each, select


def document_node(policy: str, document: str) -> NamedNode:
    return mint("document", policy, document)


def passage_node(policy: str, passage: Passage) -> NamedNode:
    """Reworded text is another passage, so the evidence of a reviewed rule never changes."""
    return mint("passage", policy, passage.fingerprint)


def document_triples(policy: str, documents: Iterable[str]) -> list[Triple]:
    return [
        triple
        for name in set(documents)
        for triple in statements(
            document_node(policy, name),
            [(RDF.type, BG.Document), (BG.id, name or None), (BG.policy, policy_node(policy))],
        )
    ]


def passage_triples(policy: str, passage: Passage, missed: str | None = None) -> list[Triple]:
    facts = [
        (RDF.type, BG.Passage),
        (BG.id, passage.id),
        (BG.document, document_node(policy, passage.document)),
        (BG.text, passage.text),
        (BG.page, passage.page),
        (BG.start, passage.start if passage.end else None),
        (BG.end, passage.end or None),
        (BG.headings, _lines(passage.headings)),
        (BG.leadIns, _lines(passage.lead_ins)),
        (BG.columns, _lines(passage.columns)),
        (BG.notes, _lines(passage.notes)),
        (BG.possiblyMissed, missed),
    ]
    return statements(passage_node(policy, passage), facts)


def as_passage(about: Description) -> Passage:
    def lines(predicate: NamedNode) -> tuple[str, ...]:
        return tuple(line for text in about.all(predicate) for line in text.split("\n"))

    return Passage(
        id=about.one(BG.id),
        text=about.one(BG.text),
        document=last_part(about.one(BG.document)),
        page=about.one(BG.page),
        start=about.one(BG.start, 0),
        end=about.one(BG.end, 0),
        headings=lines(BG.headings),
        lead_ins=lines(BG.leadIns),
        columns=lines(BG.columns),
        notes=lines(BG.notes),
    )


def read_passages(store: Store, policy: str) -> list[Passage]:
    documents = store.subjects(BG.policy, policy_node(policy))
    nodes = [node for document in documents for node in store.subjects(BG.document, document)]
    passages = map(as_passage, describe_each(store, nodes))
    # The rows of an imported table have no offsets.
    return sorted(passages, key=lambda passage: (reading_order(passage), passage.id))


def read_possibly_missed(store: Store, policy: str) -> list[tuple[Passage, str]]:
    rows = select(
        store,
        f"""SELECT ?passage ?why {{
            ?passage bg:possiblyMissed ?why ; bg:document/bg:policy {policy_node(policy)} }}""",
    )
    missed = [(as_passage(describe(store, node)), why.value) for node, why in rows]
    return sorted(missed, key=lambda entry: reading_order(entry[0]))


def reading_order(passage: Passage | None) -> tuple[str, int]:
    return (passage.document, passage.start) if passage else ("", 0)


def _lines(lines: tuple[str, ...]) -> str | None:
    return "\n".join(lines) if lines else None
