import csv
import tempfile
from datetime import date, datetime
from decimal import Decimal

import polars as pl
import pytest
from benefitgraph.kg.errors import InputError
from benefitgraph.reasoning.claims.lines import LINE_SCHEMA
from benefitgraph.reasoning.claims.readers.reading import read_claims
from benefitgraph.reasoning.claims.readers.records import lines_from_records
from claim_files import read, values, write

HEADER = "claim_id,member_id,service_date,code,amount"
TYPED = {
    "claim_id": [1, 1, 2],
    "member_id": ["007", "007", "008"],
    "service_date": [datetime(2025, 1, 2, 23, 30)] * 3,
    "birth_date": [date(1980, 3, 4), None, date(1925, 1, 1)],
    "code": [99213, 142, 99214],
    "units": [2, None, 1],
    "amount": [0.1 + 0.2, 1200.5, None],
    "billed": [Decimal("19.9900"), None, Decimal("0.0100")],
    "tooth": [3.0, None, 14.0],
    "place": [2, 11, None],
    "prior_auth": [True, False, None],
}
EXPECTED = [
    ("007", date(2025, 1, 2), "99213", "1", 1, 2.0, 30, 1999, date(1980, 3, 4), "3", "02", True),
    ("007", date(2025, 1, 2), "00142", "1", 2, 1.0, 120050, None, None, None, "11", False),
    ("008", date(2025, 1, 2), "99214", "2", 1, 1.0, None, 1, date(1925, 1, 1), "14", None, False),
]


@pytest.mark.parametrize("kind", ["csv", "parquet", "excel"])
def test_every_kind_of_table_gives_the_same_lines(tmp_path, kind):
    path = tmp_path / "claims [1].data"
    getattr(pl.DataFrame(TYPED), f"write_{kind}")(path)
    (lines,) = read_claims(path).batches()
    assert lines.rows() == EXPECTED
    plain = lines.cast({pl.Categorical: pl.String})
    assert all(LINE_SCHEMA[name] == dtype for name, dtype in plain.schema.items())


def test_records_mean_what_a_file_would():
    assert lines_from_records(pl.DataFrame(TYPED).to_dicts()).rows() == EXPECTED


def test_records_with_history():
    line = {"Patient ID": "m", "DOS": date(2025, 1, 2), "code": "d1110", "modifiers": ["25", 59]}
    earlier = [{**line, "DOS": "2024-01-02"}, {**line, "DOS": "2024-02-02", "status": "denied"}]
    lines = lines_from_records([line], history=earlier)
    assert lines.select("modifiers", "is_history").rows() == [("25|59", False), ("25|59", True)]
    with pytest.raises(InputError, match='history, record 1: DOS "soon" is not a date'):
        lines_from_records([line], history=[{**line, "DOS": "soon"}])
    with pytest.raises(InputError, match="no record has service_date, code"):
        lines_from_records([{"member_id": "m"}])
    assert lines_from_records([]).is_empty()


def test_parquet_lists_and_categories(tmp_path):
    frame = pl.DataFrame(TYPED).with_columns(
        pl.col("member_id").cast(pl.Categorical), modifiers=pl.Series([["25", "59"], [], None])
    )
    frame.write_parquet(tmp_path / "c.parquet")
    found = values(tmp_path / "c.parquet", "member_id", "modifiers")
    assert found == [("007", "25|59"), ("007", ""), ("008", "")]
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "c.parquet").read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged or cut short"):
        read(tmp_path / "cut.parquet")


def test_usual_headers_are_recognised_and_reported(tmp_path):
    path = write(
        tmp_path / "c.csv",
        "Paid claims, first quarter",
        "Claim #,Patient ID,Paid Date,DOS,Procedure Code,Mod 1,Mod 2,Amount,"
        "Paid ($),Allowed,Tooth No.",
        "c1,m1,2025-03-01,2025-01-10,D1110,25,59,90,60,70,3",
        "Total,,,,,,,90,60,70,",
    )
    (line,), notes = read(path)
    assert (line["service_date"], line["amount_cents"]) == (date(2025, 1, 10), 6000)
    assert notes.columns[str(path)] == {
        "member_id": "Patient ID", "service_date": "DOS", "code": "Procedure Code",
        "claim_id": "Claim #", "amount": "Paid ($)", "tooth": "Tooth No.",
        "modifiers": "Mod 1, Mod 2",
    }  # fmt: skip
    assert notes.remarks == [f"{path}: columns not used: Paid Date, Amount, Allowed."]
    assert notes.left_out == {"total row": 1}


def test_a_number_is_preferred_to_a_name(tmp_path):
    header = "Member,Member Number,Provider,NPI,dos,code"
    path = write(tmp_path / "c.csv", header, "Pat Doe,m1,Elm Dental,p1,20250110,X1")
    assert values(path, "member_id", "provider_id") == [("m1", "p1")]


def test_billed_is_not_taken_for_paid(tmp_path):
    (line,), _ = read(write(tmp_path / "c.csv", "member,dos,cpt,Charge Amount", "m,20250110,X1,5"))
    assert line["billed_cents"] == 500
    assert "amount_cents" not in line


