"""Schemathesis sends generated requests to every operation of a real server."""

import os
import subprocess
import sys
from pathlib import Path

EXAMPLES = int(os.environ.get("BENEFITGRAPH_FUZZ_EXAMPLES", "3"))

# Real names, so that requests get past the look-ups.
CONFIG = """
[parameters]
"path.policy" = "p"
"path.rule_id" = "r1"
"path.kind" = "service"
"path.term_id" = "D1110"
"path.run_id" = "{run}"
"path.system" = "icd9cm"
"""


def test_no_request_breaks_the_server_or_its_schema(client, tmp_path, caplog):
    accept = {"decision": "accept", "rules": [{"id": "r1", "version": 1}]}
    client.post("/api/policies/p/reviews", json=accept, status=200)
    files = {"claims": ("a.csv", "member_id,service_date,code\n" + "m,2025-01-01,D1110\n" * 3)}
    run = client.finished(client.post("/api/policies/p/runs", files=files))["result"]["id"]
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(run=run))
    checks = ["not_a_server_error", "status_code_conformance", "content_type_conformance"]
    checks += ["response_schema_conformance"]
    command = [Path(sys.executable).with_name("schemathesis"), "run"]
    command += [
        f"{client.url}/api/openapi.json",
        "--header",
        f"Authorization: Bearer {client.token}",
    ]
    command += ["--checks", ",".join(checks), "--phases", "examples,fuzzing", "--seed", "1"]
    command += ["--max-examples", str(EXAMPLES), "--no-shrink", "--suppress-health-check", "all"]
    # Deleting the run would leave the other operations nothing to read.
    command += ["--exclude-operation-id", "delete_run"]
    # These load a coder, which is too slow for a quick run.
    command += ["--exclude-path-regex", "/coding/"] * (EXAMPLES < 10)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    for job in client.get("/api/jobs").json():
        client.get(f"/api/jobs/{job['id']}?wait=60", status=200)
    assert "Unexpected" not in caplog.text
