import csv
import json
import os
import zipfile
from dataclasses import replace
from datetime import date
from decimal import Decimal

import fastexcel
import polars as pl
import pytest
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.passage import Passage
from benefitgraph.reasoning.claims.outputs import flat, workbook
from benefitgraph.reasoning.claims.outputs.writing import (
    SUFFIXES,
    check_output_path,
    write_comparison,
    write_duplicates,
    write_findings,
)
from benefitgraph.reasoning.claims.results import FINDING_SCHEMA, MONEY, Comparison
from check_results import NO_FILLINGS, paid, result_of
from checking import line
from hypothesis import given, settings
from hypothesis import strategies as st

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "{=1}", "<r><t>x</t></r>"]


@pytest.fixture(scope="module")
def result():
    return result_of()


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sheet(path, title):
    return fastexcel.read_excel(path).load_sheet(title).to_polars()


def sheet_xml(path):
    with zipfile.ZipFile(path) as book:
        return book.read("xl/worksheets/sheet1.xml").decode()


def test_every_table_holds_the_same_findings(result, tmp_path):
    for suffix in SUFFIXES:
        write_findings(result, tmp_path / f"out{suffix}")
    findings = result.findings().collect()
    assert (tmp_path / "out.parquet").read_bytes() == result.findings_file.read_bytes()
    for table in (
        pl.read_csv(tmp_path / "out.csv"),
        pl.read_ndjson(tmp_path / "out.jsonl"),
        sheet(tmp_path / "out.xlsx", "Findings"),
    ):
        assert table.columns == list(FINDING_SCHEMA)
        assert table["explanation"].to_list() == findings["explanation"].to_list()
        assert table["amount_at_risk"].to_list() == [60.10, 120.07, 900, 30]


@pytest.mark.parametrize("lines", [[], [paid(100)]], ids=["no lines", "no findings"])
def test_an_empty_result_is_written_too(lines, tmp_path):
    empty = result_of(lines=lines)
    for suffix in SUFFIXES:
        write_findings(empty, tmp_path / f"out{suffix}")
        write_comparison(Comparison(empty, empty), tmp_path / f"changes{suffix}")
    assert len(list(tmp_path.iterdir())) == 2 * len(SUFFIXES)
    assert pl.read_csv(tmp_path / "out.csv").shape == (0, len(FINDING_SCHEMA))
    assert pl.read_parquet(tmp_path / "out.parquet").schema == FINDING_SCHEMA
    assert (tmp_path / "out.jsonl").read_text() == ""
    assert pl.read_csv(tmp_path / "changes.csv").is_empty()


def test_no_cell_becomes_a_formula(tmp_path):
    hostile = result_of([NO_FILLINGS], [paid(1, code="B200", claim_id=each) for each in FORMULAS])
    write_findings(hostile, tmp_path / "out.csv")
    write_findings(hostile, tmp_path / "out.xlsx")
    guarded = {f"'{each}" for each in FORMULAS[:6]} | set(FORMULAS[6:])
    assert {row["claim_id"] for row in csv_rows(tmp_path / "out.csv")} == guarded
    assert set(sheet(tmp_path / "out.xlsx", "Findings")["claim_id"]) == set(FORMULAS)
    assert "<f" not in sheet_xml(tmp_path / "out.xlsx")


def test_csv_opens_rightly_in_excel(tmp_path):
    odd = result_of([NO_FILLINGS], [paid(1, code="B200", member_id="Peña;=1")])
    write_findings(odd, tmp_path / "out.csv")
    written = (tmp_path / "out.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf") and written.endswith(b"\r\n")
    assert '"Peña;=1"'.encode() in written


def test_a_workbook_keeps_zeros_cents_and_dates(tmp_path):
    lines = [
        paid(7, code="B200", claim_id="000123", member_id="12345678901234567890"),
        paid(1, "1899-12-30", "B200", claim_id="1E5", member_id="12345678901234567890"),
    ]
    write_findings(result_of([NO_FILLINGS], lines), tmp_path / "out.xlsx")
    rows = sheet(tmp_path / "out.xlsx", "Findings")
    assert rows["claim_id"].to_list() == ["1E5", "000123"]
    assert rows["member_id"][0] == "12345678901234567890"
    xml = sheet_xml(tmp_path / "out.xlsx")
    assert "<v>0.07</v>" in xml and "<t>1899-12-30</t>" in xml
    assert f"<v>{(date(2025, 1, 10) - date(1899, 12, 30)).days}</v>" in xml


