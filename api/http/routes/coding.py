"""Coding clinical notes, and reviewing the codes."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, File, Query, UploadFile
from pydantic import Field

from ....extractors.codes.audit import AuditLine
from ....extractors.codes.budgets.budget import Budget
from ....kg import coding as kg
from ....kg.codings import CodingSummary
from ..bodies import takes_uploads
from ..errors import or_not_found
from ..service import AsEditor, AsReader, AsReviewer, Served
from .jobs import Job, start
from .models import Coded, Coding, Page
from .parameters import Limit, Many, Offset, Segment, Stated

router = APIRouter(tags=["coding"])

System = Literal["icd9cm", "icd10cm"]
_CODING = "/codings/{system}/{note_id}"


class Scoring(Stated):
    system: System = "icd9cm"
    lexical: bool = Field(False, description="Do without the encoder.")

    def scoring(self) -> dict:
        return {"system": self.system, "lexical": self.lexical}


class Choosing(Scoring):
    """As the options of `benefitgraph code`."""

    top_k: int | None = Field(None, le=10_000)
    average_k: float | None = Field(None, le=10_000, allow_inf_nan=False)
    min_k: int | None = Field(None, le=10_000)
    max_k: int | None = Field(None, le=10_000)
    threshold: float | Literal["auto"] | None = None
    hierarchy: bool = False

    def budget(self) -> Budget:
        return Budget(**self.model_dump(include=set(asdict(Budget()))))


class OneNote(Choosing):
    text: str


class NotesForm(Choosing):
    notes: list[UploadFile] = Field(description="Text, PDF, DOCX, CSV or JSON Lines.")
    commit: bool = Field(False, description="Store the codes in the graph, as proposed.")
    keep_text: bool = Field(False, description="Store the notes' text too.")
    amended: bool = Field(False, description="Let a review stand although the text has changed.")


class Billed(Scoring):
    id: str = Field("note", description="The decisions of this note's stored review count.")
    text: str
    billed: Many[str] = Field(description="The diagnoses on the claim.")


class Decisions(Stated):
    accept: Many[str] = Field([])
    reject: Many[str] = Field([])
    add: Many[str] = Field([], description="Codes that were not proposed.")
    reset: Many[str] = Field([], description="Codes whose decision is to be undone.")
    rest: Literal["accept", "reject"] | None = Field(None, description="For all undecided codes.")


def _stored_coding(graph: AsReader, system: System, note_id: Segment) -> kg.Coding:
    with graph, or_not_found():
        return graph.coding.get(note_id, system)


StoredCoding = Annotated[kg.Coding, Depends(_stored_coding)]


@router.post("/coding/note")
def code_note(graph: AsReader, note: OneNote) -> Coding:
    """Codes one note, and keeps nothing of it."""
    notes = [{"id": "note", "text": note.text}]
    return Coding.of(graph.coding.code(notes, note.budget(), **note.scoring())[0])


@router.post("/coding/audit")
def audit_note(graph: AsReader, note: Billed) -> list[AuditLine]:
    """Says of each billed diagnosis whether the note supports it."""
    notes = [{"id": note.id, "text": note.text}]
    return graph.coding.audit(notes, {note.id.strip(): note.billed}, **note.scoring())


@router.post("/coding/files", status_code=202)
@takes_uploads
def code_files(graph: AsReviewer, service: Served, form: Annotated[NotesForm, File()]) -> Job:
    """Codes many notes. An average budget is shared among them."""
    budget, upload = form.budget(), service.upload(notes=form.notes)

    def work() -> Coded:
        codings = graph.coding.code(upload.required("notes"), budget, **form.scoring())
        commit = None
        if form.commit:
            stored = graph.coding.commit(codings, keep_text=form.keep_text, amended=form.amended)
            codings, commit = stored.codings, stored.commit
        return Coded(codings=list(map(Coding.of, codings)), commit=commit)

    return start(service, graph, "code", work, upload)


@router.get("/codes/{system}")
def search_codes(
    graph: AsReader, system: System, q: Annotated[str, Query(max_length=200)], limit: Limit = 20
) -> dict[str, str]:
    """Titles by code: for the start of a code, else for the words of a title."""
    return graph.coding.search(q, system, limit=limit)


@router.get("/codings")
def list_codings(
    graph: AsReader, system: System | None = None, offset: Offset = 0, limit: Limit = 100
) -> Page[CodingSummary]:
    stored = graph.coding.stored(system)
    return Page(total=len(stored), items=stored[offset : offset + limit])


@router.get(_CODING)
def get_coding(coding: StoredCoding) -> Coding:
    return Coding.of(coding)


@router.post(f"{_CODING}/reviews")
def review_codes(graph: AsReviewer, coding: StoredCoding, decisions: Decisions) -> Coding:
    """Decides on the named codes in one commit. Decisions on other codes stand."""
    return Coding.of(
        graph.coding.review(coding.note_id, coding.system, **vars(decisions)).codings[0]
    )


@router.delete("/notes/{note_id}", status_code=202)
def erase_note(graph: AsEditor, service: Served, note_id: Segment) -> Job:
    """Removes a note and its codings from the graph, its history and its files, for good."""
    return start(service, graph, "code", lambda: service.erase_note(graph, note_id))
