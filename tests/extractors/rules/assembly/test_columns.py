"""A cell under an age group, a plan or a network says nothing of the other columns."""

import pytest
from marked_predictions import rules_from
from rule_reading import extract, rules_of

ROW = "[Veneers]{a service} | Covered | [Not covered]{a type=non_coverage}"


@pytest.mark.parametrize("method", ["learn", "rule", "both"])
@pytest.mark.parametrize(
    ("headers", "rules"),
    [
        ("Children | Adults", ["non_coverage; min_age=21; service=veneers"]),
        ("Under 19 | Age 19 and older", ["non_coverage; min_age=19; service=veneers"]),
        ("Gold plan | Basic plan", ["non_coverage; program=~Basic plan; service=veneers"]),
        ("In network | Out of network", []),
    ],
)
def test_a_refusal_holds_for_its_column_alone(headers, rules, method):
    assert rules_from(f"C: Service | {headers}\n{ROW}", method) == rules


def test_a_column_of_former_limits_gives_no_rule():
    assert rules_of("C: Code | Old limit | New limit\nD1110 | 1 per year | 2 per year") == [
        "max_units=2; period=1 year; service=D1110"
    ]


def test_two_caps_that_nothing_tells_apart_are_both_withheld():
    found = extract("C: Code | North | South\nD1110 | 1 per year | 2 per year")
    assert not found.rules and "two limits" in found.possibly_missed["p0"]


def test_columns_of_least_and_greatest_age_make_one_range():
    assert rules_of("C: Code | Min age | Max age | Limit\nD1208 | 2 | 20 | 2 per year") == [
        "covered_only=True; max_age=20; max_units=2; min_age=2; period=1 year; service=D1208"
    ]
