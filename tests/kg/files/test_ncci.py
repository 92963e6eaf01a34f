from collections import Counter
from datetime import date, timedelta

import pytest
import xlsxwriter
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.files.ncci import BYPASS_MODIFIERS, read_ncci
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.builtin import builtin_terms
from hypothesis import given
from hypothesis import strategies as st

LIMITS = (
    '"A notice,\nin two lines",,,\n'
    '"HCPCS/\nCPT Code",DME MUE Values,MUE Adjudication Indicator,MUE Rationale\n'
)
LIMITS_NAME = "limits_Eff_07-01-2025.csv"
PAIRS = (
    "Column1/Column2 Edits\n"
    "Column 1\tColumn 2\t*=in existence\tEffective\tDeletion\tModifier\tPTP Edit Rationale\n"
    "\t\tprior to 1996\tDate\tDate\t0=not allowed\t\n"
    "\t\t\t\t*=no data\t1=allowed\t\n"
)
SAME_DATE = {"period_amount": 1, "period_unit": "day"}


@pytest.fixture
def read(tmp_path):
    def read(text, name="pairs.txt", **options):
        (tmp_path / name).write_text(text)
        return [rule for _, rule in read_ncci(tmp_path / name, **options)]

    return read


def pair(effective="20200101", deletion="*", indicator="0", codes="97140\t97124"):
    return f"{codes}\t\t{effective}\t{deletion}\t{indicator}\tOne holds the other\n"


@pytest.mark.parametrize("day", ["4/1/2020", "01.04.2020", "4/1/20", "Apr 1, 2020", "43922"])
def test_dates_and_numbers_as_a_spreadsheet_saves_them(read, day):
    (saved,), (clean,) = (
        read(PAIRS + pair(day, "", "1E+00")),
        read(PAIRS + pair("20200401", "*", "1")),
    )
    assert (saved.id, saved.conditions) == (clean.id, clean.conditions)


def test_a_limit_for_the_date_of_service(read):
    (rule,) = read(LIMITS + "e0100,0,3 Date of Service Edit,Our reason\n", LIMITS_NAME)
    assert (rule.id, rule.type, rule.origin) == ("mue-E0100", "service_limitation", LIMITS_NAME)
    assert rule.conditions == {
        "service": ("E0100",),
        "max_units": 0,
        **SAME_DATE,
        "per": ("provider",),
        "effective_from": date(2025, 7, 1),
    }
    assert rule.passage.document == LIMITS_NAME
    assert "Our reason" in rule.passage.text


@pytest.mark.parametrize(
    "text",
    [LIMITS + 'J0120,"1,500",1 Line Edit,\n', "HCPCS/CPT Code,MUE Value\nJ0120,1500.0\n"],
    ids=["indicator 1", "no indicator, as for Medicaid"],
)
def test_a_limit_for_each_line(read, text):
    (rule,) = read(text, LIMITS_NAME)
    assert (rule.get("per"), rule.get("max_units")) == (("line",), 1500)


@pytest.mark.parametrize("name", ["eff_07012025.csv", "Effective 2025-07-01 (1).csv"])
def test_the_date_in_the_name(read, name):
    assert read(LIMITS + "E0100,1,2,\n", name)[0].get("effective_from") == date(2025, 7, 1)


def test_limits_need_a_date_and_a_stated_one_wins(read):
    text, stated = LIMITS + "E0100,1,2,\n", date(2008, 1, 1)
    with pytest.raises(InputError, match="--effective-from"):
        read(text, "limits.csv")
    assert read(text, LIMITS_NAME, effective_from=stated)[0].get("effective_from") == stated


def test_a_pair(read):
    (rule,) = read(PAIRS + pair(deletion="20240701", indicator="1"))
    assert (rule.id, rule.type) == ("ptp-97140-97124-20200101", "mutual_exclusion")
    assert rule.conditions == {
        "payable_service": ("97140",),
        "not_payable_service": ("97124",),
        **SAME_DATE,
        "per": ("provider",),
        "effective_from": date(2020, 1, 1),
        "effective_to": date(2024, 6, 30),
        "unless_modifier": (BYPASS_MODIFIERS,),
    }


def test_withdrawn_and_repeated_rows_add_no_rule(read):
    rows = [pair(), pair(), pair("20100101", indicator="9"), pair("20120101", "20120101")]
    (rule,) = read(PAIRS + "".join(rows))
    assert not {"effective_to", "unless_modifier"} & set(rule.conditions)


@given(st.dates(date(1996, 1, 1), date(2040, 1, 1)), st.integers(1, 5000))
def test_a_pair_that_returns_on_its_deletion_date_leaves_no_gap_or_overlap(read, start, days):
    again = f"{start + timedelta(days):%Y%m%d}"
    first, second = read(PAIRS + pair(f"{start:%Y%m%d}", again) + pair(again))
    assert first.get("effective_from") == start
    assert second.get("effective_from") - first.get("effective_to") == timedelta(1)


def test_a_workbook_that_made_numbers_and_dates_of_the_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "pairs.xlsx", {"default_date_format": "m/d/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Modifier", "Column 2", "Column 1", "Effective", "Deletion"])
        sheet.write_row(1, 0, [0, 36415, 170, date(2020, 4, 1), 20210101])
    ((_, rule),) = read_ncci(tmp_path / "pairs.xlsx")
    assert rule.id == "ptp-00170-36415-20200401"
    assert rule.get("effective_to") == date(2020, 12, 31)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIRS, "a header and no rows"),
        (PAIRS + pair(indicator="2"), 'row 5: the modifier indicator "2" is none of 0, 1, 9'),
        (PAIRS + pair("02/04/2020"), "row 5: the effective date .* YYYYMMDD"),
        (PAIRS + pair("20200230"), "row 5: the effective date"),
        (PAIRS + pair(deletion="20190101"), "row 5: the deletion date .* is before"),
        (PAIRS + pair(codes="97140\t"), "row 5: .* is not a five-character code"),
        (PAIRS + pair(codes="97140\t97140"), "row 5: both columns hold 97140"),
        (PAIRS + pair() + pair(indicator="1"), "row 6: it contradicts .*row 5"),
        ("Column 1,Column 2\n97140,97124\n", "no column was found for the effective date"),
        (LIMITS + "E0100,-1,2,\n", 'row 3: the limit "-1"'),
        (LIMITS + "E0100,1,,\n", "row 3: the adjudication indicator"),
        ("member_id,code\nm1,D0120\n", "is not an NCCI table"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, LIMITS_NAME)


def test_pairs_take_no_stated_date(read):
    with pytest.raises(InputError, match="its own dates"):
        read(PAIRS + pair(), effective_from=date(2020, 1, 1))


def test_the_bypass_modifiers():
    below = Terminology(builtin_terms()).descendants("modifier", BYPASS_MODIFIERS)
    digits = {hand_or_foot + digit for hand_or_foot in "FT" for digit in "A123456789"}
    anatomic = {"E1", "E2", "E3", "E4", "LT", "RT", "LC", "LD", "LM", "RC", "RI", *digits}
    others = {"24", "25", "27", "57", "58", "59", "78", "79", "91", "XE", "XP", "XS", "XU"}
    assert {modifier for modifier in below if len(modifier) == 2} == anatomic | others


def test_the_published_limits(shared):
    (path,) = (shared / "data/codes").glob("MCR_MUE_*.csv")
    rules = [rule for _, rule in read_ncci(path)]
    assert Counter(rule.get("per") for rule in rules) == {("line",): 41, ("provider",): 15_054}
    assert {rule.get("effective_from") for rule in rules} == {date(2026, 4, 1)}
