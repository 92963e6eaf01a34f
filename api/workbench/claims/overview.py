"""A run's sums, and running it again or deleting it."""

from dataclasses import replace
from typing import Annotated, Literal

import polars as pl
from fastapi import Depends, Request, Response

from ....reasoning.claims.outputs import charts, spelling
from ....reasoning.claims.outputs.totals import KINDS
from ...facade import BenefitGraph
from ...http.runs.keeping import Run
from ...http.runs.records import RunSettings
from ...http.service import AsReviewer, Served, Service
from ...http.uploads import Upload
from ..jobs import Done, start_job
from ..pages import page_router, paged, redirect, render, templates

router = page_router("/claims/runs/{run_id}")

_PAGE_SIZE = 25


def _run(_: AsReviewer, service: Served, run_id: str) -> Run:
    return service.runs.get(run_id)


Opened = Annotated[Run, Depends(_run)]


def run_path(run: Run) -> str:
    return f"/claims/runs/{run.record.id}"


templates.filters.update(money=spelling.money, path=run_path)
templates.globals.update(bar=charts.bar, swatch=charts.swatch, kinds=KINDS)


@router.get("")
def overview(
    request: Request, run: Opened, by: Literal["rule", "provider", "month"] = "rule", page: int = 1
) -> Response:
    standing = run.standing()
    totals = standing.totals
    flagged = pl.sum_horizontal(f"{kind}_lines" for kind in KINDS) > 0
    sums: pl.DataFrame = getattr(totals, f"by_{by}").filter(flagged)
    amounts = sums.select(pl.sum_horizontal(f"{kind}_amount" for kind in KINDS)).to_series()
    listed = paged(range(sums.height), page, _PAGE_SIZE)
    return render(
        request,
        "claims/run.html",
        run=run,
        overall=totals.overall,
        by=by,
        rows=replace(listed, items=sums[list(listed.items)].to_dicts()),
        largest=amounts.max() or 0,
        doubted=set(totals.implausible_rules["rule_id"]),
        doubted_amount=totals.implausible_amount if totals.implausible_rules.height else 0,
        open_findings=run.listed.height - standing.decided.height,
        dismissed=len(standing.dismissed),
        decided={name: standing.lines(name) for name in ("confirmed", "dismissed")},
    )


@router.post("/again")
def run_again(
    request: Request,
    graph: AsReviewer,
    service: Served,
    run: Opened,
    ignore_dates: bool = False,
) -> Response:
    """On the same files, with the rules as they are now."""
    changes = {"at": None, "ignore_dates": ignore_dates or run.record.settings.ignore_dates}
    settings = run.record.settings.model_copy(update=changes)

    def work() -> Done:
        return run_check(graph, service, run.record.policy, run.inputs, settings)

    return start_job(request, "check", work, flow="claims")


@router.post("/delete")
def delete(request: Request, service: Served, run: Opened) -> Response:
    service.runs.delete(run.record.id)
    return redirect(request, "/claims", "The run and its claim files are deleted.")


def run_check(
    graph: BenefitGraph, service: Service, policy: str, files: Upload, settings: RunSettings
) -> Done:
    run = service.runs.get(service.runs.create(graph, policy, files, settings).id)
    # While the user waits anyway, so that the run's pages are quick from the first.
    totals = run.standing().totals
    _ = run.listed, totals.overall, totals.by_rule, totals.by_month
    return Done(run_path(run))
