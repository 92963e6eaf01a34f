"""Writes the small store by which the tests hold the store's format.

usage: python tools/build_store_fixture.py

Run it once for each format version. The archives of released versions must stay as they are.
"""

import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from benefitgraph.api import BenefitGraph, InputError, Term
from benefitgraph.kg.change import Change
from benefitgraph.kg.coding import Assignment, Coding
from benefitgraph.kg.codings import coding_triples
from benefitgraph.kg.nodes import term_node
from benefitgraph.kg.store import FORMAT_VERSION

ARCHIVE = Path(__file__).parents[1] / f"tests/fixtures/store-{FORMAT_VERSION}.zip"
TERMS = [
    Term("service", "cleanings", "cleanings", ("prophylaxis",), ranges=("D1110-D1120",)),
    Term("service", "D1110", "adult cleaning", parents=("cleanings",)),
    Term("diagnosis", "icd9cm:428", "heart failure", level="category"),
    Term("diagnosis", "icd9cm:428.0", "congestive", parents=("icd9cm:428",), level="subcategory"),
]
CODE = Assignment("428.0", "congestive", 0.9, ((4, 9),), "fixture")
CODING = Coding("n1", "icd9cm", (CODE,), ("428",), "fixture")


def rule(rule_id: str, text: str, **fields: object) -> dict[str, object]:
    span = {"condition": "service", "value": "cleanings", "start": 0, "end": 9, "text": "Cleanings"}
    evidence = {"text": text, "document": "plan.pdf", "page": 2, "spans": [span]}
    base = {"id": rule_id, "type": "service_limitation", "service": ["cleanings"]}
    return base | {"evidence": evidence, "confidence": 0.8} | fields


def fill(graph: BenefitGraph) -> None:
    graph.terms.add(TERMS)
    unlinked = {"service": ["polishing"]}
    rules = [
        rule("twice", "Cleanings: two a year.", max_units=3, period_unit="calendar_year"),
        rule("money", "Cleanings, polishing: $80.50.", max_amount="80.50", unlinked=unlinked),
        rule("never", "Cleanings are a benefit.", type="non_coverage", effective_from="2026-01-01"),
    ]
    graph.rules.add("plan", rules)
    graph.rules.edit("plan", "twice", {"max_units": 2})
    graph.rules.accept("plan", ["twice"])
    graph.rules.reject("plan", ["never"], reason="Misread")
    with suppress(InputError):
        graph.rules.add("plan", [rule("ages", "Cleanings from 21 to 5.", min_age=21, max_age=5)])
    # `coding.commit` would install all of ICD-9-CM.
    triples = coding_triples(CODING, lambda code: term_node("diagnosis", f"icd9cm:{code}"))
    graph.workspace.commit(Change(triples), "Code 1 note")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with BenefitGraph(folder, bare=True, author="ann") as graph:
            fill(graph)
        ARCHIVE.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
            # The database's own diagnostics name the machine.
            for path in sorted((folder / "graph").glob("[!L]*")):
                archive.write(path, path.relative_to(folder))


if __name__ == "__main__":
    main()
