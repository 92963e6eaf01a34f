from datetime import date, timedelta

import pytest
from benefitgraph.kg.errors import InputError
from benefitgraph.reasoning.claims.readers.values.mouth import tooth_from_fdi
from claim_files import read, values, with_column, write
from hypothesis import given, settings
from hypothesis import strategies as st

TARGETS = {"amount": "amount_cents"}
DAY = date(2025, 1, 14)
MEANINGS = {
    "service_date": dict.fromkeys(
        [
            "2025-01-14", "20250114", "2025/1/14", "2025.01.14", "1/14/2025", "01/14/25",
            "1-14-2025", "01142025", "1142025", "14-Jan-25", "14JAN2025:00:00:00", "45671",
            "45671.75", "Jan 14, 2025", "Tuesday, January 14th, 2025", "2025-01-14T23:30:00-05:00",
            "2025-01-14 00:00:00.000", "1/14/2025 12:00:00 AM", "2025-Jan-14", " 2025-01-14 ",
        ],
        DAY,
    ),
    "birth_date": {
        "5/25/80": date(1980, 5, 25), "5/25/15": date(2015, 5, 25), "9000": date(1924, 8, 21),
        "NULL": None, "1900-01-01": None, "2025-06-01": None,
    },
    "amount": {
        "$1,200.50": 120050, "$1,200": 120000, "1,200": 120000, "999.70": 99970, "12": 1200,
        ".5": 50, "0.30000000000000004": 30, "12.3456": 1235, "1.2E+03": 120000, "$ -": 0,
        "45.10 USD": 4510, "": None, "n/a": None,
    },
    "units": {"2": 2.0, "1.5": 1.5, "1.000": 1.0, "": 1.0, "２": 2.0},
    "code": {
        " d1110 ": "D1110", "00100": "00100", "142": "00142", "99213.0": "99213",
        '="01996"': "01996", "'00840": "00840", "D1110 - Cleaning": "D1110", "0450": "0450",
    },
    "member_id": {"007": "007", " a1 ": "a1", "123.0": "123", "x\u00a0": "x", '="01"': "01"},
    "tooth": {
        "03": "3", "a": "A", "#14": "14", "8, 9": "8|9", "3-5": "3|4|5", "14.0": "14", "51": "51",
        "00": None, "UR": None,
    },
    "surface": {"om": "MO", "M,O,D": "DMO", "Occlusal": "O", "": None},
    "quadrant": {"10": "UR", "ll": "LL", "Upper Left": "UL", "01": None, "10|20": None},
    "arch": {"U": "upper", "02": "lower", "1": "upper", "Mandibular": "lower"},
    "place": {"2": "02", "11": "11", "11 - Office": "11", "21.0": "21", "": None},
    "prior_auth": {
        **dict.fromkeys(["", "N", "No", "none", "0", "0000", "N/A", "FALSE", "no auth"], False),
        **dict.fromkeys(["PA123", "Y", "yes", "1", "TRUE"], True),
        "pending": None,
    },
    "modifiers": {"25|59": "25|59", "lt, rt": "LT|RT", "2559": "25|59", "59.0": "59", "": ""},
    "programs": {"chip; long term care": "chip|long term care", "none": "", "": ""},
    "diagnoses": {
        "E119": "icd10cm:E11.9", "e11.9, I10": "icd10cm:E11.9|icd10cm:I10",
        "25001": "icd9cm:250.01", "38.9": "icd9cm:038.9", "401,9": "icd9cm:401.9",
        "icd9cm:V220": "icd9cm:V22.0", "V220": "icd10cm:V22.0", "diabetes": "diabetes",
        "K029 K0381": "icd10cm:K02.9|icd10cm:K03.81", "": None, "|": None,
    },
}  # fmt: skip


@pytest.mark.parametrize("copies", [1, 70], ids=["few rows", "many rows"])
@pytest.mark.parametrize("name", MEANINGS)
def test_what_cells_mean(tmp_path, name, copies):
    path = with_column(tmp_path, name, list(MEANINGS[name]) * copies * 2)
    assert values(path, TARGETS.get(name, name)) == list(MEANINGS[name].values()) * copies * 2


@pytest.mark.parametrize(
    ("name", "filler"),
    [
        ("amount", [f"{n}.25" for n in range(400)]),
        ("diagnoses", [f"K{n}|I10" for n in range(100, 500)]),
    ],
)
def test_cells_mean_the_same_among_many_distinct_values(tmp_path, name, filler):
    few = values(with_column(tmp_path, name, filler[:5]), TARGETS.get(name, name))
    found = values(with_column(tmp_path, name, [*MEANINGS[name], *filler]), TARGETS.get(name, name))
    assert found[: len(MEANINGS[name]) + 5] == [*MEANINGS[name].values(), *few]


