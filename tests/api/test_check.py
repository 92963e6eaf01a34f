import csv
import json
from datetime import date
from decimal import Decimal

import pytest
from benefitgraph.api import InputError
from benefitgraph.reasoning.claims.outputs.writing import write_duplicates, write_findings

HALF_YEARLY = {
    "id": "cleanings",
    "type": "service_limitation",
    "service": ["D1110"],
    "max_units": 1,
    "period_amount": 6,
    "period_unit": "month",
}
CLAIMS = """claim_id,member_id,service_date,code,amount,provider_id
c1,m1,2025-01-10,D1110,80,p1
c2,m1,2025-04-10,D1110,80.50,p2
c3,m2,2025-04-10,D0120,30,p1
"""


def adopt(graph, policy, *rules):
    graph.rules.add(policy, rules)
    graph.rules.accept(policy)


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture
def claims(graph, tmp_path):
    adopt(graph, "plan", HALF_YEARLY)
    return write(tmp_path, "claims.csv", CLAIMS)


def test_files_give_findings_and_totals(graph, claims):
    result = graph.check(claims, "plan")
    assert result.findings().collect()["claim_id"].to_list() == ["c2"]
    summary = result.summary()
    assert (summary.lines, summary.violation_amount) == (3, Decimal("80.50"))
    assert (summary.untouched_lines, summary.untouched_paid) == (1, 30)
    assert result.summary("p1").violation_lines == 0
    assert result.lines_judged == {"cleanings": 2}
    assert result.revision == str(graph.revision)


def test_members_and_history_are_used(graph, claims, tmp_path):
    adopt(
        graph, "plan", {"id": "adults", "type": "non_coverage", "service": ["D0120"], "max_age": 17}
    )
    members = write(tmp_path, "members.csv", "member_id,birth_date\nm2,2020-01-01\n")
    history = write(tmp_path, "old.csv", "member_id,service_date,code\nm1,2024-10-01,D1110\n")
    result = graph.check(claims, "plan", members=members, history=history)
    found = result.findings().collect().select("claim_id", "outcome").rows()
    assert found == [("c1", "violation"), ("c3", "violation")]


def test_an_end_date_is_read_from_a_table(graph, claims):
    claims.write_text(
        "Member ID,Service From Date,Service To Date,code,units\n"
        "m1,2025-01-01,2025-12-31,D1110,2\nm2,2025-01-01,2025-01-01,D1110,2\n"
    )
    result = graph.check(claims, "plan")
    assert result.findings().collect()["outcome"].to_list() == ["review", "violation"]


def test_one_claim_with_its_history(graph, claims):
    checker = graph.checker("plan")
    visit = {"member_id": "m1", "code": "D1110", "service_date": date(2025, 4, 10)}
    earlier = visit | {"claim_id": "c1", "service_date": "2025-01-10"}
    (found,) = checker.check_claim([visit], history=[earlier])
    assert (found["earlier_lines"], found["next_payable_date"]) == ("c1/1", date(2025, 7, 10))
    assert checker.check_claim([visit]) == checker.check_claim([]) == []


def test_proposed_rules_run_only_as_a_what_if(graph, claims):
    graph.rules.add("draft", [HALF_YEARLY])
    with pytest.raises(InputError, match=r"no accepted rule.*1 proposed"):
        graph.check(claims, "draft")
    result = graph.checker("draft", include_proposed=True).check_files(claims)
    assert result.summary().violation_lines == 1


def test_a_past_revision_gives_its_own_findings(graph, claims):
    then = graph.revision
    adopt(graph, "plan", HALF_YEARLY | {"max_units": 2})
    assert graph.check(claims, "plan").summary().violation_lines == 0
    result = graph.checker("plan", at=then).check_files(claims)
    assert (result.summary().violation_lines, result.revision) == (1, str(then))


def test_the_command_shows_findings_and_rules_not_checked(cli, graph, claims):
    adopt(graph, "plan", HALF_YEARLY | {"id": "vague", "unlinked": {"place": ["a ship"]}})
    done = cli("check", claims, "--policy", "plan", "--fail-on-violation", status=3)
    assert "claim c2 line 1" in done.stdout and "Next payable on 2025-07-10" in done.stdout
    assert "$80.50 at risk" in done.stderr and 'vague: Place "a ship"' in done.stderr


def test_the_command_maps_rejects_and_cuts_to_a_provider(cli, claims, tmp_path):
    claims.write_text(CLAIMS.replace("code", "Zork") + "c4,m1,someday,D1110,1,p1\n")
    out, rejects = tmp_path / "found.csv", tmp_path / "rejects.csv"
    options = [
        "--map",
        "code=Zork",
        "--rejects",
        rejects,
        "--provider",
        "p1",
        "--fail-on-violation",
    ]
    done = cli("check", claims, "--policy", "plan", "--out", out, *options)
    assert rows(out) == [] and len(rows(rejects)) == 1
    assert '"Zork" as code' in done.stderr and not done.stdout


def test_the_command_compares_two_policies(cli, graph, claims):
    adopt(graph, "generous", HALF_YEARLY | {"max_units": 2})
    done = cli("check", claims, "--policy", "plan", "--compare", "generous")
    assert "plan: violation" in done.stdout and "generous: payable" in done.stdout


def test_the_command_refuses_wrong_usage_before_it_runs(cli, claims):
    assert (
        "another file" in cli("check", claims, "--policy", "plan", "--out", claims, status=1).stderr
    )
    assert claims.read_text() == CLAIMS
    cli("check", claims, "--policy", "plan", "--map", "code", status=2)
    cli("check", claims, "--policy", "plan", "--master", "local[2]", status=2)


def test_the_worked_examples_hold(graph, shared):
    cases = (shared / "cases/semantics.jsonl").read_text().splitlines()
    with graph:
        for number, case in enumerate(map(json.loads, cases)):
            adopt(graph, f"case-{number}", *case["rules"])
            found = graph.checker(f"case-{number}").check_claim(case["lines"])
            gravest = {f["claim_id"]: f["outcome"] for f in found if f["counts_in_total"]}
            for line in case["lines"]:
                assert gravest.get(line["claim_id"], "payable") == line["expect"], case["name"]


def test_results_left_among_the_claims_are_not_counted_as_claims(graph, claims, tmp_path):
    folder = tmp_path / "claims"
    folder.mkdir()
    write(folder, "2025.csv", "member_id,service_date,code\n" + "m1,2025-01-10,D1110\n" * 2)
    first = graph.check(folder, "plan")
    for name in ("findings.csv", "findings.jsonl", "findings.parquet", "findings.xlsx"):
        write_findings(first, folder / name)
    write_duplicates(first, folder / "duplicates.csv")
    assert graph.check(folder, "plan").summary() == first.summary()


def test_the_command_says_when_the_rules_are_for_other_dates(cli, graph, claims):
    adopt(graph, "next", HALF_YEARLY | {"effective_from": "2026-01-01"})
    assert "2 lines outside the dates" in cli("check", claims, "--policy", "next").stderr


def test_the_command_doubts_a_rule_that_most_lines_break(cli, claims):
    claims.write_text("member_id,service_date,code\n" + "m1,2025-01-10,D1110\n" * 20)
    assert "before acting: cleanings." in cli("check", claims, "--policy", "plan").stderr
