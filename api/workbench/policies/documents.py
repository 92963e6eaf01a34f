"""The list of policies, and getting documents and rule files into one."""

from datetime import date
from typing import Annotated

from fastapi import File, Form, Request, Response, UploadFile

from ....extractors.documents.reading import SUFFIXES
from ....kg.errors import InputError
from ...extraction import Edition, ExtractionResult
from ...http.bodies import takes_uploads
from ...http.service import AsReader, AsReviewer, Served
from ..jobs import Done, start_job
from ..pages import Indexed, Undo, counted, page_router, redirect, render, undoable
from .frame import StoredPolicy, policy_link, render_policy
from .originals import Originals

router = page_router("/policies")

_ACCEPTED_FILES = ",".join(SUFFIXES)


@router.get("")
def list_policies(request: Request, _: AsReader, service: Served, index: Indexed) -> Response:
    jobs = [job for job in service.jobs.all() if not job.is_finished]
    return render(
        request, "policies/list.html", policies=index.counts(), jobs=jobs, accept=_ACCEPTED_FILES
    )


@router.get("/documents")
def show_documents(
    request: Request, graph: AsReader, service: Served, index: Indexed, policy: StoredPolicy
) -> Response:
    return render_policy(
        request,
        graph,
        policy,
        "documents",
        "documents",
        documents=index.text(policy).documents,
        originals=Originals(service.private, policy),
        plan_year_start=graph.policy(policy).plan_year_start,
        accept=_ACCEPTED_FILES,
    )


@router.post("/extract")
@takes_uploads
def extract(
    request: Request,
    graph: AsReviewer,
    service: Served,
    index: Indexed,
    documents: Annotated[list[UploadFile], File()],
    policy: Annotated[str, Form()] = "",
    quick: Annotated[bool, Form()] = False,
    effective_from: Annotated[date | None, Form()] = None,
    replaces: Annotated[tuple[str, ...], Form()] = (),
) -> Response:
    if replaces and not effective_from:
        raise InputError("Give the first day of the new edition.")
    edition = Edition(effective_from, replaces) if effective_from else None
    options = {"method": "rule", "classifier": False} if quick else {}
    upload = service.upload(documents=documents)

    def work() -> Done:
        paths = upload.required("documents")
        name = policy.strip() or paths[0].stem
        result = graph.extract(paths, name, edition=edition, **options)
        revision = result.commit.revision if result.commit else graph.revision
        for path in paths:
            Originals(service.private, name).keep(path, revision)
        index.rules(name)
        undo = Undo("/policies", [revision] if result.commit else [])
        return Done(policy_link("editions" if edition else "review", name), _summary(result), undo)

    return start_job(request, "extract", work, upload, flow="policies")


@router.post("/import")
@takes_uploads
def import_rules(
    request: Request,
    graph: AsReviewer,
    service: Served,
    index: Indexed,
    file: UploadFile,
    policy: Annotated[str, Form()] = "",
    effective_from: Annotated[date | None, Form()] = None,
) -> Response:
    upload = service.upload(file=[file])

    def work() -> Done:
        (path,) = upload.required("file")
        name = policy.strip() or path.stem
        with undoable(graph, "/policies") as undo:
            result = graph.rules.import_file(path, name, effective_from=effective_from)
        index.rules(name)
        return Done(policy_link("review", name), f"Rules: {result}. {result.notice}", undo)

    return start_job(request, "import", work, upload, flow="policies")


@router.get("/export")
def export_rules(graph: AsReader, policy: StoredPolicy) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="rules.jsonl"'}
    return Response("".join(graph.rules.export(policy)), 200, headers, "application/jsonl")


@router.post("/plan-year")
def set_plan_year(
    request: Request, graph: AsReviewer, policy: StoredPolicy, start: Annotated[str, Form()]
) -> Response:
    with undoable(graph) as undo:
        graph.set_plan_year_start(policy, start.strip())
    notice = f"The plan year starts on {start}."
    return redirect(request, policy_link("documents", policy), notice, undo=undo)


def _summary(result: ExtractionResult) -> str:
    said = (
        f"Read {counted(result.passages, 'passage')}: {counted(len(result.added), 'rule')} proposed"
    )
    said += f", {result.unchanged:,} there already." if result.unchanged else "."
    if result.withdrawn:
        said += f" Withdrew {counted(len(result.withdrawn), 'unreviewed rule')}."
    if result.outdated:
        said += (
            f" {counted(len(result.outdated), 'accepted rule')} will go on judging claims, though"
            " the text has gone. If this is a new edition, undo and add it with its first day."
        )
    return said
