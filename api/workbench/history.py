"""The page of each resource, the commits, and undoing them."""

from typing import Annotated

from fastapi import Form, HTTPException, Request, Response
from pyoxigraph import NamedNode, Triple

from ...kg.history import delta_of, subjects_changed
from ...kg.nodes import family_and_id, parts_of, short
from ...kg.rules import rules_among
from ...kg.schema import schema
from ...kg.store import ASSERTED, HISTORY, INFERRED, SCHEMA
from ..facade import BenefitGraph
from ..http.errors import or_not_found
from ..http.service import AsReader, AsReviewer, CurrentUser
from ..http.tokens import Role
from .pages import Indexed, counted, link, page_router, paged, redirect, render
from .views import Cell, cells, said, said_by_key, term_link

router = page_router()

_SOURCES = {ASSERTED: "", SCHEMA: "built in", INFERRED: "inferred", HISTORY: "history"}
_PAGE_SIZE = 20


@router.get("/resource")
def show_resource(
    request: Request, graph: AsReader, iri: str, page: int = 1, users_page: int = 1
) -> Response:
    try:
        node = NamedNode(iri)
    except ValueError as error:
        raise HTTPException(404, f'"{iri}" is not an IRI.') from error
    store = graph.workspace.store
    with graph:
        facts = [
            (triple, source)
            for part, source in _SOURCES.items()
            for triple in sorted(store.about(node, part), key=str)
        ]
        users = {user for part in (ASSERTED, SCHEMA) for user in store.subjects(None, node, part)}
        referring = paged(sorted(users, key=str), users_page, _PAGE_SIZE)
        commits = paged(graph.history.log(resource=iri), page, _PAGE_SIZE)
        sentences = {
            commit.revision: said(graph, policy, [rule])[0]
            for policy, rule_id in rules_among([node])
            for commit, rule in graph.rules.history(policy, rule_id)
        }
        latest = sentences[max(sentences)].sentence if sentences else None
        return render(
            request,
            "query/resource.html",
            iri=iri,
            name=latest or cells(graph, [[node]])[0][0].label or short(node),
            home=_home(node) if facts else None,
            facts=[(cells(graph, [[t.predicate, t.object]])[0], source) for t, source in facts],
            referring=referring,
            users=cells(graph, [referring.items])[0],
            commits=commits,
            changes=[signed(graph, *delta_of(store, c.revision, node)) for c in commits.items],
            sentences=sentences,
        )


@router.get("/history")
def show_history(request: Request, graph: AsReader, page: int = 1) -> Response:
    with graph:
        listed = paged(range(graph.revision, 0, -1), page)
        commits = [graph.history.commit(revision) for revision in listed.items]
    return render(request, "query/history.html", listed=listed, commits=commits)


@router.get("/history/{revision}")
def show_commit(
    request: Request, graph: AsReader, index: Indexed, revision: int, page: int = 1
) -> Response:
    store = graph.workspace.store
    with graph, or_not_found():
        commit = graph.history.commit(revision)
        subjects = index.kept(
            ("commit", revision),
            [],
            lambda: sorted(set(subjects_changed(store, revision)), key=_rules_first),
        )
        listed = paged(subjects, page, _PAGE_SIZE)
        deltas = (delta_of(store, revision, subject) for subject in listed.items)
        changes = [row for delta in deltas for row in signed(graph, *delta)]
        still_there = [node for node in listed.items if store.about(node)]
        rules = said_by_key(graph, rules_among(still_there))
    return render(
        request, "query/commit.html", commit=commit, listed=listed, changes=changes, rules=rules
    )


@router.post("/history/undo")
def undo(
    request: Request,
    graph: AsReviewer,
    user: CurrentUser,
    revision: Annotated[list[int], Form()],
    back: Annotated[str, Form()],
) -> Response:
    with graph:
        commits = [graph.history.commit(number) for number in sorted(revision, reverse=True)]
        if not user.may(Role.EDITOR) and any(commit.author != user.name for commit in commits):
            raise HTTPException(403, "Only an editor can undo what someone else did.")
        for commit in commits:
            graph.history.undo(commit.revision)
    what = commits[0].reason if len(commits) == 1 else counted(len(commits), "change")
    return redirect(request, back, f"Undone: {what}.")


def signed(
    graph: BenefitGraph, added: set[Triple] | list[Triple], removed: set[Triple] | list[Triple]
) -> list[tuple[bool, list[Cell]]]:
    """Each triple with whether it was added, the old value of a property above the new."""
    changes = [(False, triple) for triple in removed] + [(True, triple) for triple in added]
    changes.sort(key=lambda c: (str(c[1].subject), str(c[1].predicate), c[0], str(c[1].object)))
    rows = cells(graph, (triple for _, triple in changes))
    return [(is_added, row) for (is_added, _), row in zip(changes, rows, strict=True)]


def _rules_first(node: NamedNode) -> tuple[bool, str]:
    return family_and_id(node)[0] != "rule", node.value


def _home(node: NamedNode) -> str | None:
    """The page on which people work with this resource."""
    (family, term_id), parts = family_and_id(node), parts_of(node)
    if family in schema().term_kinds:
        return term_link(family, term_id)
    if family in ("policy", "rule", "passage"):
        named = dict(zip(("policy", family), parts, strict=False))
        return link("/policies/review", **named)
    return f"/history/{term_id}" if family == "commit" else None
