"""Codings as triples."""

from collections.abc import Callable
from dataclasses import dataclass

from pyoxigraph import NamedNode, Triple

from .coding import Assignment, Coding
from .history import states_of
from .nodes import BG, RDF, SKOS, Description, last_part, literal, mint, statements
from .store import Store, describe

CODE_SYSTEMS = ("icd9cm", "icd10cm")


@dataclass(frozen=True, slots=True)
class CodingSummary:
    note_id: str
    system: str
    model: str | None
    undecided: int
    accepted: int
    rejected: int
    # Whether a review has left no code undecided.
    is_reviewed: bool


def coding_node(system: str, note_id: str) -> NamedNode:
    return mint("coding", system, note_id)


def coding_triples(coding: Coding, node_of: Callable[[str], NamedNode]) -> list[Triple]:
    """`node_of` gives the term of a code."""
    facts = [
        (RDF.type, BG.Coding),
        (BG.id, coding.note_id),
        (BG.system, coding.system),
        (BG.origin, coding.model),
        (BG.budget, coding.budget),
        (BG.minCodes, coding.min_codes),
        (BG.maxCodes, coding.max_codes),
        (BG.digest, coding.digest),
        (BG.text, coding.text),
        (BG.reviewedAt, coding.reviewed_at),
        *((BG.code, node_of(code)) for code in coding.ancestors),
    ]
    triples = []
    for entry in coding.codes:
        node = mint("assignment", coding.system, coding.note_id, entry.code)
        sets = {
            BG.code: entry.status != "rejected",
            BG.proposedCode: entry.proposed,
            BG.acceptedCode: entry.status == "accepted",
            BG.rejectedCode: entry.status == "rejected",
        }
        facts.append((BG.assignment, node))
        facts += [(predicate, node_of(entry.code)) for predicate in sets if sets[predicate]]
        details = [
            (RDF.type, BG.Assignment),
            (BG.assignedCode, node_of(entry.code)),
            (BG.confidence, entry.score),
            (BG.offsets, " ".join(f"{start}-{end}" for start, end in entry.evidence) or None),
            (BG.origin, entry.model),
            (BG.reviewedBy, entry.reviewed_by),
            (BG.reviewedAt, entry.reviewed_at),
        ]
        triples += statements(node, details)
    return triples + statements(coding_node(coding.system, coding.note_id), facts)


def read_coding(store: Store, system: str, note_id: str) -> Coding | None:
    """With the best code first, and those that people added before all."""
    about = describe(store, coding_node(system, note_id))
    if not about.objects:
        return None
    proposed, accepted, rejected = _sets(about)
    assigned = (describe(store, node) for node in about.all(BG.assignment))
    details = {found.one(BG.assignedCode): found for found in assigned}

    def assignment(term: NamedNode) -> Assignment:
        detail = details.get(term, Description(()))
        score, offsets = detail.one(BG.confidence), detail.one(BG.offsets, "").split()
        return Assignment(
            last_part(term),
            _title(store, term),
            score=None if score is None else float(score),
            evidence=tuple((int(a), int(b)) for a, b in (span.split("-") for span in offsets)),
            model=detail.one(BG.origin),
            proposed=term in proposed,
            status="accepted"
            if term in accepted
            else "rejected"
            if term in rejected
            else "proposed",
            reviewed_by=detail.one(BG.reviewedBy),
            reviewed_at=detail.one(BG.reviewedAt),
        )

    codes = map(assignment, proposed | accepted | rejected)
    implied = set(about.all(BG.code)) - ((proposed | accepted) - rejected)
    return Coding(
        note_id,
        system,
        codes=tuple(sorted(codes, key=lambda e: (e.score is not None, -(e.score or 0), e.code))),
        ancestors=tuple(sorted(map(last_part, implied))),
        model=about.one(BG.origin),
        budget=about.one(BG.budget),
        min_codes=about.one(BG.minCodes),
        max_codes=about.one(BG.maxCodes),
        digest=about.one(BG.digest),
        text=about.one(BG.text),
        reviewed_at=about.one(BG.reviewedAt),
    )


def read_summaries(store: Store, system: str) -> list[CodingSummary]:
    summaries = []
    for node in sorted(store.subjects(BG.system, literal(system)), key=last_part):
        about = describe(store, node)
        proposed, accepted, rejected = _sets(about)
        counts = map(len, (proposed - accepted - rejected, accepted, rejected))
        model, is_reviewed = about.one(BG.origin), BG.reviewedAt in about.objects
        summaries.append(CodingSummary(last_part(node), system, model, *counts, is_reviewed))  # type: ignore[call-arg]
    return summaries


def stored_nodes(store: Store, system: str, note_id: str) -> list[NamedNode]:
    node = coding_node(system, note_id)
    return [node, *describe(store, node).all(BG.assignment)]


def nodes_ever(store: Store, note_id: str) -> set[NamedNode]:
    """The note's codings and assignments, in the present or at any revision."""
    nodes = set()
    for coding in (coding_node(system, note_id) for system in CODE_SYSTEMS):
        for _, state in states_of(store, coding):
            nodes |= {coding, *Description(state).all(BG.assignment)}
    return nodes


def _sets(about: Description) -> list[set[NamedNode]]:
    return [set(about.all(p)) for p in (BG.proposedCode, BG.acceptedCode, BG.rejectedCode)]


def _title(store: Store, term: NamedNode) -> str:
    """A placeholder has its parent's."""
    about = describe(store, term)
    label, parent = about.one(SKOS.prefLabel), about.one(SKOS.broader)
    return _title(store, parent) if parent and label == last_part(term) else label
