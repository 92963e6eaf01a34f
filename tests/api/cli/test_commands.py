import csv
import io
import json
import subprocess
import sys

import pytest
from rule_records import cap, write_lines

QUOTED = {"passage": "p1", "evidence": {"text": "Two a year.\x1b[2J", "lead_ins": ["Cleanings:"]}}


def test_import_review_and_export(cli, tmp_path):
    rules = write_lines(tmp_path / "r.jsonl", cap("a", period_unit="year", **QUOTED), cap("b"))
    assert "2 added" in cli("rules", "import", rules, "--policy", "p").stderr
    cli("--author", "Ann", "rules", "accept", "--policy", "p", "a")
    cli("rules", "reject", "--policy", "p", "b")

    listed = cli("rules", "list", "--policy", "p").stdout
    assert "(D1110): at most 2 units per year.\n  > Cleanings:\n  > Two a year." in listed
    assert "\x1b" not in listed
    assert (
        "Ann  Accept rule a of p: version 1, accepted"
        in cli("rules", "show", "a", "--policy", "p").stdout
    )

    cli("rules", "edit", "a", "service=D1110,D1120", "period_unit=", "--policy", "p")
    (rule,) = map(json.loads, cli("rules", "export", "--policy", "p").stdout.splitlines())
    assert (rule["service"], rule.get("period_unit")) == (["D1110", "D1120"], None)


def test_a_refused_rule_can_be_taken_out_to_mend(cli, tmp_path):
    rules = write_lines(tmp_path / "r.jsonl", cap(min_age=21, max_age=18))
    assert "line 1" in cli("rules", "import", rules, "--policy", "p", status=1).stderr
    assert "above maximum age 18" in cli("rules", "refused", "--policy", "p").stdout
    cli("rules", "refused", "--policy", "p", "--out", tmp_path / "mend.jsonl")
    assert json.loads((tmp_path / "mend.jsonl").read_text())["min_age"] == 21


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["rules", "list", "--policy", "nope"], 1, 'no policy "nope"'),
        (["rules", "import", "absent.jsonl", "--policy", "p"], 1, "absent.jsonl: No such file"),
        (["rules", "accept", "--policy", "p"], 2, "either the ids of rules or --all"),
        (["query", "no-such-query"], 1, "neither a file nor a stored query"),
        (["init", "--bare"], 1, "a store with terms already"),
    ],
)
def test_errors_have_a_message_and_the_right_status(cli, arguments, status, message):
    done = cli(*arguments, status=status)
    assert message in done.stderr
    assert done.stdout == ""


def test_query_formats(cli, tmp_path):
    query = tmp_path / "q.rq"
    query.write_text(
        'SELECT ?code ?text ?n { icd9cm:003.0 skos:notation ?code VALUES (?text ?n) {("=1+1" -2)} }'
    )
    rows = list(csv.reader(io.StringIO(cli("query", query, "--format", "csv").stdout)))
    assert rows == [["code", "text", "n"], ["003.0", "'=1+1", "-2"]]
    (row,) = json.loads(cli("query", query, "--format", "json").stdout)["results"]["bindings"]
    assert row["text"] == {"type": "literal", "value": "=1+1"}
    assert "service:D1110 " in cli("query", "DESCRIBE service:D1110").stdout
    assert "001-009" in cli("query", "icd9-ancestors", "003.0").stdout


def test_the_command_line_starts_without_heavy_libraries():
    script = "import sys, benefitgraph.api.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "typer" in loaded.split()
    assert not {"torch", "numba", "polars", "rdflib", "numpy"} & set(loaded.split())


def test_editing_terms_and_undoing_it(cli):
    preview = cli("terms", "add", "service", "X1", "laser", "--parent", "cleanings", "--dry-run")
    assert "+ skos:broader service:cleanings" in preview.stdout
    assert "Revision 2" in cli("terms", "synonym", "D1110", "scrub").stderr
    assert "scrub" in cli("terms", "show", "D1110").stdout
    assert '+ skos:altLabel "scrub"' in cli("diff", 2).stdout
    cli("revert", 2)
    assert "Revert revision 2" in cli("log").stdout
