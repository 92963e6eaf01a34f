"""The workbench at the server, without a browser. A write includes the page that follows it."""

import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..feature import Feature
from ..inputs import new_number
from ..inputs.claims import claims_file, plan_store
from ..inputs.notes import notes
from ..inputs.stores import copy_of, manual
from ..server import Server


def _of_manual(page: str, query: str = "") -> str:
    return f"/policies/{page}?policy=manual&{query}"


@dataclass(kw_only=True)
class Page(Feature):
    address: str
    usual: int = 200
    unit: str = "rules"
    repeats: int = 5

    def stocked(self) -> Path:
        return manual(self.size)

    def http(self, server: Server) -> None:
        server.get(self.address)


class FirstPage(Page):
    """Asked for as soon as a new server has printed its link."""

    def stocked(self) -> Path:
        return copy_of(manual(self.size))


class Decide(Page):
    def prepare(self) -> None:
        self.undecided = iter(range(10, self.size))

    def http(self, server: Server) -> None:
        seen = {"rule": f"r{next(self.undecided)}", "version": 1, "status": "proposed"}
        form = {"decision": "accept", "onward": self.address, "back": "/", **seen}
        server.post(_of_manual("decide"), data=form)


class SaveEdit(Page):
    def http(self, server: Server) -> None:
        version = server.get("/api/policies/manual/rules/r1").json()["version"]
        form = {"rule_id": "r1", "version": version, "type": "service_limitation"}
        form |= {"service": "10001", "max_units": 20 + version}
        server.post(_of_manual("edit", "rule=r1"), params={"back": self.address}, data=form)


@dataclass(kw_only=True)
class RunPage(Page):
    """Of a run in which every line is a finding."""

    usual: int = 30_000
    unit: str = "findings"

    def stocked(self) -> Path:
        return plan_store()

    def http(self, server: Server) -> None:
        server.get(_run(server, self.size) + self.address)


class Dismiss(RunPage):
    def prepare(self) -> None:
        self.undecided = iter(range(self.size))

    def http(self, server: Server) -> None:
        form = {"decision": "dismissed", "reason": "approved"}
        server.post(f"{_run(server, self.size)}/findings/{next(self.undecided)}", data=form)
        super().http(server)


@cache
def _run(server: Server, lines: int) -> str:
    run = server.job("/api/policies/nothing/runs", {"claims": claims_file("parquet", lines)})
    return f"/claims/runs/{run['id']}"


@dataclass(kw_only=True)
class NotePage(Feature):
    """Shows a coded note, or sends it to `address`."""

    address: str = ""
    repeats: int = 5

    def stocked(self) -> Path:
        return plan_store()

    def http(self, server: Server) -> None:
        page = _coded_note(server)
        form = {"draft": page.partition("draft=")[2], "budget": 5 + new_number() % 2, "billed": 486}
        if self.address:
            server.post(self.address, data=form)
        else:
            server.get(page)


@cache
def _coded_note(server: Server) -> str:
    form = {"text": notes(1, 300, seed=0)[0]["text"], "system": "icd9cm"}
    page = server.post("/coding", data=form).url.removeprefix(server.url)
    while "/jobs/" in page:
        time.sleep(0.2)
        page = server.get(page).url.removeprefix(server.url)
    return page


_REVIEW, _CONFLICTS = _of_manual("review"), _of_manual("conflicts")
_OTHER_PAGES = {
    "policies": "/policies",
    "text": _of_manual("text", "rule=r21"),
    "editor": _of_manual("edit", "rule=r1"),
    **{
        queue: _of_manual(queue)
        for queue in ("bulk", "unlinked", "missed", "refused", "editions", "documents", "conflicts")
    },
    "service": "/terms?kind=service&id=10050",
    "diagnosis": "/terms?kind=diagnosis&id=icd9cm:250.01",
    "statements": "/resource?iri=urn:benefitgraph:rule:manual:r1",
    "history": "/history",
    "commit": "/history/2",
}

FEATURES = [
    Page(name="page-review", address=_REVIEW),
    Page(name="page-search", address=_of_manual("review", "q=units+1002")),
    Page(name="page-terms", address="/terms?q=diabetes+renal", is_flat=True),
    Page(name="page-query", address="/query?stored=rules-for-code&value=10050", is_flat=True),
    *(Page(name=f"page-{n}", address=at, by_default=False) for n, at in _OTHER_PAGES.items()),
    Decide(name="page-accept", address=_REVIEW),
    SaveEdit(name="page-edit", address=_REVIEW),
    SaveEdit(name="page-edit-conflicts", address=_CONFLICTS),
    FirstPage(name="page-first", address=_REVIEW, repeats=1, warms_up=False, by_default=False),
    RunPage(name="run-chart", address="?by=provider"),
    RunPage(name="run-findings", address="/findings?provider=P7&month=2022-03"),
    RunPage(name="run-timeline", address="/findings/997"),
    Dismiss(name="run-dismiss", address=""),
    NotePage(name="note-show", by_default=False),
    NotePage(name="note-commit", address="/coding/note", by_default=False),
    NotePage(name="note-audit", address="/coding/audit", by_default=False),
]
