"""Wordings of coding manuals and regulations that look like rules on other things."""

import pytest
from marked_predictions import rules_from
from rule_reading import rules_of


@pytest.mark.parametrize(
    "marked",
    [
        "[11720]{a service} may be separately reportable with "
        "[a report]{a requires=documentation}.",
        "Generally, only [one]{a max_units=1} [wheelchair]{a service} is paid "
        "[per day]{a period=1 day}.",
        "The vendor is responsible for [authorization]{a requires=prior_authorization} of "
        "[dental services]{a service}.",
        "For [77301]{a payable_service}, [extra views]{a not_payable_service} are "
        "[included in]{a type=mutual_exclusion} the same unit of service.",
        "Providers of [strain testing on swabs]{a payable_service} "
        "[shall not separately bill]{a type=mutual_exclusion} the "
        "[strain testing]{a not_payable_service}.",
    ],
)
def test_what_gives_no_rule(marked):
    assert rules_from(marked) == []


def test_a_modifier_that_keeps_the_one_unit_waives_nothing():
    marked = (
        "[69210]{a service} is limited to [one]{a max_units=1} unit [per day]{a period=1 day}. "
        "Both ears may be reported with modifier [50]{a unless_modifier} and one unit."
    )
    assert rules_from(marked) == ["max_units=1; period=1 day; service=69210"]


def test_the_name_of_a_code_gives_no_scope():
    text = "CPT code 59300 is included in CPT code 59410 (Delivery and postpartum care)."
    assert rules_of(text) == ["mutual_exclusion; not_payable_service=59300; payable_service=59410"]


def test_two_thresholds_under_one_requirement_are_two_rules():
    marked = (
        "[Prior authorization is required]{ab requires=prior_authorization} for more than "
        "[one]{a min_units=1} [nebulizer]{a service} [per year]{a period=1 year} and/or "
        "[lancets]{b service} in excess of [200]{b min_units=200} [per 30 days]{b period=30 day}."
    )
    assert [rule.rpartition("=")[2] for rule in rules_from(marked, "both")] == [
        "nebulizers",
        "A4259",
    ]


@pytest.mark.parametrize(
    "source",
    [
        "A single therapist must not bill CPT code 97110 with CPT code 97150.",
        "97110 is not payable with 97150 when provided by the therapist performing the session.",
    ],
)
def test_what_one_clinician_may_not_bill_together_two_may(source):
    (rule,) = rules_of(source)
    assert "per=provider" in rule


@pytest.mark.parametrize(
    ("marked", "narrowing", "plain"),
    [
        (
            "Under the ASCFS, [97602]{a service} is [not paid]{a type=non_coverage}.",
            "Under the ASCFS, ",
            "",
        ),
        (
            "Under the DHMO, [implants]{a service} are [not covered]{a type=non_coverage}.",
            "Under the DHMO, ",
            "",
        ),
        (
            "[65400]{a not_payable_service} [shall not be reported with]{a type=mutual_exclusion} "
            "[separate procedures of the eye]{a payable_service}.",
            "separate procedures",
            "biopsies",
        ),
        (
            "[Visually impaired]{a service} members are limited to [30]{a max_units=30} hours "
            "[per week]{a period=1 week}.",
            "Visually impaired",
            "Respite care for",
        ),
        (
            "L: [Respite care]{a service} is not paid elsewhere. These are "
            "[excluded]{a type=non_coverage} as home settings:\n[Hospitals]{a place}",
            " as home settings",
            "",
        ),
    ],
)
def test_a_few_words_can_unmake_a_rule(marked, narrowing, plain):
    assert rules_from(marked) == []
    assert rules_from(marked.replace(narrowing, plain))
