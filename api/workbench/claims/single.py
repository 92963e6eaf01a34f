"""The form that checks one claim before it is sent."""

from fastapi import Request, Response

from ....kg.errors import InputError
from ...http.runs.records import CheckSettings
from ...http.service import AsReader, Served
from ..pages import Sent, page_router, render

router = page_router("/claims/one")

_OF_CLAIM = ("birth_date", "provider_id", "place", "diagnoses")
_OF_LINE = {
    "service_date": "Date of service",
    "code": "Code",
    "tooth": "Tooth",
    "quadrant": "Quadrant",
    "units": "Units",
    "amount": "Amount payable",
    "modifiers": "Modifiers",
    "prior_auth": "Authorization",
}
_ROWS = {"claim": 4, "earlier": 3}


@router.get("")
def form(request: Request, graph: AsReader) -> Response:
    policies = graph.policies()
    return render(request, "claims/one.html", policies=policies, columns=_OF_LINE, rows=_ROWS)


@router.post("")
def check(request: Request, _: AsReader, service: Served, sent: Sent) -> Response:
    given = {name: str(value).strip() for name, value in sent.items()}
    common = {"member_id": "member", **{name: given.get(name, "") for name in _OF_CLAIM}}

    def lines(part: str) -> list[dict[str, str]]:
        numbers = range(1, _ROWS[part] + 1)
        cells = {
            n: {name: given.get(f"{part}-{n}-{name}", "") for name in _OF_LINE} for n in numbers
        }
        filled = {number: line for number, line in cells.items() if any(line.values())}
        return [common | line | {"claim_id": part, "line": str(n)} for n, line in filled.items()]

    if not lines("claim"):
        raise InputError("Fill in a line of the claim.")
    settings = CheckSettings(history_complete="history_complete" in given)
    checker, findings = service.checkers.check_claim(
        given.get("policy", ""), lines("claim"), lines("earlier"), settings
    )
    return render(request, "claims/verdict.html", findings=findings, checker=checker)
