"""What a running server holds, and how a route asks for it."""

import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, UploadFile

from ...reasoning.claims.readers.records import Record
from ...reasoning.claims.results import CheckOptions
from ..claims import Checker
from ..facade import BenefitGraph
from ..index import Index
from .drafts import Drafts
from .folders import private_folder, scratch_folder
from .fresh import Fresh
from .jobs import Jobs
from .limits import Limits
from .notices import routing_warnings
from .runs.keeping import Runs
from .runs.records import CheckSettings
from .sparql.queries import Queries
from .tokens import Role, User
from .uploads import Upload


class Checkers:
    """Compiled policies, kept while the store stays as it is."""

    def __init__(self, graph: BenefitGraph) -> None:
        self._graph = graph
        self._checker_for = lru_cache(maxsize=8)(self._new_checker)
        # A plan fills its own caches as it goes.
        self._lock = threading.Lock()

    def check_claim(
        self,
        policy: str,
        lines: Sequence[Record],
        history: Sequence[Record],
        settings: CheckSettings,
    ) -> tuple[Checker, list[dict[str, Any]]]:
        """The findings, and the checker that knows their revision and what was not checked."""
        checker = self._checker_for(policy, settings.at, settings.options).get()
        with self._lock:
            return checker, checker.check_claim(lines, history=history)

    def _new_checker(self, policy: str, at: int | None, options: CheckOptions) -> Fresh[Checker]:
        graph = self._graph
        return Fresh(graph.workspace.store, lambda: graph.checker(policy, at=at, **asdict(options)))


@dataclass(frozen=True)
class Service:
    graph: BenefitGraph
    limits: Limits
    # Lasts: tokens, runs, and whatever else must stay out of the graph.
    private: Path
    # Is deleted when the server stops.
    scratch: Path
    jobs: Jobs
    runs: Runs
    checkers: Checkers
    queries: Queries
    index: Index
    drafts: Drafts = field(default_factory=Drafts)

    def erase_note(self, graph: BenefitGraph, note_id: str) -> None:
        """From the graph, and from what the server remembers."""
        self.drafts.forget(note_id)
        graph.coding.erase([note_id])
        self.jobs.forget_finished("code")

    def upload(self, **fields: Sequence[UploadFile]) -> Upload:
        return Upload.save(self.scratch, **fields)


@contextmanager
def open_service(graph: BenefitGraph, limits: Limits) -> Iterator[Service]:
    store = graph.workspace.store
    with ExitStack() as stack:
        stack.enter_context(routing_warnings())
        stack.enter_context(store.kept_open())
        private, scratch = private_folder(store), stack.enter_context(scratch_folder(store))
        jobs = stack.enter_context(closing(Jobs(limits.queued_jobs)))
        queries = stack.enter_context(closing(Queries(store, scratch, limits)))
        runs, checkers = Runs(private), Checkers(graph)
        yield Service(graph, limits, private, scratch, jobs, runs, checkers, queries, Index(store))


async def _service(request: Request) -> Service:
    return request.state.service


async def _user(request: Request) -> User:
    return request.state.user


def graph_for(request: Request, role: Role) -> BenefitGraph:
    """The facade under the user's name, if the user has this role."""
    user: User = request.state.user
    if not user.may(role):
        raise HTTPException(403, f"This needs the role {role}, and your token has {user.role}.")
    return request.state.service.graph.acting_as(user.name)


def _needing(role: Role) -> Callable[[Request], Awaitable[BenefitGraph]]:
    async def graph(request: Request) -> BenefitGraph:
        return graph_for(request, role)

    return graph


Served = Annotated[Service, Depends(_service)]
CurrentUser = Annotated[User, Depends(_user)]
AsReader = Annotated[BenefitGraph, Depends(_needing(Role.READER))]
AsReviewer = Annotated[BenefitGraph, Depends(_needing(Role.REVIEWER))]
AsEditor = Annotated[BenefitGraph, Depends(_needing(Role.EDITOR))]