def test_text_too_long_for_a_cell_says_that_it_was_cut(tmp_path):
    wordy = replace(NO_FILLINGS, passage=Passage("p1", "🦷" * 20_000))
    write_findings(result_of([wordy], [paid(1, code="B200")]), tmp_path / "out.xlsx")
    text = sheet(tmp_path / "out.xlsx", "Findings")["policy_text"][0]
    assert text.endswith("too long for a cell]") and len(text.encode("utf-16-le")) <= 2 * 32_767


@settings(max_examples=20)
@given(st.lists(st.integers(0, 10**12 - 1), min_size=1))
def test_json_numbers_are_exact(tmp_path_factory, cents):
    amounts = [Decimal(each) / 100 for each in cents]
    path = tmp_path_factory.mktemp("json") / "out.jsonl"
    flat.write_json_lines(pl.LazyFrame({"amount": pl.Series(amounts, dtype=MONEY)}), path)
    rows = [json.loads(row, parse_float=Decimal) for row in path.read_text().splitlines()]
    assert [row["amount"] for row in rows] == amounts


def test_a_workbook_has_what_the_report_only_counts(result, tmp_path):
    path = tmp_path / "out.xlsx"
    write_findings(result, path)
    summary = dict(sheet(path, "Summary").rows())
    assert summary["Violations: amount at risk"] == "180.17"
    assert summary["Graph revision"] == "42"
    assert sheet(path, "Rules")["rule_id"].to_list() == ["fillings", "yearly", "adults", "records"]
    assert "sinus lift" in sheet(path, "Rules not checked")["reason"][0]
    assert sheet(path, "Possible duplicates")["claim_id"].to_list() == ["c7"]
    assert sheet(path, "Touched by no rule")["code"].to_list() == ["Z999"]


def test_too_many_rows_for_excel_leave_the_old_file(result, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    path = tmp_path / "out.xlsx"
    path.write_text("old")
    with pytest.raises(
        InputError, match=r'out.xlsx: the sheet "Findings" would have 4 rows.*\.csv'
    ):
        write_findings(result, path)
    assert os.listdir(tmp_path) == ["out.xlsx"] and path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("out.xls", "must end in"),
        ("out", "must end in"),
        ("no/out.csv", "no folder"),
        ("", "folder"),
    ],
)
def test_a_bad_path_is_refused_before_the_run(name, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        check_output_path(tmp_path / name)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_to_write_is_told_plainly(suffix, result, tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        write_findings(result, tmp_path / f"{'x' * 300}{suffix}")


def test_a_name_is_taken_as_it_is(result, tmp_path):
    write_findings(result, str(tmp_path / "Q1 [draft]*.CSV"))
    assert len(csv_rows(tmp_path / "Q1 [draft]*.CSV")) == 4


def test_tables_can_be_cut_to_one_provider(result, tmp_path):
    for suffix in SUFFIXES:
        write_findings(result, tmp_path / f"out{suffix}", provider="P2")
    assert {row["provider_id"] for row in csv_rows(tmp_path / "out.csv")} == {"P2"}
    assert set(pl.read_parquet(tmp_path / "out.parquet")["provider_id"]) == {"P2"}
    book = fastexcel.read_excel(tmp_path / "out.xlsx")
    cells = "".join(sheet(tmp_path / "out.xlsx", name).write_csv() for name in book.sheet_names)
    assert "P2" in cells
    assert not [word for word in ("P1", "yearly", "Z999", "180.17") if word in cells]


def test_an_unknown_provider_is_an_error(result, tmp_path):
    with pytest.raises(InputError, match=r'provider "p2"\. Did you mean "P2"'):
        write_findings(result, tmp_path / "out.csv", provider="p2")
    with pytest.raises(InputError, match="--map provider_id"):
        write_findings(result_of(lines=[line()]), tmp_path / "out.html", provider="P1")
    assert not os.listdir(tmp_path)


def test_duplicates_can_be_written_alone(result, tmp_path):
    write_duplicates(result, tmp_path / "repeats.csv")
    assert [row["first_claim_id"] for row in csv_rows(tmp_path / "repeats.csv")] == ["c6"]
    with pytest.raises(InputError, match="must end in"):
        write_duplicates(result, tmp_path / "repeats.html")