@pytest.mark.parametrize("others", [0, 400])
@pytest.mark.parametrize(
    ("name", "good", "cell", "cause"),
    [
        ("service_date", "2025-01-10", "2025-02-30", "is not a date"),
        ("service_date", "2025-01-10", "Jan 2025", "is not a date"),
        ("service_date", "2025-01-10", "2025", "is not a date"),
        ("service_date", "2025-01-10", "0202-01-10", "is not a possible date"),
        ("amount", "{}.50", "12..5", "is not a number"),
        ("amount", "{}.50", "1e30", "is past the limit"),
        ("code", "D1110", "1.00E+05", "was turned into a number"),
        ("member_id", "m{}", "1.23457E+14", "was turned into a number"),
        ("member_id", "m{}", "#REF!", "is a spreadsheet's error"),
        ("diagnoses", "K{}", "#N/A", "is a spreadsheet's error"),
        ("tooth", "3", "46", "is not a tooth.*--tooth-numbering fdi"),
        ("status", "paid", "pending", "is not a known status"),
        ("place", "11", "office", "is not a place"),
    ],
)
def test_an_unreadable_cell_is_named(tmp_path, name, good, cell, cause, others):
    path = with_column(tmp_path, name, [*(good.format(n) for n in range(others)), cell])
    with pytest.raises(InputError, match=f'claims.csv, row {others + 2}: {name} ".*" {cause}') as e:
        read(path)
    assert cell in str(e.value)


@pytest.mark.parametrize("others", [0, 400])
def test_null_is_no_member(tmp_path, others):
    with pytest.raises(InputError, match="member_id is blank"):
        read(with_column(tmp_path, "member_id", ["m1"] * others + ["NULL"]))


@settings(max_examples=40)
@given(
    days=st.lists(st.dates(date(1995, 1, 1), date(2026, 1, 1)), min_size=1, max_size=5),
    spelling=st.sampled_from(
        ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%y", "%m-%d-%y", "%d-%m-%y", "%y-%m-%d", "%d%m%Y"]
    ),
)
def test_a_date_is_read_rightly_or_refused(tmp_path, days, spelling):
    path = with_column(tmp_path, "service_date", [day.strftime(spelling) for day in days])
    order = {"m": "month-first", "d": "day-first", "y": "year-first"}[spelling[1]]
    assert values(path, "service_date", date_order=order) == days
    try:
        found = values(path, "service_date")
    except InputError as error:
        assert f"--date-order {order}" in str(error)
    else:
        assert found == days


@settings(max_examples=40)
@given(
    cents=st.lists(st.integers(0, 10**10), min_size=1, max_size=5),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_money_is_exact(tmp_path, cents, marks):
    cells = [f"{n // 100:,}.{n % 100:02}".translate(str.maketrans(",.", marks)) for n in cents]
    assert values(with_column(tmp_path, "amount", cells), "amount_cents") == cents


def test_mixed_date_orders_cite_both_rows(tmp_path):
    path = with_column(tmp_path, "service_date", ["02/13/2026", "01/02/2026", "13/02/2026"])
    message = r'row 4: service_date "13/02/2026" is day-first, but row 2 \("02/13/2026"\) is month'
    with pytest.raises(InputError, match=message):
        read(path)


def test_the_date_that_decides_may_come_much_later(tmp_path, monkeypatch):
    monkeypatch.setattr("benefitgraph.kg.files.delimited.BLOCK_CHARACTERS", 40)
    days = [date(2025, 2, 1) + timedelta(n) for n in range(14)]
    path = with_column(tmp_path, "service_date", [f"{day:%d/%m/%Y}" for day in days])
    assert values(path, "service_date") == days


def test_an_amount_that_could_be_either_is_refused(tmp_path):
    path = with_column(tmp_path, "amount", ["1.200", "15"])
    with pytest.raises(InputError, match=r'row 2: amount "1\.200" could be .*\n.*--decimal-mark'):
        read(path)
    assert values(path, "amount_cents", decimal_mark="comma") == [120000, 1500]


def test_another_column_may_tell_the_decimal_mark(tmp_path):
    path = write(tmp_path / "c.csv", "member_id,date,code,units,paid", "m,20250110,X1,2.000,7.50")
    assert values(path, "units") == [2.0]


def test_a_code_of_the_policy_is_not_padded(tmp_path):
    path = with_column(tmp_path, "code", ["1200", "1996"])
    assert values(path, "code", known_codes={"1200"}) == ["1200", "01996"]


def test_one_cell_may_fill_two_columns(tmp_path):
    path = write(
        tmp_path / "c.csv",
        "member_id,date,code,mod1,tooth",
        "m,20250110,99213-25,59,",
        "m,20250110,D4341,,UL",
    )
    assert values(path, "code", "modifiers", "quadrant") == [
        ("99213", "25|59", None),
        ("D4341", "", "UL"),
    ]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("dx", "2015-09-30,E8490", "icd9cm:E849.0"),
        ("dx", "2015-10-01,E8490", "icd10cm:E84.90"),
        ("dx", "2014-01-01,E11.9", "icd10cm:E11.9"),
        ("ICD-9 Code", "2020-01-01,V220", "icd9cm:V22.0"),
        ("dx,ICD Version", "2010-01-01,V220,10", "icd10cm:V22.0"),
    ],
)
def test_the_diagnosis_system_goes_by_date_unless_the_file_says(tmp_path, header, cells, expected):
    path = write(tmp_path / "c.csv", f"member_id,code,dos,{header}", f"m,X1,{cells}")
    assert values(path, "diagnoses") == [expected]


def test_fdi_teeth(tmp_path):
    corners = {"18": "1", "11": "8", "21": "9", "28": "16", "38": "17", "31": "24", "41": "25"}
    corners |= {"48": "32", "55": "A", "51": "E", "61": "F", "65": "J", "75": "K", "85": "T"}
    path = with_column(tmp_path, "tooth", corners)
    assert values(path, "tooth", tooth_numbering="fdi") == list(corners.values())
    assert len({tooth_from_fdi(str(n)) for n in range(100)} - {None}) == 52
