"""Teaches the rule model from the reviews, and shows its scores before and after."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fastapi import Request, Response

from ....kg.files.atomic import replacing
from ...http.service import AsReviewer, Served, Service
from ...training import Measurement, Outcome
from ..jobs import Done, start_job
from ..pages import Indexed, page_router, redirect, render, undoable

router = page_router("/policies/training")

_MOST_SHOWN = 10


@router.get("")
def show_training(request: Request, graph: AsReviewer, service: Served, index: Indexed) -> Response:
    counts = index.counts().values()
    reports = sorted(_folder(service).glob("*.json"), reverse=True)[:_MOST_SHOWN]
    return render(
        request,
        "policies/training.html",
        reviewed={status: sum(c[status] for c in counts) for status in ("accepted", "rejected")},
        model=graph.default_rule_model,
        reports={path.stem: json.loads(path.read_bytes()) for path in reports},
    )


@router.post("")
def retrain(request: Request, graph: AsReviewer, service: Served) -> Response:
    def work() -> Done:
        now = datetime.now(UTC)
        out = _folder(service) / f"{now:%Y%m%d-%H%M%S}"
        out.parent.mkdir(exist_ok=True)
        outcome = graph.training.train_rules(out=out)
        if not outcome.is_default:
            shutil.rmtree(out, ignore_errors=True)
        with replacing(out.with_suffix(".json")) as draft:
            draft.write_text(json.dumps(_report(outcome, graph.workspace.author, now)))
        return Done("/policies/training")

    return start_job(request, "train", work, flow="policies")


@router.post("/reset")
def use_shipped_model(request: Request, graph: AsReviewer) -> Response:
    with undoable(graph) as undo:
        graph.set_default_rule_model(None)
    return redirect(request, "/policies/training", "Extraction uses the shipped model.", undo=undo)


def _folder(service: Service) -> Path:
    return service.private / "rule-models"


def _report(outcome: Outcome, author: str, time: datetime) -> dict[str, Any]:
    before, after = _figures(outcome.before), _figures(outcome.after)
    return {
        "time": f"{time:%Y-%m-%d %H:%M} UTC",
        "author": author,
        "learned_from": outcome.learned_from,
        "held_out": outcome.held_out,
        "adopted": outcome.is_default,
        "scores": [[name, figure, after[name]] for name, figure in before.items()],
    }


def _figures(measured: Measurement | None) -> dict[str, float]:
    if measured is None:
        return {}
    return {
        "Proposed rules that are right (precision)": measured.as_used.rules.precision,
        "Reviewed rules that are found (recall)": measured.as_used.rules.recall,
        "Single conditions (F1)": measured.as_used.facts.f1,
        "Rules right in every condition (F1)": measured.as_used.exact.f1,
        "The model without patterns (mean F1)": measured.alone.mean_f1,
    }
