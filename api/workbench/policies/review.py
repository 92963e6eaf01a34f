"""Rules beside the text that they come from, to accept or reject."""

from typing import Annotated, Any, Literal

from fastapi import Form, Request, Response

from ....kg.passage import Passage
from ....kg.rule import Rule
from ....kg.schema import schema
from ...http.errors import or_not_found
from ...http.service import AsReader, AsReviewer, Served, Service
from ...index import Index
from ...rules import Seen
from ..pages import Indexed, Words, page_router, paged, redirect, render, undoable
from ..views import said
from .fields import stated_fields
from .frame import StoredPolicy, find_passage, render_policy
from .originals import Originals
from .text import REACH, stretch

router = page_router("/policies")

_PAGE_SIZE = 25


@router.get("/review")
def review(
    request: Request,
    graph: AsReader,
    service: Served,
    index: Indexed,
    policy: StoredPolicy,
    status: Literal["proposed", "accepted", "rejected", "all"] | None = None,
    order: Literal["certainty", "document"] = "certainty",
    q: Words = "",
    page: int = 1,
    rule: str = "",
    passage: str = "",
) -> Response:
    rules = index.rules(policy)
    with or_not_found():
        chosen = graph.rules.get(policy, rule) if rule else None
    shown = status or (
        chosen.status if chosen else "proposed" if rules.counts["proposed"] else "all"
    )
    found = [rule for rule in rules.search(q) if shown in (rule.status, "all")]
    if order == "certainty":
        found.sort(key=lambda r: 2 if r.confidence is None else r.confidence)
    ids = [r.id for r in found]
    if chosen and chosen.id not in ids:
        found, ids = [chosen, *found], [chosen.id, *ids]
    listed = paged(found, ids.index(chosen.id) // _PAGE_SIZE + 1 if chosen else page, _PAGE_SIZE)
    if not chosen and not passage and found:
        chosen = listed.items[0]
    start = (listed.number - 1) * _PAGE_SIZE
    following = [*ids[start + 1 : start + _PAGE_SIZE + 1], None]
    focus = find_passage(index, policy, passage) if passage else chosen and chosen.passage
    return render_policy(
        request,
        graph,
        policy,
        "review",
        "review",
        listed=listed,
        cards=zip(said(graph, policy, listed.items), following, strict=False),
        fields=stated_fields(graph, listed.items),
        filters={"status": shown, "order": order, "q": q},
        **text_pane(service, index, policy, chosen, focus),
    )


@router.get("/text")
def show_text(
    request: Request,
    graph: AsReader,
    service: Served,
    index: Indexed,
    policy: StoredPolicy,
    rule: str,
) -> Response:
    """Only the text pane, as a reviewer moves from rule to rule."""
    chosen = graph.rules.get(policy, rule)
    pane = text_pane(service, index, policy, chosen, chosen.passage)
    return render(request, "policies/text.html", policy=policy, **pane)


@router.post("/decide")
def decide(
    request: Request,
    graph: AsReviewer,
    policy: StoredPolicy,
    decision: Annotated[Literal["accept", "reject"], Form()],
    rule: Annotated[str, Form()],
    version: Annotated[int, Form()],
    status: Annotated[str, Form()],
    back: Annotated[str, Form()],
    onward: Annotated[str, Form()],
) -> Response:
    with undoable(graph, back) as undo, graph.rules.as_seen(policy, [Seen(rule, version, status)]):
        (graph.rules.accept if decision == "accept" else graph.rules.reject)(policy, [rule])
    return redirect(request, onward, f"{decision.capitalize()}ed rule {rule}.", undo=undo)


def text_pane(
    service: Service, index: Index, policy: str, chosen: Rule | None, focus: Passage | None
) -> dict[str, Any]:
    """With nothing chosen, the start of the first document."""
    documents = index.text(policy).documents
    if not chosen and not focus and documents:
        focus = next(iter(documents.values()))[0]
    is_own = chosen and chosen.passage and focus and chosen.passage.is_same(focus)
    shown = (
        stretch(index, policy, focus, chosen if is_own else None) if focus and focus.text else []
    )
    place = next((n for n, entry in enumerate(shown) if entry.is_focus), 0)
    return {
        "chosen": chosen,
        "focus": focus,
        "stretch": shown,
        "has_earlier": place == REACH,
        "has_later": len(shown) - place > REACH,
        "original": focus and Originals(service.private, policy).link(focus),
        "rule_types": schema().rule_types,
    }
