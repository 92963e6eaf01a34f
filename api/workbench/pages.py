"""What every page shares: templates, links, notices, paging, and errors that people can read."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect

from ..facade import BenefitGraph
from ..http.errors import explain
from ..http.notices import warnings_so_far
from ..http.tokens import Role
from ..index import Index
from .wording import for_pages

Item = TypeVar("Item")

_ERROR_TITLES = {403: "Not allowed", 404: "Not found", 409: "Someone else changed this"}


async def _index(request: Request) -> Index:
    return request.state.service.index


async def _form(request: Request) -> FormData:
    return await request.form()


Indexed = Annotated[Index, Depends(_index)]
# Each word is sought in every rule or term.
Words = Annotated[str, Query(max_length=200)]
# For a form whose fields are not known beforehand.
Sent = Annotated[FormData, Depends(_form)]


def link(path: str, /, **parameters: Any) -> str:
    """Names go in the query, where any text is safe. None and "" are left out."""
    stated = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{path}?{urlencode(stated, doseq=True)}".removesuffix("?")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _when(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


templates = Environment(
    loader=PackageLoader(__package__ or ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(link=link)
templates.filters.update(number="{:,}".format, percent="{:.0%}".format, counted=counted, when=_when)
templates.filters.update(for_pages=for_pages)


@dataclass(slots=True)
class Undo:
    """The revisions that an Undo button reverts, and where it leads if not to the same page."""

    location: str | None = None
    revisions: Sequence[int] = ()


@contextmanager
def undoable(graph: BenefitGraph, location: str | None = None) -> Iterator[Undo]:
    """Holds the store, so that every commit made meanwhile is the block's own."""
    with graph:
        undo, before = Undo(location), graph.revision
        yield undo
        undo.revisions = range(before + 1, graph.revision + 1)


@dataclass(frozen=True, slots=True)
class Notice:
    """Is shown once, on the user's next page."""

    text: str
    undo: Undo | None = None
    warnings: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Paged(Generic[Item]):
    items: Sequence[Item]
    number: int
    size: int
    total: int

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))


def paged(items: Sequence[Item], number: int, size: int = 50) -> Paged[Item]:
    """A number past the end gives the last page, since a queue shrinks as it is worked."""
    number = max(1, min(number, -(-len(items) // size)))
    return Paged(items[(number - 1) * size : number * size], number, size, len(items))


def render(request: Request, template: str, /, status: int = 200, **context: Any) -> HTMLResponse:
    user = request.state.user

    def here(**changes: Any) -> str:
        kept = {name: request.query_params.getlist(name) for name in request.query_params}
        return link(request.scope["path"], **kept | changes)

    page = templates.get_template(template).render(
        user=user,
        may_review=user.may(Role.REVIEWER),
        may_edit=user.may(Role.EDITOR),
        here=here,
        take_notice=lambda: request.app.state.notices.pop(user.name, None),
        **context,
    )
    return HTMLResponse(page, status)


def redirect(
    request: Request,
    to: str,
    notice: str | None = None,
    *,
    undo: Undo | None = None,
    warnings: Sequence[str] = (),
) -> Response:
    """Ends a form. `to` may come from the form, so only paths of this server are followed."""
    warnings = [*warnings, *warnings_so_far()]
    if notice or warnings:
        request.app.state.notices[request.state.user.name] = Notice(notice or "", undo, warnings)
    if not to.startswith("/") or to[1:2] in ("/", "\\") or not to.isprintable():
        to = "/"
    return JSONResponse({"location": to}) if _is_scripted(request) else RedirectResponse(to, 303)


def error_page(request: Request, error: BaseException) -> Response:
    """A script gets the failure as JSON, to show it in the form that was sent."""
    status, failure = explain(error)
    failure.detail = for_pages(failure.detail)
    if _is_scripted(request):
        return JSONResponse(failure.model_dump(), status)
    title = _ERROR_TITLES.get(status, "That did not work")
    return render(request, "error.html", status, title=title, failure=failure)


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Awaitable[Response]]:  # type: ignore[override]
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                return await handler(request)
            except ClientDisconnect:
                raise
            except Exception as error:
                return error_page(request, error)

        return handle


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_PageRoute, include_in_schema=False)


def _is_scripted(request: Request) -> bool:
    return request.headers.get("x-requested-with") == "workbench"
