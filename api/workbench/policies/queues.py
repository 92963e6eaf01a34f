"""What extraction leaves for a person: phrases, passages, refusals, conflicts and editions."""

from datetime import date
from typing import Annotated

from fastapi import Form, Request, Response

from ....kg.errors import InputError
from ....kg.schema import schema
from ...editions import changes_by_edition
from ...http.service import AsEditor, AsReader, AsReviewer, Served
from ..pages import Indexed, counted, page_router, paged, redirect, undoable
from ..views import said, said_by_key
from .frame import StoredPolicy, find_passage, missed_passages, render_policy
from .originals import Originals

router = page_router("/policies")

_PAGE_SIZE = 20
_MOST_EXAMPLES = 2
_MOST_SUGGESTIONS = 3

Text = Annotated[str, Form()]


@router.get("/unlinked")
def show_unlinked(
    request: Request, graph: AsReader, index: Indexed, policy: StoredPolicy, page: int = 1
) -> Response:
    entries = []
    with graph:
        listed = paged(index.rules(policy).phrases, page, _PAGE_SIZE)
        for entry in filter(None, (graph.terms.phrase(*key) for key in listed.items)):
            suggested = entry.suggestions[:_MOST_SUGGESTIONS]
            terms = [(graph.terms.get(entry.kind, i), similarity) for i, similarity in suggested]
            own = [key for key in entry.rules if key[0] == policy]
            entries.append((entry, terms, said_by_key(graph, own[:_MOST_EXAMPLES])))
    context = {"listed": listed, "entries": entries, "kinds": schema().term_kinds}
    return render_policy(request, graph, policy, "unlinked", "unlinked", **context)


@router.post("/link")
def link_phrase(
    request: Request,
    graph: AsEditor,
    kind: Text,
    phrase: Text,
    back: Text,
    term: Annotated[tuple[str, ...], Form()] = (),
) -> Response:
    if not term:
        raise InputError("Search for a term, and choose it.")
    with undoable(graph) as undo:
        entry = graph.terms.phrase(kind, phrase)
        graph.terms.link(phrase, term, kind=kind)
    rules = counted(len(entry.rules) if entry else 0, "rule")
    return redirect(request, back, f'Linked "{phrase}" to {", ".join(term)} in {rules}.', undo=undo)


@router.get("/missed")
def show_missed(
    request: Request,
    graph: AsReader,
    service: Served,
    index: Indexed,
    policy: StoredPolicy,
    page: int = 1,
) -> Response:
    listed = paged(missed_passages(graph, index, policy), page, _PAGE_SIZE)
    rules = index.rules(policy).on(passage for passage, _ in listed.items)
    return render_policy(
        request,
        graph,
        policy,
        "missed",
        "missed",
        listed=listed,
        entries=zip(listed.items, (said(graph, policy, found) for found in rules), strict=True),
        originals=Originals(service.private, policy),
    )


@router.post("/mark-read")
def mark_read(
    request: Request,
    graph: AsReviewer,
    index: Indexed,
    policy: StoredPolicy,
    passage: Text,
    back: Text,
) -> Response:
    with undoable(graph) as undo:
        graph.rules.mark_read(policy, find_passage(index, policy, passage))
    return redirect(request, back, "Took the passage off the list.", undo=undo)


@router.get("/refused")
def show_refused(
    request: Request, graph: AsReader, policy: StoredPolicy, page: int = 1
) -> Response:
    listed = paged(graph.rules.refused(policy), page, _PAGE_SIZE)
    rules = said(graph, policy, (refusal.rule for refusal in listed.items))
    entries = zip(listed.items, rules, strict=True)
    return render_policy(
        request, graph, policy, "refused", "refused", listed=listed, entries=entries
    )


@router.post("/discard")
def discard(
    request: Request, graph: AsReviewer, policy: StoredPolicy, rule: Text, back: Text
) -> Response:
    graph.rules.discard_refused(policy, rule)
    return redirect(request, back, "Discarded the candidate.")


@router.get("/conflicts")
def show_conflicts(
    request: Request, graph: AsReader, index: Indexed, policy: StoredPolicy, page: int = 1
) -> Response:
    listed = paged(index.problems(policy) or [], page, _PAGE_SIZE)
    current = index.rules(policy).by_id
    entries = [
        (problem, said(graph, policy, (current.get(rule.id, rule) for rule in problem.rules)))
        for problem in listed.items
    ]
    return render_policy(
        request, graph, policy, "conflicts", "conflicts", listed=listed, entries=entries
    )


@router.get("/editions")
def show_editions(
    request: Request,
    graph: AsReader,
    index: Indexed,
    policy: StoredPolicy,
    day: date | None = None,
    page: int = 1,
) -> Response:
    editions = changes_by_edition(index.rules(policy).by_id.values())
    day = day if day in editions else next(iter(editions), None)
    changes = []
    if day and (diff := editions[day]):
        changes += [("changed", [old], [new]) for old, new in diff.changed]
        changes += [("added", [], [new]) for new in diff.added]
        changes += [("gone", [old], []) for old in diff.gone]
    listed = paged(changes, page, _PAGE_SIZE)
    entries = [
        (what, [said(graph, policy, side) for side in sides]) for what, *sides in listed.items
    ]
    context = {"listed": listed, "entries": entries, "days": list(editions), "day": day}
    return render_policy(request, graph, policy, "editions", "editions", **context)
