"""Browsing, searching and editing the terminology."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, Form, HTTPException, Request, Response, UploadFile
from pydantic import BaseModel

from ...kg.errors import InputError
from ...kg.nodes import term_node
from ...kg.schema import schema
from ...ontology.term import Term, is_billable_code
from ..effects import Effect
from ..facade import BenefitGraph
from ..http.bodies import takes_uploads
from ..http.errors import or_not_found
from ..http.service import AsEditor, AsReader, Served
from .history import signed
from .jobs import Done, start_job
from .pages import Indexed, Undo, Words, link, page_router, paged, redirect, render, undoable
from .views import said_by_key, term_link

router = page_router("/terms")

_MOST_SIBLINGS = 120
_MOST_FOUND = 100
_MOST_SUGGESTED = 20
_PAGE_SIZE = 20


def _kind(kind: str = "service") -> str:
    if kind not in schema().term_kinds:
        raise HTTPException(404, f'"{kind}" is not a kind of term.')
    return kind


Kind = Annotated[str, Depends(_kind)]


@dataclass(frozen=True, slots=True)
class Level:
    """Terms with one parent, each with its number of children. One of them may be open."""

    terms: list[tuple[Term, int]]
    left_out: int
    open_id: str | None
    below: "Level | None"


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


@router.get("")
def show_terms(
    request: Request,
    graph: AsReader,
    index: Indexed,
    kind: Kind,
    id: str = "",
    q: Words = "",
    page: int = 1,
    rules_page: int = 1,
    new: str | None = None,
) -> Response:
    with graph, or_not_found():
        term = graph.terms.find(id, kind=kind) if id else None
        path, roots = _path_to(graph, term), index.roots(kind)
        below = paged(_groups_first(graph.terms.children(kind, term.id) if term else roots), page)
        direct, indirect = graph.terms.rules_using(term) if term else ([], [])
        using = paged(list(dict.fromkeys([*direct, *indirect])), rules_page, _PAGE_SIZE)
        return render(
            request,
            "terms/terms.html",
            kinds=schema().term_kinds,
            kind=kind,
            q=q,
            found=index.search(q, None, _MOST_FOUND),
            tree=_level(graph, kind, roots, [above.id for above in path]),
            term=term,
            iri=term and term_node(kind, term.id).value,
            path=path,
            parents=_terms(graph, kind, term.parents if term else ()),
            below=below,
            children=_terms(graph, kind, below.items),
            using=using,
            rules=said_by_key(graph, using.items),
            direct=set(direct),
            new=new,
        )


@router.get("/search")
def suggest_terms(_: AsReader, index: Indexed, kind: Kind, q: Words) -> list[dict[str, str]]:
    found = index.search(q, kind, _MOST_SUGGESTED)
    return [{"id": t.id, "label": t.label + " (deprecated)" * bool(t.successor)} for t in found]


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
        changes=signed(graph, effect.added[:_MOST_FOUND], effect.removed[:_MOST_FOUND]),
        rules=said_by_key(graph, effect.touched_rules[:_PAGE_SIZE]),
    )


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}


def _groups_first(ids: list[str]) -> list[str]:
    return sorted(ids, key=is_billable_code)


def _terms(graph: BenefitGraph, kind: str, ids: Sequence[str]) -> list[Term]:
    return [term for term_id in ids if (term := graph.terms.get(kind, term_id))]


def _path_to(graph: BenefitGraph, term: Term | None) -> list[Term]:
    """From the top down, by first parents."""
    if term is None:
        return []
    parent = graph.terms.get(term.kind, term.parents[0]) if term.parents else None
    return [*_path_to(graph, parent), term]


def _level(graph: BenefitGraph, kind: str, ids: list[str], path: list[str]) -> Level:
    ids = _groups_first(ids)
    open_id = path[0] if path and path[0] in ids else None
    start = max(0, ids.index(open_id) - _MOST_SIBLINGS + 1) if open_id else 0
    shown = _terms(graph, kind, ids[start : start + _MOST_SIBLINGS])
    children = {term.id: graph.terms.children(kind, term.id) for term in shown}
    below = _level(graph, kind, children[open_id], path[1:]) if open_id else None
    counted = [(term, len(children[term.id])) for term in shown]
    return Level(counted, len(ids) - len(shown), open_id, below)
