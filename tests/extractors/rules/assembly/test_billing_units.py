"""A count of visits, pairs or strips is no count of a claim's units."""

import pytest
from marked_predictions import rules_from
from rule_reading import rules_of


@pytest.mark.parametrize(
    ("source", "counted"),
    [
        ("Physical therapy is limited to 30 visits per calendar year.", "visits"),
        ("We cover 12 speech therapy sessions per year.", "sessions"),
        ("C: Service | Maximum visits per year\nOccupational therapy | 25", "visits"),
        ("Physical therapy is limited to one visit per day.", "visits"),
        ("Physical therapy beyond 12 visits per year requires prior authorization.", "visits"),
        ("Physical therapy is limited to 4 units per day.", None),
        ("Speech therapy is limited to one session per day.", None),
        ("Cleanings are limited to two visits per year.", None),
        ("Eyeglasses are limited to one pair every two years.", None),
        ("E0190 is limited to two pairs per year.", "pairs"),
    ],
)
def test_what_is_counted(source, counted):
    (rule,) = rules_of(source)
    stated = dict(part.split("=") for part in rule.split("; "))
    assert stated.get("counted_item") == counted
    assert "items_per_unit" not in stated


@pytest.mark.parametrize(
    ("source", "size"),
    [
        ("Eyeglass lenses are limited to one pair every two years.", "0.5"),
        ("Diabetic shoes are limited to one pair per year.", "0.5"),
        ("A4253 (one unit is a vial of 25 strips) is limited to 100 strips per month.", "25"),
        ("97110 is limited to 45 minutes (three 15-minute units) per day.", "15"),
        ("97110 is limited to 2 hours per week (15-minute units).", "0.25"),
    ],
)
def test_the_size_of_a_unit(source, size):
    (rule,) = rules_of(source)
    assert f"items_per_unit={size};" in rule


@pytest.mark.parametrize(
    "marked",
    [
        "[A4259]{a service}, at [100]{a items_per_unit=100} to a pack, is limited to "
        "[one]{a max_units=1} pack [a month]{a period=1 month}.",
        "[Nebulizers]{a service} are limited to [one]{a max_units=1} [nebulizer]{a counted_item} "
        "[a month]{a period=1 month}.",
    ],
)
def test_a_count_of_what_is_billed_is_in_units(marked):
    (rule,) = rules_from(marked)
    assert rule.startswith("max_units=1; period=1 month; service=")
