"""An age in a contrast, an exception or a heading belongs to the right rule, or to none."""

import pytest
from marked_predictions import rules_from
from rule_reading import extract, rules_of

REFUSED = "{a type=non_coverage}"
YEARLY = "[a year]{a period=1 year}"


@pytest.mark.parametrize(
    ("marked", "rules"),
    [
        (
            f"[Sealants]{{a service}} are [not covered]{REFUSED} for [adults]{{a min_age=21}}; for "
            "[children]{a max_age=20}, see below.",
            ["non_coverage; min_age=21; service=D1351"],
        ),
        (
            f"[Fluoride]{{a service}} is paid [twice]{{a max_units=2}} {YEARLY}, except that a "
            "child [under age 6]{b max_age=5} may have [four]{b max_units=4} "
            "[varnishes]{b service} [a year]{b period=1 year}.",
            ["max_age=5; max_units=4"],
        ),
        (
            f"[D9230]{{a service}} is [not covered]{REFUSED}, [unless given with "
            "surgery]{a unless=medical_necessity}, or to a child [under age 7]{a max_age=6}.",
            ["non_coverage; service=D9230; unless=medical_necessity"],
        ),
        (
            "[Crowns]{ab service} are paid [once]{b max_units=1} [a year]{b period=1 year} for "
            "members [age 12 and older]{b min_age=12}; [younger children]{a max_age=11} are "
            f"[not eligible]{REFUSED}.",
            ["non_coverage; max_age=11; service=crowns"],
        ),
        (
            "[Fluoride]{a service} is limited to covered persons [under age 19]{a max_age=18}, and "
            f"to [one]{{a max_units=1}} treatment {YEARLY}.",
            ["covered_only=True; max_age=18; max_units=1"],
        ),
    ],
)
def test_an_age_is_neither_lost_nor_turned_around(marked, rules):
    found = rules_from(marked)
    assert all(any(rule.startswith(start) for rule in found) for start in rules), found


@pytest.mark.parametrize(
    ("heading", "scope"),
    [
        ("SCHEDULE B (ADULTS)", "min_age=21; "),
        ("Adult Day Health", ""),
        ("Children", "max_age=20; "),
    ],
)
def test_a_heading_may_name_its_age_group_in_a_word(heading, scope):
    source = f"H: {heading}\nC: Code | Benefit\nD1206 | Not a benefit"
    assert rules_of(source) == [f"non_coverage; {scope}service=D1206"]


def test_thereafter_is_past_the_age_of_its_own_sentence():
    assert rules_from(
        "[D1206]{ab service} is paid [twice]{a max_units=2} [a year]{a period=1 year} [through age "
        "20]{a max_age=20} and [once]{b max_units=1} [a year]{b period=1 year} thereafter."
    ) == [
        "max_age=20; max_units=2; period=1 year; service=D1206",
        "max_units=1; min_age=21; period=1 year; service=D1206",
    ]


def test_youths_and_adults_are_everyone():
    assert rules_from("We cover [fillings]{a service} for youths and [adults]{a min_age=21}.") == []


def test_an_age_in_the_column_for_approval_is_not_that_of_the_cap():
    assert rules_of("C: Code | Auth | Limit\nD9230 | Age 21+ only | One per day") == [
        "min_age=21; requires=prior_authorization; service=D9230",
        "max_units=1; period=1 day; service=D9230",
    ]


def test_an_age_in_another_cells_list_stays_there():
    assert rules_from(
        "C: Type 1 | Type 3\nExams; Sealants ([under 16]{a max_age=15}); Fluoride | "
        f"[D2740]{{a service}} ([1]{{a max_units=1}} {YEARLY})"
    ) == ["max_units=1; period=1 year; service=D2740"]


def test_a_benefit_may_be_named_for_its_age_group():
    assert rules_of(
        "Cleanings are covered once every six months under the Children's Benefit and once per "
        "calendar year under the Adult Benefit."
    ) == [
        "max_age=20; max_units=1; period=6 month; service=cleanings",
        "max_units=1; min_age=21; period=1 calendar_year; service=cleanings",
    ]


def test_cover_that_stops_on_a_birthday_is_for_the_younger():
    assert rules_from(
        "[Orthodontics]{a service} is paid only for a time, and stops on the "
        "[19th birthday]{a min_age=19}."
    ) == ["max_age=18; service=orthodontics"]


@pytest.mark.parametrize(
    ("child_ages", "child_months", "youngest"),
    [("0-13", 6, None), ("0-13", 12, 14), ("0-10", 6, 14)],
)
def test_a_cap_that_adjoining_age_rows_share_counts_over_the_birthday(
    child_ages, child_months, youngest
):
    row = "C: Code | Age | Limitations\n{} | {} | One of (D1110, D1120) per {} months"
    found = extract(row.format("D1110", "14-20", 6), row.format("D1120", child_ages, child_months))
    (older,) = (r for r in found.rules if r.get("max_units") and r.get("max_age") == 20)
    assert older.get("min_age") == youngest


def test_an_age_group_keeps_the_diagnosis_that_follows_it():
    assert rules_of("Adults with diabetes may have three cleanings a year.") == [
        "diagnosis=diabetes; max_units=3; min_age=21; period=1 year; service=cleanings"
    ]
