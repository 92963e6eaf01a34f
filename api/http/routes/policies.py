"""Policies, and getting rules into them from files."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import Field

from ....extractors.rules.options import Method
from ....kg.errors import InputError
from ....kg.policies import Policy
from ...extraction import Edition, ExtractionResult
from ..bodies import takes_uploads
from ..service import AsReader, AsReviewer, Served
from .jobs import Job, start
from .models import Extracted, Imported
from .parameters import Segment, Stated, StoredPolicy, gives

router = APIRouter(prefix="/policies", tags=["policies"])


class PlanYear(Stated):
    plan_year_start: str = Field(examples=["07-01"])


class ExtractionForm(Stated):
    documents: list[UploadFile] = Field(description="PDF, HTML, DOCX, Markdown, text or .jsonl.")
    method: Method | None = None
    classifier: bool | None = Field(None, description="Skip passages that hold no rule.")
    unknown_values: bool | None = Field(None, description="Keep phrases that match no term.")
    effective_from: date | None = Field(None, description="The first day of a new edition.")
    replaces: list[str] = Field([], description="Documents of the old edition, if not all.")
    dry_run: bool = False


class RuleFileForm(Stated):
    file: UploadFile = Field(description="JSON Lines, or an NCCI table.")
    effective_from: date | None = None


@router.get("")
def list_policies(graph: AsReader) -> list[Policy]:
    return graph.policies()


@router.patch("/{policy}")
def set_plan_year(graph: AsReviewer, name: StoredPolicy, body: PlanYear) -> Policy:
    graph.set_plan_year_start(name, body.plan_year_start)
    return graph.policy(name)


@router.post("/{policy}/extractions", status_code=202)
@takes_uploads
def extract(
    graph: AsReviewer, service: Served, policy: Segment, form: Annotated[ExtractionForm, File()]
) -> Job:
    """Proposes the rules that documents state. A policy that is new is created."""
    if form.replaces and not form.effective_from:
        raise InputError("replaces needs effective_from.")
    edition = Edition(form.effective_from, tuple(form.replaces)) if form.effective_from else None
    options = form.model_dump(
        include={"method", "classifier", "unknown_values", "dry_run"}, exclude_none=True
    )
    upload = service.upload(documents=form.documents)

    def work() -> Extracted:
        documents = upload.required("documents")
        return _extracted(graph.extract(documents, policy, edition=edition, **options))

    return start(service, graph, "extract", work, upload)


@router.post("/{policy}/imports", status_code=202)
@takes_uploads
def import_rules(
    graph: AsReviewer, service: Served, policy: Segment, form: Annotated[RuleFileForm, File()]
) -> Job:
    """Stores the rules of a file as proposed, all or nothing."""
    upload = service.upload(file=[form.file])

    def work() -> Imported:
        (path,) = upload.required("file")
        return Imported.of(
            graph.rules.import_file(path, policy, effective_from=form.effective_from)
        )

    return start(service, graph, "import", work, upload)


@router.get("/{policy}/export", response_class=Response, responses=gives("application/jsonl"))
def export_rules(graph: AsReader, name: StoredPolicy) -> Response:
    """The proposed and accepted rules, as `imports` takes them."""
    return Response("".join(graph.rules.export(name)), media_type="application/jsonl")


def _extracted(result: ExtractionResult) -> Extracted:
    return Extracted(
        commit=result.commit,
        passages=result.passages,
        proposed=[rule.id for rule in result.added],
        unchanged=result.unchanged,
        changed={old.id: new.id for old, new in result.diff.changed},
        gone=[rule.id for rule in result.diff.gone],
        withdrawn=[rule.id for rule in result.withdrawn],
        outdated=[rule.id for rule in result.outdated],
        refused=[refusal.rule.id for refusal in result.refused],
        possibly_missed=result.possibly_missed,
    )
