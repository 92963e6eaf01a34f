"""What a decision on a finding does to sums, lists and exports."""

import io
import re

import polars as pl
import pytest
from benefitgraph.api import BenefitGraph
from serving import serving

CLAIMS = """claim_id,member_id,service_date,code,amount,provider_id
twice,m1,2025-01-01,D1110,100,north
once,m2,2025-02-01,D0120,30,south
last,m3,2025-02-01,D0120,20,south
"""
RULES = [
    {"id": "never", "type": "non_coverage", "service": ["D1110", "D0120"]},
    {"id": "records", "type": "service_limitation", "service": ["D1110"]}
    | {"requires": ["documentation"]},
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    graph = BenefitGraph(store := tmp_path_factory.mktemp("decisions"), bare=True)
    graph.rules.add("p", RULES)
    with serving(store) as editor:
        editor.graph = graph
        yield editor


def check(client, policy, rules=RULES):
    client.graph.rules.add(policy, rules)
    client.graph.rules.accept(policy)
    started = client.post(f"/api/policies/{policy}/runs", files={"claims": ("a.csv", CLAIMS)})
    return client.finished(started)["result"]["id"]


def listed(client, run, query=""):
    page = client.get(f"/claims/runs/{run}/findings?{query}", status=200).text
    return re.findall(r'href="(/claims/runs/\w+/findings/\d+)[^"]*">(\w+) /', page)


def sums(client, run):
    (record,) = (each for each in client.get("/api/runs").json() if each["id"] == run)
    return record["summary"]["violation_amount"], record["summary"]["review_amount"]


def test_a_dismissed_finding_counts_nowhere_and_its_line_falls_to_the_next(client):
    run = check(client, "sums")
    assert sums(client, run) == ("150.00", "0.00")
    (gravest, _), *_ = listed(client, run)
    onward = client.post(gravest, data={"decision": "dismissed", "reason": "agreed"}, status=200)
    assert "Claim once" in onward.text

    assert sums(client, run) == sums(client, check(client, "sums")) == ("50.00", "100.00")
    for page in (f"/claims/runs/{run}", f"/api/runs/{run}/findings.html"):
        text = client.get(page, status=200).text
        assert (
            re.search(r"Violations.{0,200}?\$([\d.]+)", text.partition('tiles">')[2], re.S)[1]
            == "50.00"
        )
    assert "1 finding that investigators dismissed" in text
    standing = {("twice", "records"), ("once", "never"), ("last", "never")}
    for suffix, read in (
        ("parquet", pl.read_parquet),
        ("csv", pl.read_csv),
        ("xlsx", pl.read_excel),
    ):
        rows = read(io.BytesIO(client.get(f"/api/runs/{run}/findings.{suffix}").content))
        assert set(rows.select("claim_id", "rule_id").rows()) == standing
    assert client.get(f"/api/runs/{run}/findings?provider=north").json()["total"] == 1
    everything = pl.read_csv(client.get(f"/api/runs/{run}/decisions.csv").content)
    assert everything.filter(decision="dismissed")["decision_reason"].to_list() == ["agreed"]

    client.post(gravest, data={"decision": "confirmed", "reason": "unseen"}, status=409)
    client.post(gravest, data={"decision": "open", "was": "dismissed"}, status=200)
    assert sums(client, run) == ("150.00", "0.00")


def test_one_decision_on_a_list_spares_what_is_decided_already(client):
    run = check(client, "bulk")
    south = f"/claims/runs/{run}/findings?provider=south"
    (first, _), _ = listed(client, run, "provider=south")
    client.post(first, data={"decision": "confirmed", "reason": "seen"}, status=200)
    client.post(south, data={"decision": "dismissed", "reason": "r", "count": 2}, status=409)
    client.post(south, data={"decision": "dismissed", "reason": "r", "count": 1}, status=200)
    assert [claim for _, claim in listed(client, run, "decision=dismissed")] == ["last"]
    assert [claim for _, claim in listed(client, run, "provider=south")] == ["once"]


def test_claims_from_before_the_rules_do_not_pass_for_clean(client):
    run = check(client, "later", [RULES[0] | {"effective_from": "2030-01-01"}])
    page = client.get(f"/claims/runs/{run}", status=200).text
    assert "3 lines could not be judged" in page
    assert "No findings" not in page


def test_an_upload_that_was_left_is_listed_until_it_is_deleted(client):
    sent = client.post("/claims/upload", data={"policy": "p"}, files={"claims": ("b.csv", CLAIMS)})
    assert "b.csv is uploaded" in client.get("/claims").text
    client.post(sent.url.removeprefix(client.url), data={"policy": "p", "at": "x"}, status=422)
    discard = sent.url.removeprefix(client.url).replace("columns", "discard")
    assert "b.csv" not in client.post(discard, status=200).text
