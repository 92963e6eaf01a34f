from datetime import date

import pytest
from benefitgraph.kg.errors import InputError
from claim_files import read, values, write


def claims(folder, *rows, more=""):
    lines = (f"c{n},X1,{row}" for n, row in enumerate(rows))
    return write(folder / "claims.csv", f"claim_id,code,member_id,service_date{more}", *lines)


def test_programs_hold_between_their_dates(tmp_path):
    members = write(
        tmp_path / "members.csv",
        "Member ID,Program,Risk Category,Start Date,End Date",
        "m,chip,,2024-01-01,2024-12-31",
        "m,ltc,high,2024-12-31,9999-12-31",
    )
    path = claims(
        tmp_path, "m,2023-12-31", "m,2024-01-01", "m,2024-12-31", "m,2025-01-01", "x,2025-01-01"
    )
    assert values(path, "programs", "risk_categories", members=members) == [
        ("", ""), ("chip", ""), ("chip|ltc", "high"), ("ltc", "high"), (None, None),
    ]  # fmt: skip
    assert "not in the members file: 1." in read(path, members=members)[1].remarks[-1]


def test_each_fact_may_have_dates_of_its_own(tmp_path):
    members = write(
        tmp_path / "members.csv",
        "id,programs,program_end,risk_categories,risk_start,diagnoses,diagnosis_date",
        "m,chip,2024-06-30,high,2024-07-01,V220|25001,2014-07-01",
    )
    path = claims(tmp_path, "m,2014-06-30", "m,2024-07-01")
    assert values(path, "programs", "risk_categories", "member_diagnoses", members=members) == [
        ("chip", "", ""),
        ("", "high", "icd9cm:250.01|icd9cm:V22.0"),
    ]


def test_an_undated_diagnosis_is_read_in_the_system_of_the_service(tmp_path):
    members = write(tmp_path / "members.csv", "member_id,diagnoses", "m,V220", "blank,")
    path = claims(tmp_path, "m,2010-01-01", "m,2020-01-01", "blank,2020-01-01")
    assert values(path, "member_diagnoses", members=members) == [
        "icd9cm:V22.0",
        "icd10cm:V22.0",
        None,
    ]


def test_the_line_and_the_members_file_add_up(tmp_path):
    members = write(tmp_path / "members.csv", "member_id,programs", "m,chip")
    path = claims(
        tmp_path, "m,2025-01-01,ltc", "x,2025-01-01,ltc", "x,2025-01-01,", more=",programs"
    )
    assert values(path, "programs", members=members) == ["chip|ltc", "ltc", None]


def test_birth_dates_fill_blanks_and_are_unknown_where_they_disagree(tmp_path):
    members = write(
        tmp_path / "members.csv",
        "member_id,dob",
        "m,2000-01-02",
        "m,2000-01-02",
        "two,1990-01-01",
        "two,1991-01-01",
    )
    rows = [
        "m,2025-01-01,",
        "m,2025-01-01,2001-01-02",
        "two,2025-01-01,",
        "x,2025-01-01,1970-01-02",
    ]
    lines, notes = read(claims(tmp_path, *rows, more=",dob"), members=members)
    assert [line["birth_date"] for line in lines] == [
        date(2000, 1, 2),
        None,
        None,
        date(1970, 1, 2),
    ]
    assert len(notes.remarks) == 3


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["member_id,name", "m,Pat"], "no column was found for birth_date or diagnoses"),
        (["member_id,dob", "m,1980"], r'members\.csv, row 2: dob "1980" is not a date'),
    ],
)
def test_an_unreadable_members_file_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(claims(tmp_path, "m,2025-01-01"), members=write(tmp_path / "members.csv", *rows))


def test_an_empty_members_file_knows_no_one(tmp_path):
    members = write(tmp_path / "members.csv", "member_id,programs")
    (line,), notes = read(claims(tmp_path, "m,2025-01-01"), members=members)
    assert line.get("programs") is None
    assert "has no rows" in notes.remarks[0]
