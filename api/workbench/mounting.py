"""Puts the workbench on the server."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from ..http.errors import failure_response
from . import history, jobs, query, term_edits, terms
from .claims import findings, overview, single, starting
from .coding import notes
from .pages import error_page, page_router, redirect
from .policies import bulk, documents, editor, originals, queues, retraining, review

_home = page_router()
_ROUTERS = (
    _home,
    jobs.router,
    documents.router,
    originals.router,
    review.router,
    bulk.router,
    editor.router,
    queues.router,
    retraining.router,
    starting.router,
    overview.router,
    findings.router,
    single.router,
    notes.router,
    terms.router,
    term_edits.router,
    query.router,
    history.router,
)


class _Assets(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        # They hold no one's data, and a minute spares most pages a round of requests.
        response.headers["Cache-Control"] = "private, max-age=60"
        return response


def mount(app: FastAPI) -> None:
    app.state.notices = {}
    for router in _ROUTERS:
        app.include_router(router)
    app.mount("/static", _Assets(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(404, _not_found)


@_home.get("/")
def home(request: Request) -> Response:
    return redirect(request, "/policies")


async def _not_found(request: Request, error: Exception) -> Response:
    is_shown = "text/html" in request.headers.get("accept", "")
    if is_shown and not request.scope["path"].startswith("/api/"):
        return error_page(request, HTTPException(404, "There is no page at this address."))
    return failure_response(error)
