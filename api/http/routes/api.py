"""All routes under /api."""

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from ..bodies import bounded_json
from ..errors import Failure
from ..limits import Limits
from ..service import AsReader, CurrentUser, Served
from ..tokens import Role
from . import checks, coding, graph, jobs, policies, rules, terms

_FAILURES = {
    400: "The input was refused.",
    401: "There is no valid token.",
    403: "The token lacks the role, or the request comes from another site.",
    404: "There is no such thing.",
    413: "The request is past the size limit.",
    415: "The body is compressed.",
    422: "The request does not fit its schema, or the gate refused the change.",
    429: "Too much work is waiting.",
}

api = APIRouter(
    prefix="/api",
    # The guard has checked the token by now. HTTPBearer only tells the OpenAPI document of it.
    dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(bounded_json)],
    responses={status: {"model": Failure, "description": why} for status, why in _FAILURES.items()},
    generate_unique_id_function=lambda route: route.name,
)


class About(BaseModel):
    user: str
    role: Role
    revision: int
    limits: Limits


@api.get("", tags=["server"])
def about(facade: AsReader, user: CurrentUser, service: Served) -> About:
    return About(user=user.name, role=user.role, revision=facade.revision, limits=service.limits)


for subject in (policies, rules, checks, coding, terms, graph, jobs):
    api.include_router(subject.router)
