"""Parameters and checks that several routes share."""

from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from fastapi import Depends, Path, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ..errors import or_not_found
from ..service import AsReader

Item = TypeVar("Item")

# For every list in a body. An error for each of its items would take a thousand times its size.
Many = Annotated[list[Item], Field(fail_fast=True)]
# The guard leaves the path of an API route encoded.
Segment = Annotated[str, AfterValidator(unquote), Path(description="Percent-encoded.")]
DryRun = Annotated[bool, Query(description="Judge the change and show it, but store nothing.")]
Offset = Annotated[int, Query(ge=0, le=2**31)]
Limit = Annotated[int, Query(ge=1, le=10_000)]


class Stated(BaseModel):
    """A request's body. A misspelt field is refused, since ignoring it would change the meaning."""

    model_config = ConfigDict(extra="forbid")


def _stored_policy(graph: AsReader, policy: Segment) -> str:
    with graph, or_not_found():
        return graph.policy(policy).name


StoredPolicy = Annotated[str, Depends(_stored_policy)]


def gives(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """Documents an answer that is a file."""
    return {200: {"content": {media_type: {} for media_type in media_types}}}
