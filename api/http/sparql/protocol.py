"""/sparql: the SPARQL 1.1 Protocol."""

from urllib.parse import parse_qsl

from fastapi import HTTPException, Request, Response
from pyoxigraph import NamedNode, RdfFormat, Triple, serialize
from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MultiDict

from ....kg.errors import InputError
from ....kg.sparql import Dataset
from ....ontology.namespaces import PREFIXES
from ....reasoning.violations import Refused
from ..limits import FORM_FIELDS
from ..routes.models import Effect
from ..service import Service, graph_for
from ..tokens import Role
from .description import service_description
from .formats import Formats, negotiate
from .tasks import Document, Query

_FORM = b"application/x-www-form-urlencoded"
_DIRECT = {b"application/sparql-query": "query", b"application/sparql-update": "update"}


async def sparql(request: Request) -> Response:
    given = await _parameters(request)
    queries, updates = given.getlist("query"), given.getlist("update")
    if request.method != "POST" and updates:
        raise HTTPException(400, "Send an update with POST.")
    if request.method != "POST" and not queries:
        described = service_description(str(request.url.replace(path="/sparql", query="")))
        return _triples(described, accepted_formats(request, given.get("format")), 200)
    if len(queries) + len(updates) != 1:
        raise HTTPException(400, "Send exactly one query or one update.")
    service: Service = request.state.service
    if updates:
        return await run_in_threadpool(_update, request, service, given)
    dataset = _dataset(given, "default-graph-uri", "named-graph-uri")
    query = Query(queries[0], dataset, accepted_formats(request, given.get("format")))
    return as_response(await run_in_threadpool(service.queries.run, query))


def accepted_formats(request: Request, asked: str | None) -> Formats:
    if formats := negotiate(request.headers.get("accept", ""), asked):
        return formats
    raise HTTPException(406, "Accept SPARQL results as JSON, XML, CSV or TSV, or an RDF format.")


def as_response(document: Document, status: int = 200) -> Response:
    # XML can hold a page, which a browser must not run as one of ours.
    headers = {
        "Vary": "Accept",
        "Content-Security-Policy": "default-src 'none'; sandbox allow-downloads",
    }
    return Response(document.content, status, headers, document.media_type)


def _update(request: Request, service: Service, given: MultiDict) -> Response:
    graph = graph_for(request, Role.EDITOR)
    dataset = _dataset(given, "using-graph-uri", "using-named-graph-uri")
    reason = given.get("reason", "").strip() or "SPARQL Update"
    try:
        effect = service.queries.update(graph, given["update"], dataset, reason)
    except Refused as refusal:
        formats = negotiate(request.headers.get("accept", "")) or Formats()
        return _triples(refusal.report(), formats, 422)
    return Response(Effect.of(effect).model_dump_json(), media_type="application/json")


async def _parameters(request: Request) -> MultiDict:
    pairs = _decoded(request.scope["query_string"])
    if request.method == "POST":
        media_type, options = parse_options_header(request.headers.get("content-type", "").lower())
        is_known = media_type == _FORM or media_type in _DIRECT
        if not is_known or options.get(b"charset", b"utf-8") not in (b"utf-8", b"utf8"):
            known = b", ".join([_FORM, *_DIRECT]).decode()
            raise HTTPException(415, f"Send UTF-8, with one of these content types: {known}.")
        body = await request.body()
        if media_type == _FORM:
            pairs += _decoded(body)
        else:
            pairs.append((_DIRECT[media_type], body.decode("utf-8-sig")))
    return MultiDict(pairs)


def _decoded(form: bytes) -> list[tuple[str, str]]:
    if form.count(b"&") >= FORM_FIELDS:
        raise HTTPException(400, f"Send at most {FORM_FIELDS:,} parameters.")
    return parse_qsl(form.decode(), keep_blank_values=True, errors="strict")


def _dataset(given: MultiDict, *names: str) -> Dataset | None:
    """Query forms send these parameters blank, which is not to send them."""
    try:
        default, named = (
            tuple(NamedNode(iri) for iri in dict.fromkeys(given.getlist(name)) if iri)
            for name in names
        )
    except ValueError as error:
        raise InputError(f"{' and '.join(names)} must be absolute IRIs ({error}).") from error
    return Dataset(default, named) if default or named else None


def _triples(triples: list[Triple], formats: Formats, status: int) -> Response:
    form = RdfFormat.from_media_type(formats.triples)
    content = serialize(triples, format=form, prefixes=PREFIXES) or b""
    return as_response(Document(formats.triples, content), status)
