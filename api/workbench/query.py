"""The SPARQL editor."""

import re
from dataclasses import replace

from fastapi import HTTPException, Request, Response

from ...kg.errors import InputError
from ...kg.store import Table
from ...ontology.namespaces import PREFIXES
from ...queries.catalog import stored_queries
from ..http.service import AsReader, Served
from ..http.sparql.tasks import Query
from .pages import link, page_router, paged, render
from .views import Cell, cells

router = page_router("/query")

_PLACE = re.compile(r"line (\d+), column (\d+)")
_PAGE_SIZE = 100


@router.get("")
def show_query(
    request: Request,
    graph: AsReader,
    service: Served,
    q: str = "",
    stored: str = "",
    value: str = "",
    page: int = 1,
) -> Response:
    catalog = stored_queries()
    if stored and stored not in catalog:
        raise HTTPException(404, "There is no such stored query.")
    sparql = catalog[stored].about(value or None) if stored else q.replace("\r\n", "\n")
    shown = {"catalog": catalog, "stored": catalog.get(stored), "value": value, "sparql": sparql}

    def respond(status: int = 200, **outcome: object) -> Response:
        return render(request, "query/query.html", status, prefixes=PREFIXES, **shown, **outcome)

    if not sparql.strip():
        return respond()
    try:
        answer = service.queries.run(Query(sparql), cache=bool(stored)).answer()
    except InputError as error:
        message = str(error).removeprefix("query: ")
        place = _PLACE.search(message)
        return respond(400, error=message, place=place and tuple(map(int, place.groups())))
    if isinstance(answer, bool):
        return respond(truth=answer)
    formats = ["csv", "tsv", "json", "xml"] if isinstance(answer, Table) else ["turtle", "json-ld"]
    if not isinstance(answer, Table):
        answer = Table(["subject", "predicate", "object"], [tuple(triple) for triple in answer])
    listed = paged(answer.rows, page, _PAGE_SIZE)
    rows = [_with_rule_link(answer.columns, row) for row in cells(graph, listed.items)]
    return respond(columns=answer.columns, rows=rows, listed=listed, formats=formats)


def _with_rule_link(columns: list[str], row: list[Cell]) -> list[Cell]:
    """The stored queries name a rule by its policy and id, as plain text."""
    named = dict(zip(columns, row, strict=True))
    policy, rule = named.get("policy"), named.get("rule")
    if policy and policy.text and not policy.link:
        named["policy"] = replace(policy, link=link("/policies/review", policy=policy.text))
        if rule and rule.text and not rule.link:
            to = link("/policies/review", policy=policy.text, rule=rule.text)
            named["rule"] = replace(rule, link=to)
    return list(named.values())
