"""The graph as a whole: its history, its ontology and the stored queries."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, File, HTTPException, Query, Request, Response, UploadFile
from pydantic import AfterValidator, BaseModel, Field
from pyoxigraph import NamedNode, RdfFormat

from ....kg.errors import InputError
from ....kg.history import Commit
from ....queries.catalog import stored_queries
from ..bodies import takes_uploads
from ..errors import or_not_found
from ..service import AsEditor, AsReader, AsReviewer, Served
from ..sparql import tasks
from ..sparql.formats import RDF_FORMATS, RESULT_FORMATS
from ..sparql.protocol import accepted_formats, as_response
from .jobs import Job, start
from .models import Effect, Validated
from .parameters import DryRun, Limit, Stated, gives

router = APIRouter()

Iri = Annotated[str, AfterValidator(lambda text: NamedNode(text).value)]
_ANSWERS = gives(*(form.media_type.partition(";")[0] for form in (*RESULT_FORMATS, *RDF_FORMATS)))


class StoredQuery(BaseModel):
    name: str
    question: str
    parameter: str | None = Field(description="What its `value` is, if it takes one.")
    sparql: str


class OntologyForm(Stated):
    file: UploadFile = Field(description="Turtle or RDF/XML.")
    dry_run: bool = False


def _stored_commit(graph: AsReader, revision: int) -> int:
    with graph, or_not_found():
        return graph.history.commit(revision).revision


Revision = Annotated[int, Depends(_stored_commit)]


@router.get("/commits", tags=["history"])
def list_commits(
    graph: AsReader,
    resource: Annotated[Iri | None, Query(description="Only those that changed this IRI.")] = None,
    limit: Limit = 100,
) -> list[Commit]:
    """Newest first."""
    return graph.history.log(resource=resource, limit=limit)


@router.get("/commits/{revision}", tags=["history"])
def get_commit(
    graph: AsReader,
    number: Revision,
    since: Annotated[int | None, Query(description="Give all changes after this revision.")] = None,
) -> Effect:
    """What a commit changed."""
    return Effect.of(graph.history.diff(*([number] if since is None else [since, number])))


@router.post("/commits/{revision}/revert", tags=["history"])
def revert_commit(
    graph: AsEditor, number: Revision, reason: str | None = None, dry_run: DryRun = False
) -> Effect:
    """Undoes a commit with a new one, unless later commits changed the same statements."""
    return Effect.of(graph.history.revert(number, reason=reason, dry_run=dry_run))


@router.post("/validations", status_code=202, tags=["history"])
def validate_store(graph: AsReviewer, service: Served) -> Job:
    """Checks the whole store, and holds it meanwhile."""

    def work() -> Validated:
        return Validated(violations=[str(found) for found in graph.history.validate()])

    return start(service, graph, "validate", work)


@router.get(
    "/ontology.{suffix}",
    tags=["ontology"],
    response_class=Response,
    responses=gives("text/turtle", "application/rdf+xml"),
)
def export_ontology(
    graph: AsReader, suffix: Literal["ttl", "rdf"], shapes: bool = False
) -> Response:
    """The ontology with the terms outside ICD, or else the editors' own shapes."""
    form = RdfFormat.TURTLE if suffix == "ttl" else RdfFormat.RDF_XML
    content = graph.ontology.export(shapes=shapes, like=f"ontology.{suffix}")
    return as_response(tasks.Document(form.media_type, content))


@router.post("/ontology/imports", status_code=202, tags=["ontology"])
@takes_uploads
def import_ontology(graph: AsEditor, service: Served, form: Annotated[OntologyForm, File()]) -> Job:
    """Takes an edited export back as what was edited in it. Any other file only adds."""
    upload = service.upload(file=[form.file])

    def work() -> Effect:
        (path,) = upload.required("file")
        return Effect.of(graph.ontology.import_file(path, dry_run=form.dry_run))

    return start(service, graph, "import", work, upload)


@router.get("/queries", tags=["queries"])
def list_queries(_: AsReader) -> list[StoredQuery]:
    return [StoredQuery.model_validate(q, from_attributes=True) for q in stored_queries().values()]


@router.get("/queries/{name}", tags=["queries"], response_class=Response, responses=_ANSWERS)
def run_query(
    _: AsReader,
    service: Served,
    request: Request,
    name: str,
    value: str | None = None,
    format: Literal["json", "xml", "csv", "tsv", "turtle"] | None = None,
) -> Response:
    """Answers a stored query, as /sparql would."""
    if not (stored := stored_queries().get(name)):
        raise HTTPException(404, "There is no such stored query.")
    if value is not None and not stored.parameter:
        raise InputError(f"{name} takes no value.")
    query = tasks.Query(stored.about(value), formats=accepted_formats(request, format))
    return as_response(service.queries.run(query, cache=True))
