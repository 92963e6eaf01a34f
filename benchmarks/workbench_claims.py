"""Times the workbench's claims and coding pages, on a run in which nearly every line is a finding.

usage: python benchmarks/workbench_claims.py [LINES]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from benefitgraph.api import BenefitGraph
from claims import claim_lines, code_name, write_parquet
from workbench import Client, report, serving

CODES = 300
NOTES = Path(__file__).parents[1] / "api" / "samples" / "notes.jsonl"


def finished(client: Client, job_page: str) -> str:
    """Where a job leads once it is done."""
    while "/jobs/" in (address := client.get(job_page).url):
        time.sleep(0.2)
    return address.removeprefix(client.url)


def measure(client: Client, claims: Path) -> None:
    def page(what: str, address: str) -> None:
        report(what, lambda _: client.get(address).raise_for_status())

    def started(address: str, **form: object) -> str:
        return finished(client, client.post(address, **form).url.removeprefix(client.url))

    with claims.open("rb") as file:
        columns = client.post("/claims/upload", data={"policy": "p"}, files={"claims": file}).url
    upload = columns.partition("upload=")[2].partition("&")[0]
    page("confirm the columns", columns.removeprefix(client.url))
    run = started(f"/claims/columns?upload={upload}", data={"policy": "p"})
    print(f"{client.get('/api/runs').json()[0]['summary']['violation_lines']:,} findings")
    for by in ("rule", "provider", "month"):
        page(f"amount at risk by {by}", f"{run}?by={by}")
    for query in ("page=1", "page=5000", "rule=r7", "provider=P7&month=2022-03", "decision=open"):
        page(f"findings, {query}", f"{run}/findings?{query}")
    report("a finding with its timeline", lambda n: client.get(f"{run}/findings/{n * 9973}"))
    decision = {"decision": "dismissed", "reason": "approved"}

    def dismiss(row: int) -> None:
        client.post(f"{run}/findings/{row}", data=decision, status=200)

    report("dismiss a finding", dismiss)
    report("dismiss one, then the sums", lambda n: (dismiss(100 + n), client.get(run, status=200)))

    text = json.loads(NOTES.read_text().splitlines()[0])["text"]
    note = started("/coding", data={"text": text, "system": "icd9cm"})
    page("a coded note", note)
    draft = {"draft": note.partition("draft=")[2]}
    report(
        "commit its codes", lambda n: client.post("/coding/note", data=draft | {"budget": n + 5})
    )
    report("audit it", lambda _: client.post("/coding/audit", data=draft | {"billed": "486"}))


def main(lines: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        graph = BenefitGraph(Path(scratch) / "store")
        rules = [
            {"id": f"r{n}", "type": "non_coverage", "service": code_name(n)} for n in range(CODES)
        ]
        graph.rules.add("p", rules)
        graph.rules.accept("p")
        claims = write_parquet(
            Path(scratch) / "claims.parquet", claim_lines(lines, lines // 20, CODES)
        )
        with serving(Path(scratch) / "store") as client:
            print(f"{'ms':<52}{'first':>10}{'median':>10}")
            measure(client, claims)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
