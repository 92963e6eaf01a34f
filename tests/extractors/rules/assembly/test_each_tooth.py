"""Work on one tooth or arch does not count against work on another."""

import pytest
from marked_predictions import rules_from
from rule_reading import rules_of


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (
            "Crowns are covered once every five years.",
            ["max_units=1; per=tooth; period=5 year; service=crowns"],
        ),
        (
            "Dentures are covered once in five years.",
            ["max_units=1; per=arch; period=5 year; service=dentures"],
        ),
        (
            "Relines are covered only when done more than 6 months after the placement of the "
            "denture.",
            [
                "mutual_exclusion; not_payable_service=relines; payable_service=dentures; "
                "per=arch; period=6 month"
            ],
        ),
    ],
)
def test_the_tooth_or_the_arch_goes_without_saying(text, rules):
    assert rules_of(text) == rules


@pytest.mark.parametrize(
    "text",
    [
        "Crowns are limited to one per calendar year.",
        "Crowns are limited to one per member every five years.",
        "Crowns are limited to four every five years.",
        "Full-mouth debridement, which removes heavy buildup, is covered once per lifetime.",
    ],
)
def test_a_cap_for_the_whole_mouth_stays_one(text):
    (rule,) = rules_of(text)
    assert "per=" not in rule


def test_one_cap_on_dentures_and_bridges_counts_each_in_its_own_way():
    assert rules_from(
        "[Replacement of a denture or bridge]{a service} is covered [once]{a max_units=1} "
        "[every five years]{a period=5 year}."
    ) == [
        "max_units=1; per=arch; period=5 year; service=dentures",
        "max_units=1; per=tooth; period=5 year; service=bridges",
    ]


def test_quadrants_are_the_units_of_the_claim():
    assert rules_from(
        "[Two]{a max_units=2} [quadrants]{a counted_item} of [D4341]{a service} are "
        "payable [per day]{a period=1 day}."
    ) == ["max_units=2; period=1 day; service=D4341"]


@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        ("Denture relines | Once a year", "max_units=1; per=arch; period=1 year; service=relines"),
        (
            "Space maintainers | 1 per lifetime per tooth area",
            "max_units=1; per=quadrant; period=1 lifetime; service=space-maintainers",
        ),
        (
            "Denture rebases | Covered if more than 12 months after delivery",
            "mutual_exclusion; not_payable_service=rebases; payable_service=dentures; per=arch; "
            "period=12 month",
        ),
        (
            "Scaling and root planing | Once every 2 years",
            "max_units=1; per=quadrant; period=2 year; service=scaling-and-root-planing",
        ),
        (
            "D2750-D2752 | Once in 5 years",
            "max_units=1; per=tooth; period=5 year; service=D2750-D2752",
        ),
        ("Comprehensive oral exam | Once per dentist", "max_units=1; per=provider; service=D0150"),
    ],
)
def test_what_a_terse_row_counts_apart(cells, rule):
    assert rules_of(f"C: Service | Limit\n{cells}") == [rule]
