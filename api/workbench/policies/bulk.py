"""Accepting every proposed rule from a confidence up."""

import hashlib
from typing import Annotated

from fastapi import Form, HTTPException, Query, Request, Response

from ....kg.rule import Rule
from ...http.service import AsReviewer
from ...index import Index
from ..jobs import Done, start_job
from ..pages import Indexed, counted, page_router, paged, undoable
from ..views import said
from .frame import StoredPolicy, policy_link, render_policy

router = page_router("/policies")

_BANDS = (90, 80, 70, 60, 50)
_MOST_ACCEPTED_WITHOUT_A_JOB = 100

Percent = Annotated[int, Query(ge=0, le=100)]


@router.get("/bulk")
def preview_bulk(
    request: Request,
    graph: AsReviewer,
    index: Indexed,
    policy: StoredPolicy,
    least: Percent = 90,
    unscored: bool = False,
    page: int = 1,
) -> Response:
    rules = _above(index, policy, least, unscored)
    listed = paged(rules, page)
    return render_policy(
        request,
        graph,
        policy,
        "review",
        "bulk",
        listed=listed,
        rules=said(graph, policy, listed.items),
        least=least,
        unscored=unscored,
        digest=_digest(rules),
        bands={band: len(_above(index, policy, band, False)) for band in _BANDS},
    )


@router.post("/bulk")
def accept_in_bulk(
    request: Request,
    graph: AsReviewer,
    index: Indexed,
    policy: StoredPolicy,
    digest: Annotated[str, Form()],
    least: Percent,
    unscored: bool = False,
) -> Response:
    def work() -> Done:
        with undoable(graph) as undo:
            rules = _above(index, policy, least, unscored)
            if _digest(rules) != digest:
                raise HTTPException(
                    409, "These rules changed after they were listed. None was accepted."
                )
            count = graph.rules.accept(policy, [rule.id for rule in rules])
        return Done(policy_link("review", policy), f"Accepted {counted(count, 'rule')}.", undo)

    if len(_above(index, policy, least, unscored)) > _MOST_ACCEPTED_WITHOUT_A_JOB:
        return start_job(request, "review", work, flow="policies")
    return work().answer(request)


def _above(index: Index, policy: str, least: int, unscored: bool) -> list[Rule]:
    """The least certain first, since those are the ones to look over."""
    rules = [
        rule
        for rule in index.rules(policy).live
        if rule.status == "proposed"
        and (unscored if rule.confidence is None else rule.confidence >= least / 100)
    ]
    return sorted(rules, key=lambda rule: rule.confidence or 0)


def _digest(rules: list[Rule]) -> str:
    return hashlib.sha256(repr([(rule.id, rule.version) for rule in rules]).encode()).hexdigest()