def test_the_map_handles_the_rest(tmp_path):
    path = write(tmp_path / "c.csv", "Subscriber ID,date,What,status", "s1,2025-01-10,D1110,open")
    with pytest.raises(InputError, match=r"no column was found for member_id, code.*--map"):
        read(path)
    mapping = {"member_id": "subscriber id", "What": "code", "status": ""}
    assert values(path, "member_id", "code", column_map=mapping) == [("s1", "D1110")]
    with pytest.raises(InputError, match='no input table has the header "Toth"'):
        read(path, column_map={**mapping, "tooth": "Toth"})
    with pytest.raises(InputError, match="neither side is a column"):
        read(path, column_map={"a": "b"})


def test_a_folder_of_files_with_different_columns(tmp_path):
    write(tmp_path / "a.csv", f"{HEADER},units", "c1,m,2025-01-10,X1,5,2")
    write(tmp_path / "more/b.tsv", "member_id\tdos\tcode\tprior_auth", "m\t2025-01-11\tX2\t")
    for name in ("_SUCCESS", ".hidden.csv", "~$a.xlsx", "letter.pdf"):
        write(tmp_path / name, "not claims")
    members = write(tmp_path / "members.csv", "member_id,dob", "m,2000-01-01")
    lines, notes = read([tmp_path, tmp_path / "a.csv"], members=members)
    found = [(x["claim_id"], x["units"], x["amount_cents"], x["prior_auth"]) for x in lines]
    assert found == [("b.tsv:00000002", 1.0, None, False), ("c1", 2.0, 500, None)]
    assert "letter.pdf was not read" in notes.remarks[0]


def test_history_counts_but_a_line_given_both_ways_is_judged(tmp_path):
    now = write(tmp_path / "now.csv", HEADER, "c2,m,2025-01-10,X1,5")
    past = write(tmp_path / "past.csv", HEADER, "c1,m,2024-01-10,X1,5", "c2,m,2025-01-10,X1,5")
    assert values(now, "claim_id", "is_history", history=past) == [("c1", True), ("c2", False)]


def test_unreadable_rows_stop_the_run_or_are_set_aside(tmp_path):
    path = write(
        tmp_path / "c.csv",
        f"{HEADER},status",
        "c1,m,2025-01-10,X1,5,paid",
        "c2,m,=NOW(),X1,5,paid",
        "c3,m,2025-01-10,X1,1,200,paid",
        "c4,m,2025-01-10,,5,denied",
    )
    with pytest.raises(InputError, match=r'row 3: service_date "=NOW\(\)"(.*\n)+.*--rejects'):
        read(path)
    lines, notes = read(path, rejects=tmp_path / "rejects.csv")
    assert [line["claim_id"] for line in lines] == ["c1"]
    assert (notes.lines_read, notes.rejected_rows, notes.left_out) == (4, 2, {"denied": 1})
    rejected = list(csv.DictReader(notes.rejects_file.read_text("utf-8-sig").splitlines()))
    found = [(row["rejected_at"], row["service_date"]) for row in rejected]
    assert found == [("row 3", "'=NOW()"), ("row 4", "2025-01-10")]
    with pytest.raises(InputError, match="is an input"):
        read(path, rejects=path)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "c.csv").write_text(f"{HEADER}\nc1,m,2025-01-10,D1110,5\nc2,m,2025-01-10,D11")
    with pytest.raises(InputError, match="row 3: the file ends in the middle"):
        read(tmp_path / "c.csv")


def test_a_file_with_no_rows_says_so(tmp_path):
    lines, notes = read(write(tmp_path / "c.csv", HEADER))
    assert not lines
    assert "has no rows" in notes.remarks[0]


def test_large_input_comes_in_batches_of_whole_members(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    (tmp_path / "scratch").mkdir()
    rows = [f"c{n},m{n % 9 if n < 90 else 0},2025-01-10,X1,{n}" for n in range(150)]
    paths = [
        write(tmp_path / "a.csv", HEADER, *rows[:100]),
        write(tmp_path / "b.csv", f"{HEADER},tooth", *(f"{row},3" for row in rows[80:])),
    ]
    batches = []
    for batch in read_claims(paths, batch_lines=40).batches():
        batches.append(batch)
        assert not list((tmp_path / "scratch").iterdir())
    assert len(batches) > 3
    assert sum(batch["member_id"].n_unique() for batch in batches) == 9
    assert pl.concat(batches).sort("claim_id").to_dicts() == read(paths)[0]


def test_parquet_of_endless_equal_rows_is_refused(tmp_path):
    cells = {"member_id": "m1", "service_date": "2025-01-10", "code": "D1110"}
    rows = pl.select(pl.repeat(value, 1_500_000).alias(name) for name, value in cells.items())
    rows.write_parquet(tmp_path / "claims.parquet")
    with pytest.raises(InputError, match="1,500,000 rows, which is past the limit"):
        read(tmp_path / "claims.parquet")


@pytest.mark.parametrize(("ticks", "dtype"), [(2**31 - 1, pl.Date), (2**62, pl.Datetime("ms"))])
def test_a_stored_date_outside_the_calendar_is_named(tmp_path, ticks, dtype):
    day = pl.Series([ticks]).cast(dtype)
    pl.DataFrame({"member_id": "m1", "dos": day, "code": "D1110"}).write_parquet(tmp_path / "c.pq")
    with pytest.raises(InputError, match=r"row 1: dos .* is not a possible date"):
        read(tmp_path / "c.pq")
