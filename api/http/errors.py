"""Every failure as one kind of JSON answer, and in the log without what the user sent."""

import errno
import json
import logging
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from ...kg.errors import InputError
from ...kg.nodes import SH
from ...reasoning.violations import Refused
from ..rules import Conflict
from .bodies import TOO_DEEP

_MOST_VIOLATIONS = 200
_log = logging.getLogger("benefitgraph")


class Violation(BaseModel):
    node: str
    path: str | None
    message: str


class Failure(BaseModel):
    detail: str
    violations: list[Violation] = []


def explain(error: BaseException) -> tuple[int, Failure]:
    """The status and the message for any exception. One that nobody foresaw is logged."""
    match error:
        case HTTPException(__cause__=RecursionError()):
            return 400, Failure(detail=TOO_DEEP)
        case HTTPException():
            return error.status_code, Failure(detail=error.detail)
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors()[:20])
            return 422, Failure(detail="\n".join(faults))
        case Conflict():
            return 409, Failure(detail=str(error))
        case InputError():
            violations = _violations(error)
            return 422 if violations else 400, Failure(detail=str(error), violations=violations)
        case UnicodeError():
            return 400, Failure(detail="Some input is not valid Unicode text.")
        case OSError(errno=errno.ENOSPC):
            return 507, Failure(detail="The server's disk is full.")
    # The message is left out, since it may quote a note or a claim.
    frames = "".join(traceback.format_tb(error.__traceback__))
    _log.error("Unexpected %s:\n%s", type(error).__name__, frames)
    return 500, Failure(detail="The server failed. Its log says where.")


def failure_response(error: BaseException, headers: Mapping[str, str] | None = None) -> Response:
    status, failure = explain(error)
    headers = headers or getattr(error, "headers", None)
    return Response(json.dumps(failure.model_dump()), status, headers, "application/json")


async def handle(request: Request, error: Exception) -> Response:
    return failure_response(error)


@contextmanager
def or_not_found() -> Iterator[None]:
    """Around the look-up of what a URL names."""
    try:
        yield
    except InputError as error:
        raise HTTPException(404, str(error)) from error


def busy(message: str) -> HTTPException:
    return HTTPException(429, message, {"Retry-After": "5"})


def _violations(error: BaseException | None) -> list[Violation]:
    """The facade rewords a refusal, which is then the context of its error."""
    while error and not isinstance(error, Refused):
        error = error.__context__
    found = sorted(error.violations, key=str)[:_MOST_VIOLATIONS] if error else []
    paths = (dict(violation.details).get(SH.resultPath) for violation in found)
    return [
        Violation(node=violation.node.value, path=path and path.value, message=violation.message)
        for violation, path in zip(found, paths, strict=True)
    ]
