"""Reads terms from a table or a SKOS or OWL file, spelled as the store spells them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...ontology.term import Term, normal_id
from ..errors import InputError, listing
from ..schema import schema
from .term_graphs import RDF_SUFFIXES, read_term_graph
from .term_tables import read_term_table

_SERVICE_CODE = re.compile(r"[A-Z0-9][0-9]{4}|[0-9]{4}[A-Z]", re.IGNORECASE)
_KIND_SPELLINGS = {"place_of_service": "place", "programme": "program", "bodypart": "body_part"}
_RANGE = re.compile(r"(?:(ICD9CM|ICD10CM):)?([A-Z0-9.]+)(?:-([A-Z0-9.]+))?")
# Codes that start with V, or with E and three digits, occur in both systems.
_ONE_SYSTEM_CODES = {
    "icd9cm": re.compile(r"\d{3}(\.?\d\d?)?|E\d{3}\.\d"),
    "icd10cm": re.compile(r"[A-DF-UW-Z]\d[A-Z0-9](\.?[A-Z0-9]{1,4})?|E\d\d(\.[A-Z0-9]{1,4})?"),
}


def read_terms(path: Path, *, kind: str | None = None) -> list[tuple[str, Term]]:
    """Each term with its place, for messages. `kind` is for terms that do not state their own.

    Whether parents exist is for the gate to say, since they may be in the store.
    """
    read = read_term_graph if path.suffix.lower() in RDF_SUFFIXES else read_term_table
    placed = read(path)
    if not placed:
        raise InputError(f"{path} holds no terms: no row below the header, concept or class.")
    kind = kind or _evident_kind([term for _, term in placed])
    found: dict[tuple[str, str], tuple[str, Term]] = {}
    problems = []
    for place, written in placed:
        try:
            term = _normalised(written, kind)
            if earlier := found.get((term.kind, term.id)):
                found[term.kind, term.id] = earlier[0], _joined(*earlier, term)
            else:
                found[term.kind, term.id] = place, term
        except InputError as error:
            problems.append(f"{place}: {error}.")
    if problems:
        raise listing(problems, "No term was stored.")
    return list(found.values())


def _evident_kind(terms: list[Term]) -> str | None:
    """A file that names no kind is a list of services if all but its groups have such codes."""
    groups = {parent for term in terms for parent in term.parents}
    codes = [term.id for term in terms if term.id not in groups]
    is_unstated = not any(term.kind for term in terms)
    return "service" if is_unstated and all(map(_SERVICE_CODE.fullmatch, codes)) else None


def _normalised(term: Term, default_kind: str | None) -> Term:
    if not term.id:
        raise InputError("the id is blank. Fill it in or remove the row")
    kind = _kind(term.kind or default_kind, term.id)
    term_id = normal_id(kind, term.id)
    label = " ".join(term.label.split()) or term_id
    ranges = [*map(_range, term.ranges), *_own_range(kind, term_id)]
    return replace(
        term,
        kind=kind,
        id=term_id,
        label=label,
        synonyms=_distinct(" ".join(synonym.split()) for synonym in term.synonyms),
        parents=_distinct(normal_id(kind, parent) for parent in term.parents),
        ranges=_distinct(ranges),
        body_part=term.body_part and normal_id("body_part", term.body_part),
    )


def _kind(written: str | None, term_id: str) -> str:
    kinds = schema().term_kinds
    if not written:
        raise InputError(f'nothing says what kind of term "{term_id[:60]}" is. Give --kind')
    name = re.sub(r"[\s-]+", "_", written.casefold())
    if (kind := _KIND_SPELLINGS.get(name, name)) not in kinds:
        raise InputError(f'"{written[:60]}" is not a kind of term. Use one of {", ".join(kinds)}')
    return kind


def _range(written: str) -> str:
    found = _RANGE.fullmatch("".join(written.upper().replace("–", "-").split()))
    if not found:
        raise InputError(f'"{written[:60]}" is not a range such as D0100-D0999 or icd10cm:E08-E13')
    system, first, last = found.groups()
    if last and (first[: len(last)] > last or (not system and len(first) != len(last))):
        raise InputError(
            f'the range "{written}" holds no code. Write both ends whole, lowest first'
        )
    return (f"{system.lower()}:" if system else "") + first + (f"-{last}" if last else "")


def _own_range(kind: str, term_id: str) -> list[str]:
    """A diagnosis whose id is a bare ICD code stands for that code."""
    code = term_id.upper()
    systems = _ONE_SYSTEM_CODES.items() if kind == "diagnosis" else ()
    return [normal_id(kind, f"{system}:{code}") for system, form in systems if form.fullmatch(code)]


def _joined(earlier_place: str, earlier: Term, term: Term) -> Term:
    """A term may take several rows, as in a list with a row for each parent."""
    labels = _distinct(one.label for one in (earlier, term) if one.label != one.id)
    body_parts = _distinct(one.body_part or "" for one in (earlier, term))
    for stated in (labels, body_parts):
        if len(stated) > 1:
            raise InputError(
                f'{term.kind} "{term.id}" is "{stated[1]}" here and "{stated[0]}" in '
                f"{earlier_place}. Keep one, or give each its own id"
            )
    return replace(
        earlier,
        label=labels[0] if labels else term.id,
        synonyms=_distinct(earlier.synonyms + term.synonyms),
        parents=_distinct(earlier.parents + term.parents),
        ranges=_distinct(earlier.ranges + term.ranges),
        body_part=earlier.body_part or term.body_part,
    )


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))
