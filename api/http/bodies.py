"""Refuses a request's body that is too large, or of a shape that would be costly to judge."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope

from .limits import JSON_DEPTH, JSON_FIELDS, Limits, in_megabytes

TOO_DEEP = f"The JSON is nested more than {JSON_DEPTH} deep."

Route = TypeVar("Route", bound=Callable[..., Any])
_upload_routes: set[Callable[..., Any]] = set()


def takes_uploads(route: Route) -> Route:
    """Gives a route the limit for uploads, in the place of the one for bodies held in memory."""
    _upload_routes.add(route)
    return route


def within_limit(scope: Scope, receive: Receive, limits: Limits) -> Receive:
    """Refuses a body by its stated length before it is read, and else as it arrives."""
    headers, received = Headers(scope=scope), 0
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise HTTPException(415, "Send the body without Content-Encoding. A file may be gzipped.")
    is_multipart = headers.get("content-type", "").startswith("multipart/form-data")

    async def limited() -> Message:
        nonlocal received
        is_upload = is_multipart and scope.get("endpoint") in _upload_routes
        limit = limits.upload_bytes if is_upload else limits.body_bytes
        if int(headers.get("content-length", 0)) <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"The request is larger than the limit of {in_megabytes(limit)}.")

    return limited


async def bounded_json(request: Request) -> None:
    """Runs before the schema is applied, which would word an error for each of a million fields."""
    level = []
    if request.headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json"):
        with suppress(ValueError, RecursionError):  # A route without a body ignores one.
            level = [await request.json()]
    for _ in range(JSON_DEPTH + 1):
        if not (nested := [value for value in level if isinstance(value, list | dict)]):
            return
        if any(isinstance(value, dict) and len(value) > JSON_FIELDS for value in nested):
            raise HTTPException(400, f"An object in the JSON has more than {JSON_FIELDS} fields.")
        level = [v for value in nested for v in (value.values() if type(value) is dict else value)]
    raise HTTPException(400, TOO_DEEP)
