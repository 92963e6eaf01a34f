"""Editing a rule, mending a refused one, and making one that was missed."""

from dataclasses import replace
from itertools import islice
from typing import Annotated

from fastapi import Depends, Form, HTTPException, Request, Response

from ....kg.files.rule_records import rule_from_record
from ....kg.refusals import Refusal
from ....kg.schema import schema
from ...drafting import Drafted, Drafter, blank_rule
from ...facade import BenefitGraph
from ...http.errors import or_not_found
from ...http.service import AsReader, AsReviewer, Served
from ...index import Index
from ...rules import Seen
from ..pages import Indexed, Sent, Words, page_router, redirect, undoable
from ..views import said
from .fields import all_fields, read_changes
from .frame import StoredPolicy, find_passage, policy_link, render_policy
from .review import text_pane

router = page_router("/policies")

_MOST_MATCHES = 20


def _draft(
    graph: AsReviewer,
    index: Indexed,
    policy: StoredPolicy,
    rule: str = "",
    refused: str = "",
    passage: str = "",
    words: str = "",
) -> Drafted:
    """What the address says to start from."""
    if rule:
        with or_not_found():
            return Drafted(graph.rules.get(policy, rule))
    if refused:
        refusal = _find_refusal(graph, policy, refused)
        return Drafted(refusal.rule, f"The gate refused it: {'; '.join(refusal.reasons)}.")
    if passage:
        return _drafter(index).draft(find_passage(index, policy, passage), words)
    return Drafted(blank_rule())


Draft = Annotated[Drafted, Depends(_draft)]


@router.get("/edit")
def show_editor(
    request: Request,
    graph: AsReviewer,
    service: Served,
    index: Indexed,
    policy: StoredPolicy,
    draft: Draft,
    back: str = "",
) -> Response:
    rule = draft.rule
    stored = index.rules(policy).by_id.get(rule.id)
    is_as_stored = "rule" in request.query_params
    return render_policy(
        request,
        graph,
        policy,
        "review",
        "editor",
        doubt=draft.doubt,
        stored=rule if is_as_stored else stored,
        sentence=graph.rules.sentences([rule])[0],
        fields=all_fields(graph, rule),
        back=back if back.startswith("/policies/") else "",
        **text_pane(service, index, policy, rule, rule.passage),
    )


@router.post("/edit")
def save_rule(
    request: Request,
    graph: AsReviewer,
    policy: StoredPolicy,
    draft: Draft,
    form: Sent,
    rule_id: Annotated[str, Form()],
    version: Annotated[int, Form()] = 0,
    status: Annotated[str | None, Form()] = None,
    accept: Annotated[bool, Form()] = False,
    back: str = "",
) -> Response:
    changes, seen = read_changes(form), Seen(rule_id, version, status)
    with undoable(graph) as undo, graph.rules.as_seen(policy, [seen]):
        if version:
            rule = graph.rules.edit(policy, rule_id, changes)
        else:
            rule = graph.rules.create(policy, replace(draft.rule, id=rule_id), changes)
            undo.location = back or policy_link("review", policy)
        if accept:
            graph.rules.accept(policy, [rule_id])
    notice = "Saved and accepted." if accept else f"Saved as version {rule.version}, {rule.status}."
    to = back or policy_link("review", policy, rule=rule_id)
    return redirect(request, to, notice if undo.revisions else "Nothing was changed.", undo=undo)


@router.post("/sentence")
def word_the_form(graph: AsReader, form: Sent) -> dict[str, str]:
    """What the form would say if it were saved."""
    rule = rule_from_record({"id": "draft", **read_changes(form)})
    return {"sentence": graph.rules.sentences([rule])[0]}


@router.get("/rule-search")
def search_rules(
    graph: AsReader, index: Indexed, policy: StoredPolicy, q: Words
) -> list[dict[str, str]]:
    """For the picker of overridden rules."""
    found = (rule for rule in index.rules(policy).search(q) if rule.status != "rejected")
    listed = said(graph, policy, islice(found, _MOST_MATCHES))
    return [{"id": entry.rule.id, "label": entry.sentence} for entry in listed]


def _drafter(index: Index) -> Drafter:
    return index.kept("drafter", schema().term_kinds, lambda: Drafter(index.terminology()))


def _find_refusal(graph: BenefitGraph, policy: str, rule_id: str) -> Refusal:
    for refusal in graph.rules.refused(policy):
        if refusal.rule.id == rule_id:
            return refusal
    raise HTTPException(404, "This candidate has been mended or discarded.")
