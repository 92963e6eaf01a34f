"""What the pages of one policy have in common."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response

from ....kg.passage import Passage
from ...facade import BenefitGraph
from ...http.errors import or_not_found
from ...http.service import AsReader
from ...index import Index
from ..pages import link, render

# Above this, conflicts are looked for only when their queue is opened.
_MOST_RULES_LINTED_UNASKED = 300


def _stored_policy(graph: AsReader, policy: str) -> str:
    with graph, or_not_found():
        return graph.policy(policy).name


StoredPolicy = Annotated[str, Depends(_stored_policy)]


def policy_link(page: str, policy: str, **parameters: Any) -> str:
    return link(f"/policies/{page}", policy=policy, **parameters)


def find_passage(index: Index, policy: str, fingerprint: str) -> Passage:
    if not (passage := index.text(policy).by_fingerprint.get(fingerprint)):
        raise HTTPException(404, "This passage is no longer in the policy.")
    return passage


def missed_passages(graph: BenefitGraph, index: Index, policy: str) -> list[tuple[Passage, str]]:
    return index.kept(
        ("missed", policy), [f"text of {policy}"], lambda: graph.rules.possibly_missed(policy)
    )


def render_policy(
    request: Request, graph: BenefitGraph, policy: str, tab: str, template: str, **context: Any
) -> Response:
    index: Index = request.state.service.index
    rules, problems = (
        index.rules(policy),
        index.problems(policy, at_most=_MOST_RULES_LINTED_UNASKED),
    )
    entries = {
        "review": ("Rules", len(rules.live)),
        "unlinked": ("Unlinked phrases", len(rules.phrases)),
        "missed": ("Possibly missed", len(missed_passages(graph, index, policy))),
        "refused": ("Refused", graph.rules.count_refused(policy)),
        "conflicts": ("Conflicts", None if problems is None else len(problems)),
        "editions": ("Editions", None),
        "documents": ("Documents", None),
    }
    tabs = [(key, label, policy_link(key, policy), n) for key, (label, n) in entries.items()]
    return render(
        request,
        f"policies/{template}.html",
        policy=policy,
        counts=rules.counts,
        all_unscored=all(r.confidence is None for r in rules.live if r.status == "proposed"),
        tabs=tabs,
        tab=tab,
        **context,
    )
