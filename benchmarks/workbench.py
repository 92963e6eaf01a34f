"""Times the workbench's pages for policies, terms and queries, on a generated store.

usage: python benchmarks/workbench.py [RULES]
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benefitgraph.api import BenefitGraph
from benefitgraph.api.extraction import store_extraction
from benefitgraph.kg.passage import Passage
from benefitgraph.kg.rule import Extraction, Rule, Span

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from serving import Client, serving

PAGES, PASSAGES_PER_PAGE = 283, 12
RUNS = 7
FILLER = " Providers should keep the records that support each unit that they report." * 4


def fill(graph: BenefitGraph, size: int) -> list[Rule]:
    """A manual with a rule in every fifth passage, and a table of unit limits for the rest."""
    rng, passages, rules = random.Random(0), [], []
    for n in range(PAGES * PASSAGES_PER_PAGE):
        text, page = (
            f"{10_000 + n} is limited to 2 units a day.{FILLER}",
            n // PASSAGES_PER_PAGE + 1,
        )
        start = n * 400
        passages.append(Passage(f"p{n}", text, "manual.pdf", page, start, start + len(text)))
    for n in range(size):
        code, source = str(10_000 + n), passages[5 * n] if 5 * n < len(passages) else None
        conditions = {"service": (code,), "max_units": rng.randint(1, 9), "period_unit": "day"}
        rules.append(
            Rule(
                f"r{n}",
                "service_limitation",
                conditions,
                unlinked={"program": (f"waiver {n}",)} if source and n % 4 == 0 else {},
                passage=source,
                spans=(Span("service", code, 0, 5, source.text[:5]),) if source else (),
                confidence=rng.random(),
            )
        )
    missed = {passage.id: "It reads like a rule." for passage in passages[1::10]}
    store_extraction(graph.workspace, "manual", passages, Extraction(rules, missed))
    return rules


def report(what: str, act: Callable[[int], object]) -> None:
    times = []
    for run in range(RUNS + 1):
        start = time.perf_counter()
        act(run)
        times.append((time.perf_counter() - start) * 1000)
    print(f"{what:<52}{times[0]:>10,.0f}{statistics.median(times[1:]):>10,.0f}", flush=True)


def measure(client: Client, passage: str) -> None:
    def page(what: str, address: str) -> None:
        report(what, lambda _: client.get(address, status=200))

    def review(name: str, query: str = "") -> str:
        return f"/policies/{name}?policy=manual&{query}"

    def decide(decision: str, number: int, onward: str) -> None:
        seen = {"rule": f"r{number}", "version": 1, "status": "proposed", "back": "/"}
        data = {"decision": decision, "onward": onward, **seen}
        client.post(review("decide"), data=data, status=200)

    def save(run: int, back: str = "") -> None:
        data = {"rule_id": "r1", "version": run + 1, "type": "service_limitation"}
        data |= {"service": "10001", "max_units": 20 + run}
        client.post(review("edit", "rule=r1"), params={"back": back}, data=data, status=200)

    print(f"{'ms, each write with the page that follows it':<52}{'first':>10}{'median':>10}")
    page("all policies", "/policies")
    page("rules, least certain first", review("review"))
    page("a link to one rule", review("review", "rule=r500"))
    page("next rule's text", review("text", "rule=r501"))
    page("search the rules", review("review", "q=units+1020"))
    report("accept", lambda run: decide("accept", 10 + run, review("review")))
    page("the editor", review("edit", "rule=r1"))
    report("save an edit", save)
    page("draft a rule from text", review("edit", f"passage={passage}"))
    page("preview a bulk acceptance", review("bulk"))
    for queue in ("unlinked", "missed", "refused", "editions", "documents", "conflicts"):
        page(queue, review(queue))
    report("reject, then conflicts", lambda run: decide("reject", 30 + run, review("conflicts")))
    report("save an edit, then conflicts", lambda run: save(RUNS + 1 + run, review("conflicts")))
    page("suggest services", "/terms/search?kind=service&q=clean")
    page("search all terms", "/terms?q=diabetes+renal")
    page("a service", "/terms?kind=service&id=10500")
    page("a diagnosis", "/terms?kind=diagnosis&id=icd9cm:250.01")
    edit = {"action": "synonyms", "id": "D1110", "synonyms": "polish"}
    report("preview a term edit", lambda _: client.post("/terms/edit", data=edit, status=200))
    page("a stored query", "/query?stored=rules-for-code&value=10500")
    page("a rule's statements and history", "/resource?iri=urn:benefitgraph:rule:manual:r1")
    page("the history", "/history")
    page("the commit that added all rules", "/history/2")


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        graph = BenefitGraph(Path(scratch) / "store")
        passage = fill(graph, size)[0].passage
        with serving(Path(scratch) / "store") as client:
            measure(client, passage.fingerprint)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 15_000)
