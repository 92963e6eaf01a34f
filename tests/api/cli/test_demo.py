import csv
from pathlib import Path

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

    revision = graph.revision
    assert graph.extract(tmp_path / "demo/policy.pdf", "demo").added == []
    assert graph.revision == revision
