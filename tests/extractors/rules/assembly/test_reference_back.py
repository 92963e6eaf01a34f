"""Statements that lean on the one before, or only look as if they did."""

import pytest
from marked_predictions import rules_from
from rule_reading import rules_of

TWICE = "[Crowns]{a service} are allowed [twice]{a max_units=2} [per year]{a period=1 year}. "


def test_approval_of_additional_ones_is_not_asked_of_the_first():
    more = "Additional [crowns]{b service} need [approval]{b requires=prior_authorization}."
    assert rules_from(TWICE + more) == [
        "max_units=2; period=1 year; service=crowns; unless=prior_authorization"
    ]


def test_after_that_age_is_past_the_age_before():
    marked = (
        "[Sealants]{ab service} are covered [once]{a max_units=1} [per year]{a period=1 year} "
        "[through age 13]{ab max_age=13}. We [do not cover]{b type=non_coverage} them "
        "after that age."
    )
    assert rules_from(marked) == [
        "max_age=13; max_units=1; period=1 year; service=D1351",
        "non_coverage; min_age=14; service=D1351",
    ]


def test_these_members_are_those_of_the_sentence_before():
    text = (
        "Members under 21 get two cleanings a year. Crowns for these members need prior approval."
    )
    assert "max_age=20; requires=prior_authorization; service=crowns" in rules_of(text)


def test_that_year_is_the_year_before():
    marked = (
        "We cover [two]{a max_units=2} [cleanings]{ab service} [each calendar year]"
        "{a period=1 calendar_year}. If you are [pregnant]{b risk_category}, we cover a "
        "[third]{b max_units=3} [that year]{b period=1 year}."
    )
    special = "diagnosis=pregnancy; max_units=3; period=1 calendar_year; service=cleanings"
    assert special in rules_from(marked)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (
            "Immediate dentures require prior authorization. One denture per arch is allowed in "
            "a lifetime.",
            "max_units=1; per=arch; period=1 lifetime; requires=prior_authorization; "
            "service=immediate-dentures",
        ),
        (
            "Porcelain crowns are covered. Only one crown is allowed per tooth in 7 years.",
            "max_units=1; per=tooth; period=7 year; service=D2740",
        ),
    ],
)
def test_a_bare_noun_stands_for_the_kind_named_before(text, rule):
    assert rules_of(text) == [rule]


@pytest.mark.parametrize(
    "marked",
    [
        "Gingivectomy and [osseous surgery]{a service} are benefits; the former is allowed "
        "[once]{a max_units=1} [per year]{a period=1 year}.",
        "Unlike [implants]{a service}, which are [excluded]{a type=non_coverage}, "
        "[bridges]{a service} are covered.",
        "[Extractions]{a service} are covered at any age, braces only [under 21]{a max_age=20}.",
        "[Dental implants]{a service} have been removed from the benefits for members "
        "[21 and over]{a min_age=21}.",
        "[White fillings]{a service} on [molars]{a body_part} are paid at the rate for amalgam.",
        "[Applied behavior analysis]{a service} works best [before age 5]{a max_age=4}.",
    ],
)
def test_what_gives_no_rule(marked):
    assert rules_from(marked) == []


@pytest.mark.parametrize(
    ("refused", "earlier", "sides"),
    [
        ("Denture relines", "insertion", "relines; payable_service=dentures; per=arch"),
        (
            "Root canal retreatment",
            "original treatment",
            "root-canal-retreatment; payable_service=root-canals; per=tooth",
        ),
    ],
)
def test_a_wait_runs_from_the_work_that_is_done_again(refused, earlier, sides):
    assert rules_from(
        f"[{refused}]{{a not_payable_service}} will [not be paid]{{a type=mutual_exclusion}} "
        f"[within 6 months of]{{a period=6 month}} the [{earlier}]{{a payable_service}}."
    ) == [f"mutual_exclusion; not_payable_service={sides}; period=6 month"]


def test_an_exception_for_another_service_does_not_keep_the_rule_from_running():
    assert rules_from(
        "[D0120]{a service} is paid [twice]{a max_units=2} [a year]{a period=1 year}. A "
        "[limited examination for a toothache]{a excluded_service} does not count toward this."
    ) == ["max_units=2; period=1 year; service=D0120"]
