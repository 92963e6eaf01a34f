"""Coding a note, reviewing and committing its codes, and auditing billed ones."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import File, Form, Request, Response, UploadFile

from ....extractors.codes.code_system import SYSTEMS
from ....extractors.codes.note import Note
from ....kg.classifications import is_installed
from ....kg.coding import Assignment, Coding, text_digest
from ....kg.errors import InputError
from ...facade import BenefitGraph
from ...http.bodies import takes_uploads
from ...http.drafts import MOST_DRAFTS, Draft
from ...http.errors import or_not_found
from ...http.service import AsEditor, AsReviewer, Served
from ..jobs import Done, start_job
from ..pages import Sent, Words, counted, link, page_router, paged, render, templates
from .tree import branches, with_evidence

router = page_router("/coding")
templates.globals.update(systems=SYSTEMS)

System = Literal["icd9cm", "icd10cm"]


@router.get("")
def coding(request: Request, graph: AsReviewer, service: Served, page: int = 1) -> Response:
    stored = paged(graph.coding.stored(), page)
    return render(request, "coding/notes.html", stored=stored, drafts=service.drafts.all())


@router.post("")
@takes_uploads
def score(
    request: Request,
    graph: AsReviewer,
    service: Served,
    system: Annotated[System, Form()],
    files: Annotated[list[UploadFile], File(default_factory=list)],
    text: Annotated[str, Form()] = "",
    note_id: Annotated[str, Form()] = "",
) -> Response:
    with service.upload(notes=files).used_once() as upload:
        if bool(text.strip()) == bool(upload.paths("notes")):
            raise InputError("Paste a note or choose a file, but not both.")
        # A form sends line ends as CR LF, whatever was pasted.
        text = text.replace("\r\n", "\n")
        pasted = {"id": note_id.strip() or f"note-{text_digest(text)[:8]}", "text": text}
        notes = graph.coding.read(upload.paths("notes") or pasted)
    if not 0 < len(notes) <= MOST_DRAFTS:
        raise InputError(f"Give 1 to {MOST_DRAFTS} notes here, and more to `benefitgraph code`.")

    def work() -> Done:
        made = [service.drafts.add(graph.coding.score(note, system=system)) for note in notes]
        only = link("/coding/note", draft=made[0].id)
        return Done(only) if len(made) == 1 else Done("/coding", f"{len(made)} notes are coded.")

    return start_job(request, "code", work, flow="coding")


@router.get("/note")
def note(
    request: Request,
    graph: AsReviewer,
    service: Served,
    draft: str = "",
    id: str = "",
    system: System = "icd9cm",
    budget: int | None = None,
) -> Response:
    """A draft with the decisions that are stored for its note, or a stored coding alone."""
    waiting = service.drafts.get(draft) if draft else None
    name, note_id = waiting.key if waiting else (system, id)
    if waiting:
        stored, text = _stored(graph, waiting), waiting.scored.notes[0].text
    else:
        with or_not_found():
            stored = graph.coding.get(note_id, name)
        text = stored.text
    entries = _entries(waiting.ranked if waiting else (), stored)
    ranked = len(waiting.ranked) if waiting else 0
    return render(
        request,
        "coding/note.html",
        draft=waiting,
        stored=stored,
        note_id=note_id,
        system=name,
        budget=waiting.default_size if waiting and budget is None else budget,
        branches=branches(entries, ranked, graph.coding.system(name)),
        pieces=with_evidence(text, entries) if text else None,
    )


@router.post("/note")
def commit(request: Request, graph: AsReviewer, service: Served, form: Sent) -> Response:
    draft = service.drafts.get(str(form["draft"])) if "draft" in form else None
    system, note_id = draft.key if draft else (str(form.get("system")), str(form.get("id")))
    # Only what this coder changed, so that another's decisions on other codes stand.
    decisions = {
        name.removeprefix("status:"): str(status)
        for name, status in form.items()
        if name.startswith("status:") and status != form.get(name.replace("status:", "was:", 1))
    }
    added = [str(code) for code in form.getlist("add")]
    size = str(form.get("budget", ""))

    def work() -> Done:
        with graph:
            if draft:
                chosen = draft.coding(int(size) if size.isdecimal() else draft.default_size)
                graph.coding.commit([chosen], keep_text="keep_text" in form)
            ranked = draft.ranked if draft else ()
            _review(graph, graph.coding.get(note_id, system), ranked, decisions, added)
            codes = graph.coding.get(note_id, system).with_status("proposed", "accepted")
        place = {"draft": draft.id, "budget": size} if draft else {"id": note_id, "system": system}
        return Done(link("/coding/note", **place), f"Committed {counted(len(codes), 'code')}.")

    # The first ICD-10 coding installs the classification, which takes a while.
    with graph:
        is_ready = system != "icd10cm" or is_installed(graph.workspace.store, system)
    return work().answer(request) if is_ready else start_job(request, "code", work, flow="coding")


@router.post("/audit")
def audit(
    request: Request,
    graph: AsReviewer,
    service: Served,
    billed: Annotated[str, Form()],
    draft: Annotated[str, Form()] = "",
    id: Annotated[str, Form()] = "",
    system: Annotated[str, Form()] = "icd9cm",
) -> Response:
    if draft:
        waiting = service.drafts.get(draft)
        system, given = waiting.key[0], waiting.scored.notes[0]
    elif text := graph.coding.get(id, system).text:
        given = Note(id, text)
    else:
        raise InputError("The graph does not keep this note's text. Code the note again.")
    codes = re.findall(r"[^\s,;|]+", billed)
    lines = graph.coding.audit(given, {given.id: codes}, system=system)
    return render(request, "coding/audit.html", lines=lines)


@router.post("/erase")
def erase(
    request: Request, graph: AsEditor, service: Served, id: Annotated[str, Form()]
) -> Response:
    def work() -> Done:
        service.erase_note(graph, id)
        return Done("/coding", "The note is erased, from the history too.")

    return start_job(request, "code", work, flow="coding")


def _stored(graph: BenefitGraph, draft: Draft) -> Coding | None:
    """As the graph has it, and so without a text unless a coder asked to keep it."""
    system, note_id = draft.key
    with suppress(InputError):
        stored = graph.coding.get(note_id, system)
        return stored if stored.digest in (None, text_digest(draft.scored.notes[0].text)) else None


def _entries(ranked: Sequence[Assignment], stored: Coding | None) -> list[Assignment]:
    """The model's codes with their stored status, then the other stored ones."""
    kept = {entry.code: entry for entry in (stored.codes if stored else ())}
    own = [replace(e, status=kept.pop(e.code, e).status) for e in ranked]
    return own + list(kept.values())


def _review(
    graph: BenefitGraph,
    coding: Coding,
    ranked: Sequence[Assignment],
    decisions: dict[str, str],
    added: list[str],
) -> None:
    """A code past the budget that the coder accepted is added, with its evidence."""
    held = {entry.code for entry in coding.codes}
    statuses = decisions | dict.fromkeys(added, "accepted")
    evidence = {entry.code: entry.evidence for entry in ranked}

    def having(status: str) -> set[str]:
        return {code for code in statuses if statuses[code] == status}

    if statuses:
        graph.coding.review(
            coding.note_id,
            coding.system,
            accept=having("accepted") & held,
            reject=having("rejected") & held,
            reset=having("proposed") & held,
            add={code: evidence.get(code, ()) for code in having("accepted") - held},
        )


@router.get("/search")
def search(graph: AsReviewer, system: System, q: Words = "") -> list[dict[str, str]]:
    found = graph.coding.search(q, system)
    return [{"id": code, "label": title} for code, title in found.items()]
