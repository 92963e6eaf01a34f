"""Working through a run's findings: the list, one with its member's timeline, and decisions."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import Depends, Form, HTTPException, Query, Request, Response

from ....kg.errors import InputError
from ....reasoning.claims.results import LINE_KEY, REASONS
from ...http.runs.decisions import Decision
from ...http.runs.keeping import Run
from ...http.runs.standing import ROW
from ...http.service import CurrentUser, Served
from ..pages import counted, link, page_router, paged, redirect, render
from .overview import Opened, run_path

router = page_router("/claims/runs/{run_id}/findings")

_TIMELINE_REACH = 100
MOST_AT_ONCE = 10_000


@dataclass(frozen=True)
class Selection:
    """Which findings are being worked through. It goes along in every address."""

    rule: str = ""
    code: str = ""
    provider: str = ""
    no_provider: bool = False
    member: str = ""
    month: Annotated[str, Query(pattern=r"^([0-9]{4}-[0-9]{2})?$")] = ""
    kind: Literal["", "violation", "review", "records"] = ""
    # By default those that stand, so that the list adds up as the sums do.
    decision: Literal["", "all"] | Decision = ""

    def places(self, run: Run) -> pl.Series:
        """Where they stand in `run.listed`."""
        equal = {
            "rule_id": self.rule,
            "code": self.code.upper(),
            "provider_id": self.provider,
            "member_id": self.member,
            "kind": self.kind,
        }
        tests = [pl.col(name) == value.strip() for name, value in equal.items() if value]
        if self.no_provider:
            tests.append(pl.col("provider_id").is_null())
        if self.month:
            day = pl.col("service_date").dt
            tests += [day.year() == int(self.month[:4]), day.month() == int(self.month[5:])]
        standing = run.standing()
        if self.decision in ("", "open"):
            left_out = standing.decided["row"] if self.decision else standing.dismissed
            tests.append(~ROW.is_in(left_out.implode()))
        elif self.decision != "all":
            rows = standing.decided.filter(decision=self.decision)["row"]
            tests.append(ROW.is_in(rows.implode()))
        return run.listed.select(pl.arg_where(pl.all_horizontal(ROW >= 0, *tests))).to_series()

    def link(self, run: Run, row: int | None = None) -> str:
        path = f"{run_path(run)}/findings{'' if row is None else f'/{row}'}"
        return link(path, **{name: value or None for name, value in asdict(self).items()})


Selected = Annotated[Selection, Depends()]
Decided = Annotated[Decision, Form(alias="decision")]
Reason = Annotated[str, Form(max_length=2000)]


@router.get("")
def list_findings(request: Request, run: Opened, selection: Selected, page: int = 1) -> Response:
    places = selection.places(run)
    listed = paged(range(len(places)), page)
    rows = run.listed[places.gather(list(listed.items))]
    rows = rows.join(run.standing().decided, "row", "left", maintain_order="left")
    return render(
        request,
        "claims/findings.html",
        run=run,
        selection=selection,
        rows=replace(listed, items=rows.to_dicts()),
        concerned=len(_concerned(run, selection)),
        most_at_once=MOST_AT_ONCE,
    )


@router.post("")
def decide_all(
    request: Request,
    service: Served,
    user: CurrentUser,
    run: Opened,
    selection: Selected,
    decided: Decided,
    count: Annotated[int, Form(le=MOST_AT_ONCE)],
    reason: Reason = "",
) -> Response:
    places = _concerned(run, selection)
    if len(places) != count:
        raise HTTPException(409, "Someone has decided on some of these since. Nothing was stored.")
    reason = _stated(reason, decided)
    service.runs.decisions.record(run.record.policy, run.listed[places], decided, reason, user.name)
    notice = f"{_verb(decided)} {counted(count, 'finding')}."
    return redirect(request, replace(selection, decision=decided).link(run), notice)


@router.get("/{row}")
def show_finding(
    request: Request, run: Opened, selection: Selected, row: int, all_lines: bool = False
) -> Response:
    found = _finding(run, row)
    lines = run.timeline(found["member_id"]).with_columns(
        is_own=pl.all_horizontal(pl.col(name) == found[name] for name in LINE_KEY),
        is_cause=pl.format("{}/{}", "claim_id", "line").is_in(
            (found["earlier_lines"] or "").split("|")
        ),
    )
    alike = (pl.col(name) == found[name] for name in ("code", "service_date"))
    shown = lines if all_lines else lines.filter(pl.any_horizontal("is_cause", *alike))
    distance = (pl.int_range(pl.len()) - pl.col("is_own").arg_max()).abs()
    near = shown.filter((distance <= _TIMELINE_REACH) | pl.col("is_cause"))
    flagged = run.listed[Selection(member=found["member_id"]).places(run)]
    gravest = flagged.unique(LINE_KEY, keep="first").select(*LINE_KEY, "row", "kind")
    previous, following = _neighbours(run, selection, row)
    return render(
        request,
        "claims/finding.html",
        run=run,
        row=row,
        selection=selection,
        previous=previous,
        following=following,
        finding=found,
        reason=REASONS.get(found["reason_code"], ""),
        all_lines=all_lines,
        lines=near.join(gravest, LINE_KEY, "left", maintain_order="left").to_dicts(),
        hidden_lines=lines.height - near.height,
    )


@router.post("/{row}")
def decide(
    request: Request,
    service: Served,
    user: CurrentUser,
    run: Opened,
    selection: Selected,
    row: int,
    decided: Decided,
    was: Annotated[Decision, Form()] = "open",
    reason: Reason = "",
) -> Response:
    found, reason = _finding(run, row), _stated(reason, decided)
    if (now := found["decision"] or "open") != was:
        raise HTTPException(409, f"This finding is by now {now}. Nothing was stored.")
    key = run.listed.filter(row=row)
    service.runs.decisions.record(run.record.policy, key, decided, reason, user.name)
    onward = row if decided == "open" else _neighbours(run, selection, row)[1]
    notice = f"{_verb(decided)} claim {found['claim_id']}, line {found['line']}."
    return redirect(request, selection.link(run, onward), notice)


def _concerned(run: Run, selection: Selection) -> pl.Series:
    """What one decision on a whole list bears on: a list of decided ones, else the open ones."""
    is_decided = selection.decision in ("confirmed", "dismissed")
    return (selection if is_decided else replace(selection, decision="open")).places(run)


def _neighbours(run: Run, selection: Selection, row: int) -> tuple[int | None, int | None]:
    """The selected findings before and after one, which need not be among them any more."""
    rows, places = run.listed["row"], selection.places(run)
    own = rows.index_of(row)
    before, after = places.filter(places < own)[-1:], places.filter(places > own)[:1]
    return next(iter(rows.gather(before)), None), next(iter(rows.gather(after)), None)


def _finding(run: Run, row: int) -> dict[str, Any]:
    if not 0 <= row < run.listed.height:
        raise HTTPException(404, "The run has no such finding.")
    return run.standing().with_decisions(slice(row, row + 1)).collect().row(0, named=True)


def _stated(reason: str, decision: Decision) -> str:
    if decision != "open" and not reason.strip():
        raise InputError("Give a reason, so that the next person knows why.")
    return reason.strip()


def _verb(decision: Decision) -> str:
    return "Reopened" if decision == "open" else decision.capitalize()
