"""Times /sparql beside the bare engine, then runs many clients against one server.

usage: python benchmarks/serving.py [SECONDS [CLIENTS]]
"""

import http.client
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pyoxigraph
from benefitgraph.api import BenefitGraph
from benefitgraph.kg.store import VISIBLE
from benefitgraph.ontology.namespaces import PREFIXES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from concurrent_clients import run_clients
from serving import Client, serve_command

RUNS = 500
QUERIES = {
    "one label": "SELECT ?label { service:D1110 skos:prefLabel ?label }",
    "ancestors of a code": """SELECT ?group ?label {
        icd9cm:250.01 skos:broaderTransitive ?group . ?group skos:prefLabel ?label }""",
}


def milliseconds(work: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return times


def time_queries(client: Client, snapshot: Path) -> None:
    database = pyoxigraph.Store.read_only(str(snapshot / "graph"))

    def bare(query: str) -> object:
        results = database.query(query, prefixes=PREFIXES, default_graph=list(VISIBLE))
        return results.serialize(format=pyoxigraph.QueryResultsFormat.JSON)

    def served(query: str) -> bytes:
        connection.request("GET", "/sparql?" + urlencode({"token": client.token, "query": query}))
        return connection.getresponse().read()

    print(
        f"{'median of ' + str(RUNS) + ', ms':<24}{'engine':>9}{'/sparql':>9}{'added':>9}{'p95':>9}"
    )
    with closing(http.client.HTTPConnection(urlsplit(client.url).netloc)) as connection:
        for name, query in QUERIES.items():
            assert served(query) == bare(query)
            alone, through = (milliseconds(partial(ask, query)) for ask in (bare, served))
            engine, whole = statistics.median(alone), statistics.median(through)
            slow = statistics.quantiles(through, n=20)[-1]
            print(f"{name:<24}{engine:>9.2f}{whole:>9.2f}{whole - engine:>9.2f}{slow:>9.2f}")


def main(seconds: int = 60, clients: int = 16) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, snapshot = Path(scratch, "store"), Path(scratch, "snapshot")
        with BenefitGraph(folder) as graph:
            graph.workspace.store.snapshot(snapshot)
        with serve_command(folder) as client:
            time_queries(client, snapshot)
            end = time.monotonic() + seconds
            tally = run_clients(
                client, folder, clients=clients, goes_on=lambda _: time.monotonic() < end
            )
        violations = graph.history.validate()
    print(f"\n{clients} clients, and one writer beside the server, for {seconds} s")
    for (kind, status), count in sorted(tally.requests.items()):
        print(f"  {kind:<10}{status:>5}{count:>9,}")
    for kind, taken in tally.seconds.items():
        print(f"  {kind:<10}median {statistics.median(taken):.2f} s, slowest {max(taken):.2f} s")
    print(f"increments acknowledged {tally.acknowledged:,}, stored {tally.stored:,}")
    print(f"failed requests {len(tally.failures)}, violations in the store {len(violations)}")
    sys.exit(bool(tally.failures or violations or tally.stored != tally.acknowledged))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
