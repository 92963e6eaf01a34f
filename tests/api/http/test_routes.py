import csv
import io
import json

import pytest
from benefitgraph.api import BenefitGraph
from benefitgraph.api.http.notices import routing_warnings
from rule_records import cap
from serving import serving

CLAIMS = "claim_id,member_id,service_date,code,amount,provider_id\n" + "".join(
    f"c{day},m1,2025-01-0{day},D1110,50,dr\n" for day in (1, 2, 3)
)


@pytest.fixture
def policy(client, request):
    """The path of a new policy with the rule r1, under a name that needs escaping."""
    path = f"/api/policies/{request.node.originalname}%2F100%25"
    client.post(f"{path}/rules", json=[cap(period_unit="lifetime")], status=200)
    return path


def review(client, policy, decision, status=200, **as_read):
    body = {"decision": decision, "rules": [{"id": "r1", "version": 1} | as_read]}
    return client.post(f"{policy}/reviews", json=body, status=status)


def test_the_second_of_two_reviewers_gets_a_conflict(client, with_role, policy):
    ann, edit = with_role("reviewer", "Ann"), {"version": 1, "changes": {"max_units": 3}}
    edited = ann.patch(f"{policy}/rules/r1", json=edit, status=200).json()
    assert (edited["version"], edited["max_units"]) == (2, 3)
    assert "Ann" in client.patch(f"{policy}/rules/r1", json=edit, status=409).text
    review(client, policy, "accept", 409)
    review(ann, policy, "reject", version=2)
    body = {"decision": "accept", "rules": [{"id": "r1", "version": 2, "status": "proposed"}]}
    client.post(f"{policy}/reviews", json=body, status=409)
    client.post(f"{policy}/rules", json=[cap()], status=409)
    history = client.get(f"{policy}/rules/r1/history").json()
    assert [step["commit"]["author"] for step in history] == ["owner", "Ann", "Ann"]
    assert history[-1]["rule"]["reviewed_by"] == "Ann"


def test_a_refused_edit_names_the_property_and_a_misspelt_field_the_nearest(client, policy):
    def edit(status, **changes):
        body = {"version": 1, "changes": changes}
        return client.patch(f"{policy}/rules/r1", json=body, status=status).json()

    assert edit(422, max_age=-1)["violations"][0]["path"].endswith("#maxAge")
    assert '"max_units"' in edit(400, max_unit=1)["detail"]
    assert client.get(f"{policy}/refused").json()[0]["candidate"]["max_age"] == -1


def test_one_claim_is_checked_against_the_rules_as_they_are_now(client, policy):
    claim = {"lines": list(csv.DictReader(io.StringIO(CLAIMS)))}
    assert "no accepted rule" in client.post(f"{policy}/checks", json=claim, status=400).text
    review(client, policy, "accept")
    (finding,) = client.post(f"{policy}/checks", json=claim, status=200).json()["findings"]
    assert (finding["claim_id"], finding["amount_at_risk"]) == ("c3", "50.00")
    client.patch(f"{policy}/rules/r1", json={"version": 1, "changes": {"max_units": 1}})
    review(client, policy, "accept", version=2)
    assert len(client.post(f"{policy}/checks", json=claim).json()["findings"]) == 2


def test_a_run_outlasts_its_server_and_can_be_deleted(client, folder, policy):
    review(client, policy, "accept")
    files = {"claims": ("../../may.csv", CLAIMS.replace("code", "what") + "c4,m1,soon,D1110,5,dr")}
    settings = {"column_map": "code=what", "set_aside": True}
    record = client.finished(client.post(f"{policy}/runs", files=files, data=settings))["result"]
    assert record["summary"]["violation_lines"] == 1
    run = f"/api/runs/{record['id']}"
    with serving(folder) as later:
        assert later.get(f"{run}/findings?outcome=violation").json()["total"] == 1
        names = ["findings.csv", "findings.html", "findings.jsonl", "rejects.csv"]
        texts = [later.get(f"{run}/{name}", status=200).text for name in names]
        assert "c3" in texts[0]
        assert "may.csv" in texts[-1]
        assert not any("upload-" in text for text in (*texts, json.dumps(record)))
        assert later.get(f"{run}/findings.xlsx", status=200).content.startswith(b"PK")
        later.get(f"{run}/duplicates.csv", status=200)
        later.delete(run, status=204)
    assert record["id"] not in client.get("/api/runs").text
    assert not list(folder.rglob("may.csv"))


