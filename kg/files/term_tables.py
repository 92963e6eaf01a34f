"""Terms as tables hold them: our own layout, a list of codes, or CMS's HCPCS workbook."""

from dataclasses import replace
from pathlib import Path

from ...ontology.term import Term
from ..errors import InputError
from .tables import Row, read_table

_CODE_HEADERS = [
    "code",
    "procedure code",
    "proc code",
    "service code",
    "HCPC",
    "HCPCS",
    "CDT",
    "CPT",
]
_COLUMNS = {
    "id": ["term id", *_CODE_HEADERS, "HCPC*code", "CDT*code", "CPT*code", "ADA code"],
    "label": ["long description", "nomenclature", "description", "name", "title", "*descript*"],
    "kind": [],
    "synonyms": ["synonym"],
    "parents": ["parent"],
    "ranges": ["range"],
    "body_part": [],
    "record": ["RECID", "record identification code"],
}
# CMS's record types. A long description goes on in a row of the next type.
_HCPCS_KINDS = {"3": "service", "7": "modifier"}
_HCPCS_CONTINUATIONS = ("4", "8")


def read_term_table(path: Path) -> list[tuple[str, Term]]:
    """The terms as written, with a blank kind where the table states none."""
    placed: list[tuple[str, Term]] = []
    for row in read_table(path, _COLUMNS, required=["id", "label"]):
        term = _term(row)
        if term == Term(term.kind, "", ""):
            continue  # the kind was filled down past the terms
        if row.cells.get("record") not in _HCPCS_CONTINUATIONS:
            placed.append((row.place, term))
        elif placed and placed[-1][1].id == term.id:
            place, begun = placed[-1]
            placed[-1] = place, replace(begun, label=f"{begun.label} {term.label}")
        else:
            raise InputError(
                f"{row.place} continues the description of {term.id}, which is not the row above. "
                "Sort the rows by code and sequence number, as CMS publishes them."
            )
    return placed


def _term(row: Row) -> Term:
    cells = row.cells

    def listed(column: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, cells.get(column, "").split("|"))))

    return Term(
        kind=cells.get("kind") or _HCPCS_KINDS.get(cells.get("record", ""), ""),
        id=cells["id"],
        label=cells["label"],
        synonyms=listed("synonyms"),
        parents=listed("parents"),
        ranges=listed("ranges"),
        body_part=cells.get("body_part") or None,
    )
