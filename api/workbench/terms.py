"""Browsing and searching the terminology."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response

from ...kg.nodes import term_node
from ...kg.schema import schema
from ...ontology.term import Term, is_billable_code
from ..facade import BenefitGraph
from ..http.errors import or_not_found
from ..http.service import AsReader
from .pages import Indexed, Words, page_router, paged, render
from .views import said_by_key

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