def test_a_failed_job_names_the_users_file_and_leaves_nothing(client, folder, policy):
    review(client, policy, "accept")
    files = {"claims": ("june.csv", CLAIMS + "c4,m1,soon,D1110,5,dr")}
    job = client.finished(client.post(f"{policy}/runs", files=files))
    assert job["error"]["detail"].startswith("june.csv, row 5")
    assert not list(folder.rglob("june.csv"))


def test_a_path_is_no_upload(client, folder, policy):
    client.post(f"{policy}/runs", files={"claims": (None, str(folder / "lock"))}, status=422)


def test_a_document_is_extracted_and_its_rules_exported_and_imported(client):
    files = {"documents": ("plan.md", "D0274 is limited to once every 12 months.")}
    options = {"method": "rule", "classifier": False}
    job = client.finished(client.post("/api/policies/new/extractions", files=files, data=options))
    (rule,) = client.get("/api/policies/new/rules").json()["items"]
    assert job["result"]["proposed"] == [rule["id"]]
    assert (rule["max_units"], rule["evidence"]["document"]) == (1, "plan.md")
    files = {"file": ("rules.jsonl", client.get("/api/policies/new/export").content)}
    job = client.finished(client.post("/api/policies/copy/imports", files=files))
    assert job["result"]["added"] == 1
    assert client.get("/api/policies/copy/problems", status=200).json() == []


def test_terms_are_edited_previewed_and_reverted(client):
    group = {"kind": "service", "id": "polishing", "label": "Polishing"}
    client.post("/api/terms", json=[group], status=200)
    moved = {"parents": ["polishing"]}
    preview = client.put("/api/terms/service/D1110/parents?dry_run=true", json=moved).json()
    assert preview["commit"] is None
    assert {"policy": "p", "id": "r1"} in preview["touched_rules"]
    commit = client.put("/api/terms/service/D1110/parents", json=moved).json()["commit"]
    assert "D1110" in client.get("/api/queries/group-members?value=polishing").text
    assert "in use" in client.delete("/api/terms/service/polishing", status=400).text
    client.post(f"/api/commits/{commit['revision']}/revert", status=200)
    assert client.get("/api/terms/service/polishing").json()["children"] == []
    assert "D1110" not in client.get("/api/queries/group-members?value=polishing").text
    files = {"file": ("mine.csv", "kind,id,label\nprogram,gold,Gold plan")}
    assert client.finished(client.post("/api/terms/imports", files=files))["result"]["added"] == 1
    assert [term["id"] for term in client.get("/api/terms?q=gold").json()] == ["gold"]


def test_an_ontology_file_gives_its_warning_and_cannot_name_a_model(client, monkeypatch):
    def imported(turtle):
        return client.finished(
            client.post("/api/ontology/imports", files={"file": ("a.ttl", turtle)})
        )

    monkeypatch.setenv("PATH", "")
    exported = client.get("/api/ontology.ttl").text
    # pytest has put its own collector of warnings in the place of the server's.
    with routing_warnings():
        job = imported(exported + "<urn:x:Plan> a owl:Class ; rdfs:subClassOf bg:Policy .")
    assert "Java was not found" in job["warnings"][0]
    job = imported(exported + '<urn:benefitgraph:store> bg:defaultRuleModel "folder" .')
    assert "settings" in job["error"]["detail"]


def test_a_remote_store_is_served_too(server_url, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert BenefitGraph(server_url, bare=True).revision == 1
    with serving(server_url) as client:
        assert not client.select("ASK { GRAPH <urn:x:g> { ?s ?p ?o } }")
        client.update("INSERT DATA { GRAPH <urn:x:g> { <urn:x:a> <urn:x:b> 1 } }")
        assert client.select("ASK { GRAPH <urn:x:g> { ?s ?p ?o } }")
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path / "another"))
    assert BenefitGraph(server_url).query("ASK { GRAPH <urn:x:g> { ?s ?p ?o } }")
