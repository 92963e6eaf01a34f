"""Times the store, the gate and the stored queries, beside validation of the whole graph.

usage: python benchmarks/graph.py [RULES]
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import pyshacl
import rdflib
import reasonable
from benefitgraph.api import BenefitGraph
from benefitgraph.kg.store import SCHEMA
from benefitgraph.queries.catalog import stored_queries
from benefitgraph.reasoning.rdf import rdflib_triples

RULES_PER_POLICY = 200


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(what: str, taken: float) -> None:
    print(f"{what:<62}{taken * 1000:>10,.0f} ms", flush=True)


def random_rule(rng: random.Random, codes: list[str], number: int) -> dict[str, Any]:
    evidence = {"text": f"Limit {number} of this manual.", "document": "manual.pdf"}
    rule = {"id": f"r{number}", "passage": f"p{number}", "evidence": evidence, "confidence": 0.9}
    services = rng.sample(codes, rng.randint(1, 3))
    period = {"period_amount": rng.choice([6, 12, 36]), "period_unit": "month"}
    limitation = {"type": "service_limitation", "service": services}
    pair = {"payable_service": services, "not_payable_service": [rng.choice(codes)]}
    return rule | rng.choice(
        [
            limitation | period | {"max_units": rng.randint(1, 4)},
            limitation | period | {"max_units": 1, "per": ["tooth"], "max_age": 20},
            limitation | {"requires": ["prior_authorization"]},
            {"type": "non_coverage", "service": services},
            {"type": "mutual_exclusion", **pair},
        ]
    )


def validate_whole_graph(graph: BenefitGraph) -> None:
    """What a gate without neighbourhoods would run on each commit."""
    store = graph.workspace.store
    shapes, data = rdflib.Graph(), rdflib.Graph()
    shapes += rdflib_triples(store.about(None, SCHEMA))
    data += shapes
    data += rdflib_triples(store.about(None))
    data.remove((None, None, rdflib.OWL.FunctionalProperty))

    def validate() -> None:
        pyshacl.validate(data, shacl_graph=shapes)
        reasoner = reasonable.PyReasoner()
        reasoner.from_graph(data)
        reasoner.reason()

    report("pySHACL and OWL RL on the whole graph", seconds(validate))


def main(size: int) -> None:
    rng, numbers = random.Random(0), count()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "store"
        command = [Path(sys.executable).with_name("benefitgraph"), "--store", folder]

        def run(*arguments: str) -> None:
            subprocess.run([*command, *arguments], check=True, capture_output=True)

        report("command: init", seconds(lambda: run("init")))
        report("command: --help", seconds(lambda: run("--help"), 5))
        report("command: query policies", seconds(lambda: run("query", "policies"), 5))
        with BenefitGraph(folder) as graph:
            codes = [term.id for term in graph.terms.terminology() if term.is_billable_service]

            def add(rules: int, policy: str = "p") -> None:
                records = [random_rule(rng, codes, next(numbers)) for _ in range(rules)]
                graph.rules.add(policy, records)

            add(100)
            report("commit one rule to 100 rules", seconds(lambda: add(1), 31))
            policies = [f"p{n}" for n in range(size // RULES_PER_POLICY)]
            taken = seconds(lambda: [add(RULES_PER_POLICY, policy) for policy in policies])
            report(f"commit {size:,} rules", taken)
            report(f"commit one rule to {size:,} rules", seconds(lambda: add(1), 31))
            for name, stored in stored_queries().items():
                if stored.parameter == "policy":
                    ask = partial(graph.query, name, value="p0")
                    report(f"query {name}, one policy of {RULES_PER_POLICY} rules", seconds(ask, 5))
                report(f"query {name}", seconds(partial(graph.query, name), 3))
            validate_whole_graph(graph)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
