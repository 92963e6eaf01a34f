import random
import shutil
from datetime import date
from decimal import Decimal

import polars as pl
import pytest
from benefitgraph.api.cli.main import app
from benefitgraph.kg.progress import no_progress
from benefitgraph.reasoning.claims import ordering
from benefitgraph.reasoning.claims.batch import check_batch
from benefitgraph.reasoning.claims.results import DUPLICATE_SCHEMA, FINDING_SCHEMA
from benefitgraph.reasoning.claims.running import check_locally, gather
from benefitgraph.reasoning.claims.spark import check_on_spark, findings_frame
from checking import frame, line, plan_of, rule
from claim_files import write
from random_claims import random_lines, random_rules
from typer.testing import CliRunner


def gathered(plan, results, folder):
    folder.mkdir(exist_ok=True)
    files = folder / "findings.parquet", folder / "duplicates.parquet"
    totals = gather(plan, results, *files, no_progress)
    return totals, *map(pl.read_parquet, files)


def busy_case():
    rng = random.Random(5)
    rules = [r for n in range(3) for r in random_rules(rng)]
    rules = [rule(f"r{n}", r.type, **r.conditions) for n, r in enumerate(rules)]
    lines = random_lines(rng, members=60)
    return plan_of(rules), frame([*lines, lines[0] | {"claim_id": "again", "is_history": False}])


def assert_same(first, second):
    assert first[0].lines_judged == second[0].lines_judged
    assert first[0].by_provider.equals(second[0].by_provider)
    assert first[0].by_code.equals(second[0].by_code)
    for ours, theirs in zip(first[1:], second[1:], strict=True):
        assert ours.height
        assert ours.equals(theirs.sort("member_id", maintain_order=True))


def test_pieces_give_what_the_whole_gives(tmp_path, monkeypatch):
    plan, lines = busy_case()
    whole = gathered(plan, [check_batch(plan, lines)], tmp_path)
    monkeypatch.setattr(ordering, "PIECE_LINES", 20)
    batches = lines.with_columns(half=pl.col("member_id") < "m3").partition_by(
        "half", include_key=False
    )
    assert_same(whole, gathered(plan, check_locally(plan, batches), tmp_path))


def test_no_lines_give_empty_files(tmp_path):
    plan = plan_of([rule(max_units=1)])
    totals, findings, duplicates = gathered(plan, check_locally(plan, []), tmp_path)
    assert dict(findings.schema) == FINDING_SCHEMA and dict(duplicates.schema) == DUPLICATE_SCHEMA
    assert totals.by_code.is_empty() and not totals.lines_judged


def test_tallies_leave_history_out_and_count_what_no_rule_touched(tmp_path):
    plan = plan_of([rule(max_units=9, max_amount=99, effective_to=date(2025, 6, 1))])
    paid = {"amount_cents": 101, "is_history": False, "provider_id": "p1"}
    lines = [
        line(**paid),
        line("2025-07-01", **paid),
        line(code="Z9", **paid | {"provider_id": None}),
        line("2025-01-01", **paid | {"is_history": True}),
    ]
    totals, _, _ = gathered(plan, check_locally(plan, [frame(lines)]), tmp_path)
    assert totals.lines_judged == {"r1": 1}
    assert totals.by_code.select("code", "lines_outside_dates").rows() == [("A101", 1), ("Z9", 0)]
    assert totals.by_provider.rows() == [
        (None, 1, Decimal("1.01"), 1, Decimal("1.01")),
        ("p1", 2, Decimal("2.02"), 1, Decimal("1.01")),
    ]


def test_a_duplicate_is_the_same_service_under_another_claim():
    lines = [
        line(claim_id="a", tooth="3"),
        line(claim_id="a", tooth="3", line=2),
        line(claim_id="b", tooth="14"),
        line(claim_id="c", tooth="3", amount_cents=250),
        line("2025-01-11", claim_id="d", tooth="3"),
    ]
    duplicates = check_batch(plan_of([rule()]), frame(lines)).duplicates
    shown = duplicates.select("claim_id", "first_claim_id", "first_line", "amount")
    assert shown.rows() == [("c", "a", 1, Decimal("2.50"))]


def by_command(graph, folder, engine):
    claims = write(folder / "claims.csv", "member_id,service_date,code", "m1,2025-01-10,D1110")
    arguments = ["--store", graph.workspace.store.folder, "check", claims, "--policy", "plan"]
    done = CliRunner().invoke(app, [*map(str, arguments), "--engine", engine])
    assert "D1110 on 2025-01-10 is not covered" in done.stdout, done.output
    return done.stdout


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
def test_two_spark_workers_give_identical_results(graph, tmp_path):
    pytest.importorskip("pyspark")
    from benefitgraph.reasoning.claims.spark import _session

    graph.rules.add("plan", [{"id": "r1", "type": "non_coverage", "service": ["D1110"]}])
    graph.rules.accept("plan")
    plan, lines = busy_case()
    local = gathered(plan, check_locally(plan, [lines]), tmp_path / "local")
    with _session("local[2]") as spark:
        parts = list(check_on_spark(plan, [lines], master=None, staging=tmp_path))
        lines.write_parquet(tmp_path / "lines.parquet")
        on_cluster = findings_frame(plan, spark.read.parquet(str(tmp_path / "lines.parquet")), 2)
        assert pl.DataFrame(on_cluster.toArrow()).equals(local[1])
        # In this process, so that the command finds the session and need not start Java again.
        assert by_command(graph, tmp_path, "spark") == by_command(graph, tmp_path, "local")
    assert len(parts) == 2
    assert_same(local, gathered(plan, parts, tmp_path / "spark"))
