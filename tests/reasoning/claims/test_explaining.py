from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from benefitgraph.kg.passage import Passage
from benefitgraph.reasoning.claims.batch import check_batch
from benefitgraph.reasoning.claims.results import FINDING_SCHEMA, REASONS
from checking import findings, frame, line, plan_of, rule

ADULT = {"birth_date": date(1980, 5, 5)}


def test_a_cap_names_its_lines_what_was_left_and_the_next_date():
    passage = Passage("p1", "three a year", "plan.pdf", 4, lead_ins=("Visits:",))
    cap = replace(rule(max_units=3, period_unit="year"), passage=passage)
    lines = [
        line("2025-01-10"),
        line("2025-02-10"),
        line("2025-03-10", units=3.0, amount_cents=10000),
    ]
    (found,) = findings([cap], lines)
    assert found["explanation"] == (
        "A101 on 2025-03-10 passes its limit by 2 units. Rule: at most 3 units per year. "
        "Already counted: 2 units, on c1/1, c2/1 (latest 2025-02-10). "
        "Left for this line: 1 unit. Next payable on 2026-02-10."
    )
    assert found["earlier_lines"] == "c1/1|c2/1"
    assert (found["excess_units"], found["units_left"]) == (2, 1)
    assert found["amount_at_risk"] == Decimal("66.67")
    assert found["next_payable_date"] == date(2026, 2, 10)
    assert found["policy_text"] == "Visits: three a year"
    assert found["policy_place"] == "plan.pdf, page 4"


def test_a_money_cap_is_exact_and_names_only_the_latest_lines():
    cap = rule(max_amount=Decimal("1.55"), period_unit="calendar_year")
    (found,) = findings([cap], [line(f"2025-01-{n:02}", amount_cents=10) for n in range(1, 17)])
    assert (found["amount_at_risk"], found["amount_left"]) == (Decimal("0.05"), Decimal("0.05"))
    assert found["earlier_lines"].split("|") == [f"c{n}/1" for n in range(4, 16)]
    assert "$1.50, on c4/1" in found["explanation"] and "and 3 more" in found["explanation"]
    assert found["next_payable_date"] == date(2026, 1, 1)


@pytest.mark.parametrize(
    ("broken", "cells", "reason", "words"),
    [
        (rule(max_units=0), {}, 35, "passes its limit by 1 unit"),
        (rule(max_units=0, per=["line"]), {}, 119, "per claim line"),
        (rule(max_age=18), ADULT, 6, "The member was 44."),
        (
            rule(min_age=18, place=["hospital"]),
            ADULT | {"place": "11"},
            5,
            "place of service is 11.",
        ),
        (rule(diagnosis=["diabetes"]), {"diagnoses": "icd10cm:I10"}, 11, "No such diagnosis"),
        (rule(body_part=["back"]), {"tooth": "8"}, 96, "The line is for tooth 8."),
        (rule(modifier=["59"]), {"modifiers": ""}, 4, "modifiers: none."),
        (rule(kind="non_coverage"), {}, 96, "is not covered"),
        (rule(requires=["prior_authorization"]), {"prior_auth": False}, 197, "has no prior auth"),
        (rule(requires=["medical_necessity"]), {}, 50, "evidence of medical necessity"),
        (rule(requires=["prescription"]), {}, 252, "Needed to decide: prescription."),
    ],
)
def test_reasons(broken, cells, reason, words):
    (found,) = findings([broken], [line(**cells)])
    assert found["reason_code"] == reason and reason in REASONS
    assert words in found["explanation"]
    assert found["documentation_only"] == (reason in (50, 252))


def test_an_exclusion_names_the_other_line():
    pair = rule(kind="mutual_exclusion", payable_service=["B200"], not_payable_service=["A101"])
    (found,) = findings([pair], [line(), line(code="B200", line=7)])
    assert (found["reason_code"], found["earlier_lines"]) == (97, "c2/7")


def test_a_review_names_what_is_missing_on_an_earlier_line_too():
    lines = [line(tooth=None, **ADULT), line(tooth="3")]
    (found,) = findings([rule(max_units=1, per=["tooth"], min_age=21)], lines)
    assert (found["missing"], found["earlier_lines"]) == ("birth date|tooth", "c1/1")
    assert found["units_left"] is None and found["next_payable_date"] is None


def test_a_contradiction_names_the_other_rule():
    (found,) = findings([rule(max_age=5), rule("wider", max_units=2, max_age=64)], [line(**ADULT)])
    assert found["outcome"] == "review" and "Rule wider" in found["explanation"]


def test_a_rule_gives_a_line_only_its_gravest_finding():
    found = findings([rule(max_units=1, requires=["documentation"])], [line(), line()])
    assert [(f["claim_id"], f["outcome"]) for f in found] == [("c1", "review"), ("c2", "violation")]


@pytest.mark.parametrize("count", [1, 2])
def test_the_schema_is_the_same_with_or_without_findings(count):
    result = check_batch(plan_of([rule(max_units=1)]), frame([line()] * count))
    assert dict(result.findings.schema) == FINDING_SCHEMA


def test_a_limit_in_visits_says_how_many_were_counted():
    cap = rule(max_units=2, counted_item="visits", period_unit="year")
    days = ("2025-01-10", "2025-01-10", "2025-02-10", "2025-03-10")
    (found,) = findings([cap], [line(day, units=3.0) for day in days])
    assert "by 3 units. Rule: at most 2 visits per year." in found["explanation"]
    assert "Already counted: 2 visits, on c1/1, c3/1" in found["explanation"]
    assert found["next_payable_date"] == date(2026, 1, 10)
