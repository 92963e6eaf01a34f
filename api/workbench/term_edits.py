"""Editing and importing terms, each with a preview of its effect."""

from typing import Annotated, Literal

from fastapi import Form, Request, Response, UploadFile
from pydantic import BaseModel

from ...kg.errors import InputError
from ...ontology.term import Term
from ..effects import Effect
from ..facade import BenefitGraph
from ..http.bodies import takes_uploads
from ..http.service import AsEditor, Served
from .history import signed
from .jobs import Done, start_job
from .pages import Undo, link, page_router, redirect, render, undoable
from .terms import Kind
from .views import said_by_key, term_link

router = page_router("/terms")

_MOST_CHANGES = 100
_MOST_RULES = 20


class Edit(BaseModel):
    action: Literal["add", "rename", "synonyms", "move", "merge", "deprecate", "remove"]
    id: str
    label: str = ""
    # One on each line, now and as the page showed them, so that another's additions stay.
    synonyms: str = ""
    seen: str = ""
    others: list[str] = []
    # An unlinked phrase that a new term is to stand for.
    phrase: str = ""
    apply: bool = False


@router.post("/edit")
def edit_term(
    request: Request, graph: AsEditor, kind: Kind, edit: Annotated[Edit, Form()]
) -> Response:
    """Shows the effect, and has it only with `apply`."""
    is_new = edit.action == "add"
    with undoable(graph, link("/terms", kind=kind, id=None if is_new else edit.id)) as undo:
        effect = _carry_out(graph, kind, edit)
        if is_new and edit.apply and graph.terms.phrase(kind, edit.phrase):
            effect = graph.terms.link(edit.phrase, [edit.id.strip()], kind=kind)
    if not edit.apply:
        return _preview(request, graph, effect)
    shown = {"remove": "", "merge": "".join(edit.others)}.get(edit.action, edit.id.strip())
    notice = f"Saved: {effect.commit.reason}." if effect.commit else "Nothing was changed."
    return redirect(request, term_link(kind, shown), notice, undo=undo)


@router.post("/import")
@takes_uploads
def import_terms(
    request: Request,
    graph: AsEditor,
    service: Served,
    kind: Kind,
    file: UploadFile,
    apply: Annotated[bool, Form()] = False,
) -> Response:
    upload = service.upload(file=[file])
    if not apply:
        with upload.used_once():
            result = graph.terms.import_file(upload.required("file")[0], kind=kind, dry_run=True)
        return _preview(request, graph, result.effect, str(result))

    def work() -> Done:
        result = graph.terms.import_file(upload.required("file")[0], kind=kind)
        revisions = [result.effect.commit.revision] if result.effect.commit else []
        return Done(link("/terms", kind=kind), f"Terms: {result}.", Undo(None, revisions))

    return start_job(request, "import", work, upload, flow="terms")


def _carry_out(graph: BenefitGraph, kind: str, edit: Edit) -> Effect:
    terms, dry_run = graph.terms, not edit.apply
    synonyms, seen = _lines(edit.synonyms), _lines(edit.seen)
    match edit.action:
        case "add" | "rename":
            if edit.action == "rename":
                terms.find(edit.id, kind=kind)
            elif known := terms.get(kind, edit.id.strip()):
                raise InputError(f'"{known.id}" is there already, as "{known.label}".')
            term = Term(kind, edit.id, edit.label.strip(), tuple(synonyms), tuple(edit.others))
            return terms.add([term], dry_run=dry_run).effect
        case "synonyms":
            add, remove = synonyms - seen, seen - synonyms
            return terms.set_synonyms(edit.id, add=add, remove=remove, kind=kind, dry_run=dry_run)
        case "move":
            return terms.move(edit.id, edit.others, kind=kind, dry_run=dry_run)
        case "remove":
            return terms.remove(edit.id, kind=kind, dry_run=dry_run)
    if len(edit.others) != 1:
        raise InputError("Search for the other term, and choose it.")
    replace = terms.merge if edit.action == "merge" else terms.deprecate
    return replace(edit.id, edit.others[0], kind=kind, dry_run=dry_run)


def _preview(request: Request, graph: BenefitGraph, effect: Effect, imported: str = "") -> Response:
    return render(
        request,
        "terms/effect.html",
        effect=effect,
        imported=imported,
        changes=signed(graph, effect.added[:_MOST_CHANGES], effect.removed[:_MOST_CHANGES]),
        rules=said_by_key(graph, effect.touched_rules[:_MOST_RULES]),
    )


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}
