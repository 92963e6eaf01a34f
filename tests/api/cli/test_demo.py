import csv
from pathlib import Path

from serving import serve_command

VERDICTS = Path(__file__).parents[2] / "support/sample_verdicts.csv"


def test_the_demo_finds_what_the_sample_policy_says(cli, graph, tmp_path):
    shown = cli("demo", "--folder", tmp_path / "demo").stdout
    assert "Cleanings: at most 1 unit in any 6 months." in shown
    assert (tmp_path / "demo/report.html").exists()

    result = graph.check(tmp_path / "demo/claims.csv", "demo")
    findings = result.findings().filter("counts_in_total").collect()
    with VERDICTS.open() as file:
        verdicts = {(r["claim_id"], int(r["line"]), r["outcome"]) for r in csv.DictReader(file)}
    expected = {verdict for verdict in verdicts if verdict[2] != "payable"}
    assert set(findings.select("claim_id", "line", "outcome").rows()) == expected

    # A second run finds its rules there, and adds what the workbench shows.
    rules, store = graph.rules.of("demo"), graph.workspace.store.folder
    with serve_command(store, "--serve", "--folder", tmp_path / "demo", command="demo") as client:
        assert "Open the original" in client.get("/policies/review?policy=demo", status=200).text
        (run,) = client.get("/api/runs").json()
        assert run["summary"]["violation_lines"] == sum(v[2] == "violation" for v in expected)
        assert "claims.csv" in client.get(f"/claims/runs/{run['id']}", status=200).text
        note = client.get("/api/codings").json()["items"][0]["note_id"]
        assert "data-codes" in client.get("/coding/note", params={"id": note}, status=200).text
    assert graph.rules.of("demo") == rules
