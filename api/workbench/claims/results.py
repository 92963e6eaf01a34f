"""A run's pages: its sums, its findings, and one finding with the member's timeline."""

import secrets
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import Depends, Form, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from ....kg.errors import InputError
from ....reasoning.claims.outputs import charts, spelling
from ....reasoning.claims.outputs.flat import WRITERS
from ....reasoning.claims.outputs.totals import KINDS
from ....reasoning.claims.results import REASONS
from ....reasoning.claims.timelines import timeline
from ...http.runs import LINES
from ...http.service import AsReviewer, Served
from ..jobs import start_job
from ..pages import Paged, page_router, paged, redirect, render, templates
from .decisions import Decisions
from .opened import OpenRun, forget_runs, open_run
from .starting import run_check

router = page_router("/claims/runs/{run_id}")
templates.filters.update(money=spelling.money)
templates.globals.update(bar=charts.bar, swatch=charts.swatch, kinds=KINDS)

_TIMELINE_REACH = 100


def _run(_: AsReviewer, service: Served, run_id: str) -> OpenRun:
    return open_run(service.runs, run_id)


Opened = Annotated[OpenRun, Depends(_run)]


def _decisions(service: Served, run: Opened) -> Decisions:
    return Decisions(service.private, run.record.policy)


Decided = Annotated[Decisions, Depends(_decisions)]


@router.get("")
def overview(
    request: Request,
    run: Opened,
    decisions: Decided,
    by: Literal["rule", "provider", "month"] = "rule",
    page: int = 1,
) -> Response:
    sums: pl.DataFrame = getattr(run.totals, f"by_{by}")
    amounts = sums.select(pl.sum_horizontal(f"{kind}_amount" for kind in KINDS)).to_series()
    decided = run.decided(decisions)
    return render(
        request,
        "claims/run.html",
        run=run,
        by=by,
        rows=_page_of(sums, page, 25),
        largest=amounts.max() or 0,
        doubted=set(run.totals.implausible_rules["rule_id"]),
        decided={name: decided.filter(decision=name) for name in ("confirmed", "dismissed")},
    )


@router.get("/findings")
def findings(
    request: Request,
    run: Opened,
    decisions: Decided,
    rule: str = "",
    provider: str = "",
    no_provider: bool = False,
    member: str = "",
    month: Annotated[str, Query(pattern=r"^(\d{4}-\d\d)?$")] = "",
    kind: str = "",
    decision: str = "",
    page: int = 1,
) -> Response:
    decided = run.decided(decisions)
    equal = {"rule_id": rule, "provider_id": provider, "member_id": member, "kind": kind}
    tests = [pl.col(name) == value for name, value in equal.items() if value]
    if no_provider:
        tests.append(pl.col("provider_id").is_null())
    if month:
        day = pl.col("service_date").dt
        tests += [day.year() == int(month[:4]), day.month() == int(month[5:])]
    if decision:
        rows = (decided if decision == "open" else decided.filter(decision=decision))["row"]
        tests.append(pl.col("row").is_in(rows.implode()) != (decision == "open"))
    places = run.listed.select(pl.arg_where(pl.all_horizontal(pl.col("row") >= 0, *tests)))
    chosen = paged(range(places.height), page)
    rows = run.listed[places.to_series().gather(list(chosen.items))].to_dicts()
    return render(
        request,
        "claims/findings.html",
        run=run,
        rows=Paged(rows, chosen.number, chosen.size, chosen.total),
        decided=dict(decided.select("row", "decision").rows()),
        asked=request.query_params,
    )


@router.get("/findings/{row}")
def finding(request: Request, run: Opened, decisions: Decided, row: int) -> Response:
    found = _finding(run, decisions, row)
    lines = timeline(run.run.folder / LINES, found["member_id"]).with_row_index("place")
    own = lines.filter(claim_id=found["claim_id"], line=found["line"])["place"].first() or 0
    flagged = run.listed.filter(member_id=found["member_id"], counts_in_total=True)
    key = ["claim_id", "line", "service_date", "code"]
    near = lines.filter((pl.col("place").cast(pl.Int64) - own).abs() <= _TIMELINE_REACH)
    shown = near.join(flagged.select(*key, "row", "kind"), key, "left", maintain_order="left")
    return render(
        request,
        "claims/finding.html",
        run=run,
        row=row,
        finding=found,
        reason=REASONS.get(found["reason_code"], ""),
        causes=set((found["earlier_lines"] or "").split("|")),
        lines=shown.to_dicts(),
        hidden_lines=lines.height - near.height,
    )


@router.post("/findings/{row}")
def decide(
    request: Request,
    run: Opened,
    decisions: Decided,
    row: int,
    decision: Annotated[Literal["confirmed", "dismissed", "open"], Form()],
    reason: Annotated[str, Form(max_length=2000)] = "",
) -> Response:
    if decision != "open" and not reason.strip():
        raise InputError("Give a reason, so that the next person knows why.")
    found = _finding(run, decisions, row)
    decisions.decide(found, decision, reason.strip(), request.state.user.name)
    return redirect(request, f"{run.path}/findings/{row}", f"The finding is {decision}.")


@router.get("/decided.csv")
def export(service: Served, run: Opened, decisions: Decided) -> Response:
    path = service.scratch / f"{secrets.token_hex(8)}.csv"
    WRITERS[".csv"](decisions.beside(run.result.findings()), path)
    return FileResponse(path, filename="findings.csv", background=BackgroundTask(path.unlink))


@router.post("/again")
def run_again(request: Request, graph: AsReviewer, service: Served, run: Opened) -> Response:
    """On the same files, with the rules as they are now."""
    policy, settings = run.record.policy, run.record.settings.model_copy(update={"at": None})
    files = run.run.inputs
    return start_job(
        request, "check", lambda: run_check(graph, service, policy, files, settings), flow="claims"
    )


@router.post("/delete")
def delete(request: Request, service: Served, run: Opened) -> Response:
    service.runs.delete(run.record.id)
    forget_runs()
    return redirect(request, "/claims", "The run and its claim files are deleted.")


def _finding(run: OpenRun, decisions: Decisions, row: int) -> dict[str, Any]:
    if not 0 <= row < run.listed.height or not (found := run.finding(row, decisions)):
        raise HTTPException(404, "The run has no such finding.")
    return found


def _page_of(frame: pl.DataFrame, number: int, size: int) -> Paged[dict[str, Any]]:
    chosen = paged(range(frame.height), number, size)
    rows = frame.slice((chosen.number - 1) * size, size).to_dicts()
    return Paged(rows, chosen.number, size, chosen.total)
