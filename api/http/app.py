"""The web application."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from typing import Any

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ..facade import BenefitGraph
from ..workbench.mounting import mount
from ..workbench.warming import warming
from ..workspace import FilePath
from . import errors
from .folders import private_folder
from .guard import Guard
from .jobs import report_progress
from .limits import Limits
from .routes.api import api
from .service import open_service
from .sparql.protocol import sparql
from .tokens import Credentials, NamedTokens

# Most of them only wait: for the store, for a query's worker, or for a job.
_THREADS = 200


def create_app(
    store: FilePath | None,
    token: str,
    *,
    author: str | None = None,
    hosts: Collection[str] = (),
    limits: Limits | None = None,
    warm: bool = False,
) -> FastAPI:
    """`token` is an editor's, named `author`. `hosts` are the server's names beside localhost.

    With `warm`, the server reads policies and terms as it starts, and not on their first use.
    """
    graph, limits = BenefitGraph(store, author=author, progress=report_progress), limits or Limits()
    graph.workspace.store.claim()
    with graph:
        named = NamedTokens(private_folder(graph.workspace.store))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        current_default_thread_limiter().total_tokens = _THREADS
        with (
            open_service(graph, limits) as service,
            warming(graph, service.index) if warm else nullcontext(),
        ):
            yield {"service": service}

    app = FastAPI(
        title="benefitgraph",
        version=version("benefitgraph"),
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        # FastAPI's own pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={HTTPException: errors.handle, RequestValidationError: errors.handle},
    )
    credentials = Credentials(named, graph.workspace.author, token)
    app.add_middleware(Guard, credentials=credentials, hosts=hosts, limits=limits)
    for path in ("/sparql", "/sparql/"):
        app.add_route(path, sparql, methods=["GET", "POST"], include_in_schema=False)
    app.include_router(api)
    mount(app)
    return app
