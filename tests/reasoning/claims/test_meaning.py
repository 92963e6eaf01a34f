"""Worked examples of what a rule means, above all where a reading had to be chosen."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from checking import findings, line, outcomes, rule
from reference_scope import add_months

OK, BAD, ASK = "payable", "violation", "review"
HALF_YEARLY = {"max_units": 1, "period_amount": 6, "period_unit": "month"}
PAIR = {"kind": "mutual_exclusion", "payable_service": ["B200"], "not_payable_service": ["A101"]}
CHILD = date(2015, 3, 1)

EXAMPLES = {
    "a refused line uses up nothing": (
        [rule(**HALF_YEARLY)],
        [line("2025-01-05"), line("2025-04-05"), line("2025-08-05")],
        [OK, BAD, OK],
    ),
    "a waived line uses up the cap": (
        [rule(**HALF_YEARLY, unless=["prior_authorization"])],
        [
            line("2025-01-05"),
            line("2025-04-05", prior_auth=True),
            line("2025-08-05", prior_auth=False),
        ],
        [OK, OK, BAD],
    ),
    "a line that records may excuse uses up nothing": (
        [rule(**HALF_YEARLY, unless=["medical_necessity"])],
        [line("2025-01-05"), line("2025-04-05"), line("2025-08-05")],
        [OK, ASK, OK],
    ),
    "history counts as it would if it were judged": (
        [rule(**HALF_YEARLY)],
        [
            line(day, is_history=day < "2025-08")
            for day in ("2025-01-05", "2025-04-05", "2025-08-05")
        ],
        [OK, OK, OK],
    ),
    "history of the same date comes first": (
        [rule(max_units=1)],
        [line(is_history=False), line(is_history=True)],
        [BAD, OK],
    ),
    "lines before a rule took effect count in full": (
        [rule(**HALF_YEARLY, effective_from=date(2025, 7, 1))],
        [line("2025-01-05"), line("2025-04-05"), line("2025-08-05")],
        [OK, OK, BAD],
    ),
    "a code that no group lists is covered by its range": (
        [rule(kind="non_coverage", service=["care"], excluded_service=["A101"])],
        [line(code="A177"), line(code="A101"), line(code="A277")],
        [BAD, OK, OK],
    ),
    "someone born on 29 February is a year older on 1 March": (
        [rule(max_age=18)],
        [line(day, birth_date=date(2004, 2, 29)) for day in ("2023-02-28", "2023-03-01")],
        [OK, BAD],
    ),
    "the third line breaks the cap whichever tooth the first had": (
        [rule(max_units=1, per=["tooth"])],
        [line(tooth=None), line(tooth="3"), line(tooth="3")],
        [OK, ASK, BAD],
    ),
    "no tooth could break the cap": (
        [rule(max_units=2, per=["tooth"])],
        [line(tooth="3"), line(tooth="14"), line(tooth=None)],
        [OK, OK, OK],
    ),
    "a quadrant rules teeth out": (
        [rule(max_units=1, per=["tooth"])],
        [line(tooth="3"), line(quadrant="LL"), line(quadrant="UR")],
        [OK, OK, ASK],
    ),
    "either arch is used up": (
        [rule(max_units=1, per=["arch"], service=["care"])],
        [line(code="B201"), line(arch="lower"), line()],
        [OK, OK, BAD],
    ),
    "units may be spread over the teeth of a line": (
        [rule(max_units=1, per=["tooth"])],
        [line(tooth="3|14", units=2.0), line(tooth="19|30", units=3.0), line(tooth="3")],
        [OK, BAD, ASK],
    ),
    "a supernumerary tooth is a tooth of its own, in its neighbour's quadrant": (
        [rule(max_units=1, per=["tooth"]), rule("r2", max_units=2, per=["quadrant"])],
        [line(tooth="3"), line(tooth="53"), line(tooth="AS")],
        [OK, OK, BAD],
    ),
    "a side follows from a modifier": (
        [rule(max_units=1, per=["side"])],
        [line(modifiers="LT"), line(modifiers="RT"), line(modifiers="59|LT")],
        [OK, OK, BAD],
    ),
    "an approximate match in the other system, or a coarser code, is unknown": (
        [rule(diagnosis=["icd9cm:250.0"])],
        [
            line(member_id=f"m{n}", diagnoses=code)
            for n, code in enumerate(
                ["icd9cm:250.01", "icd10cm:E11.9", "icd9cm:250", "icd9cm:401.9"]
            )
        ],
        [OK, ASK, ASK, BAD],
    ),
    "an exact mapping decides, in either direction": (
        [
            rule(diagnosis=["icd9cm:786.05"]),
            rule("r2", kind="non_coverage", service=["B200"], diagnosis=["icd10cm:R06"]),
        ],
        [
            line(diagnoses="icd10cm:R06.02"),
            line(member_id="m2", diagnoses="icd10cm:R06.01"),
            line(member_id="m3", code="B200", diagnoses="icd9cm:786.05"),
        ],
        [OK, BAD, BAD],
    ),
    "an approximate mapping never accuses, and clears only a line that it cannot harm": (
        [
            rule(diagnosis=["icd9cm:250"]),
            rule("r2", kind="non_coverage", service=["B200"], diagnosis=["icd9cm:250"]),
        ],
        [
            line(member_id=f"m{code}{diagnosis}", code=code, diagnoses=f"icd10cm:{diagnosis}")
            for code in ("A101", "B200")
            for diagnosis in ("E11.9", "I10", "QA0.8")
        ],
        [ASK, ASK, ASK, ASK, OK, ASK],
    ),
    "a list with codes of both systems is mapped too": (
        [rule(diagnosis=["icd9cm:250", "icd9cm:786.05", "icd10cm:I10"])],
        [
            line(member_id=f"m{code}", diagnoses=f"icd10cm:{code}")
            for code in ("I10", "R06.02", "E11.9", "E78.5")
        ],
        [OK, OK, ASK, BAD],
    ),
    "a diagnosis may be given by its name": (
        [
            rule(diagnosis=["icd9cm:240-279"]),
            rule("r2", service=["B200"], diagnosis=["icd9cm:401"]),
        ],
        [
            line(diagnoses="Diabetes"),
            line(code="B200", diagnoses="diabetes"),
            line(member_id="m2", diagnoses="unwell"),
        ],
        [OK, BAD, ASK],
    ),
    "a risk category may be given by its label": (
        [rule(risk_category=["high"])],
        [line(risk_categories="Very High Risk"), line(risk_categories="")],
        [OK, BAD],
    ),
    "a modifier on the payable line may waive an exclusion": (
        [rule(**PAIR, unless_modifier=["25"])],
        [
            line(modifiers=""),
            line(code="B200", modifiers="25"),
            line("2025-02-01", modifiers=""),
            line("2025-02-01", code="B200", modifiers="25"),
            line("2025-02-01", code="B200", modifiers=""),
        ],
        [ASK, OK, BAD, OK, OK],
    ),
    "what one list of an exclusion names is taken out of the other": (
        [rule(**PAIR | {"not_payable_service": ["care"]}, excluded_service=["B200"])],
        [line(), line(code="B200"), line(code="B200")],
        [BAD, OK, OK],
    ),
    "lifting a requirement does not limit coverage": (
        [
            rule(requires=["prior_authorization"]),
            rule("r2", does_not_require=["prior_authorization"], max_age=18),
        ],
        [line(day, birth_date=CHILD, prior_auth=False) for day in ("2025-01-05", "2040-01-05")],
        [OK, BAD],
    ),
    "of two caps that are each special, the more generous stands": (
        [rule(max_units=1, program=["waiver"]), rule("r2", max_units=2, max_age=18)],
        [line(birth_date=CHILD, programs="waiver")] * 3,
        [OK, OK, BAD],
    ),
    "a limit in items is converted to billing units": (
        [rule(max_units=100, counted_item="strips", items_per_unit=50)],
        [line(units=2.0), line()],
        [OK, BAD],
    ),
    "all the lines and units of one date are one visit": (
        [rule(max_units=2, counted_item="visits")],
        [line(f"2025-01-0{day}", units=4.0) for day in (1, 1, 2, 2, 3, 3)],
        [OK, OK, OK, OK, BAD, BAD],
    ),
    "each line of a visit beyond the free ones needs its approval": (
        [rule(min_units=1, counted_item="sessions", requires=["prior_authorization"])],
        [line(f"2025-01-0{day}", prior_auth=n == 2) for n, day in enumerate((1, 1, 2, 2))],
        [OK, OK, OK, BAD],
    ),
    "a service over several days may be several visits": (
        [rule(max_units=2, counted_item="visits")],
        [line("2025-01-01", units=3.0, service_end=date(2025, 1, 9)), line("2025-02-01")],
        [ASK, ASK],
    ),
    "a service over several days may not be part of the visit of its first day": (
        [rule(max_units=1, counted_item="visits")],
        [line("2025-01-01"), line("2025-01-01", service_end=date(2025, 1, 9))],
        [OK, ASK],
    ),
    "a limit per line never adds up": (
        [rule(max_units=2, per=["line"])],
        [line(units=2.0), line(units=2.0), line(units=3.0)],
        [OK, OK, BAD],
    ),
    "units may be spread over the days of a span": (
        [rule(max_units=1, period_unit="day")],
        [
            line("2025-01-01", service_end=date(2025, 1, 3), units=3.0),
            line("2025-01-03"),
            line("2025-01-04"),
            line("2025-02-01", service_end=date(2025, 2, 3), units=4.0),
        ],
        [ASK, ASK, OK, BAD],
    ),
    "a span within one period is as certain as a date": (
        [rule(max_units=2, period_unit="calendar_year")],
        [
            line("2025-01-01", service_end=date(2025, 1, 9), units=2.0),
            line("2025-06-01", service_end=date(2025, 6, 2)),
            line("2025-12-30", service_end=date(2026, 1, 2)),
        ],
        [OK, BAD, ASK],
    ),
    "a span leaves the same date open": (
        [rule(**PAIR)],
        [
            line(code="B200", service_end=date(2025, 1, 12)),
            line(),
            line("2025-01-12"),
            line("2025-01-13"),
        ],
        [OK, ASK, ASK, OK],
    ),
    "a span may pass a birthday or the end of a rule": (
        [
            rule(min_age=10),
            rule("r2", "non_coverage", service=["B200"], effective_to=date(2025, 3, 1)),
        ],
        [
            line("2025-02-27", code, birth_date=CHILD, service_end=date(2025, 3, 2))
            for code in ("A101", "B200")
        ],
        [ASK, ASK],
    ),
    "a span may pass the start of a rule, or the end of its coverage": (
        [
            rule(min_age=18, effective_to=date(2025, 3, 1)),
            rule("r2", "non_coverage", service=["B200"], effective_from=date(2025, 3, 1)),
        ],
        [
            line("2025-02-27", code, birth_date=CHILD, service_end=date(2025, 3, 2))
            for code in ("A101", "B200")
        ],
        [ASK, ASK],
    ),
    "a long span is seen behind a later line": (
        [rule(**PAIR)],
        [
            line("2025-01-01", "B200", service_end=date(2025, 1, 31)),
            line("2025-01-05", "B200"),
            line("2025-01-20"),
        ],
        [OK, OK, ASK],
    ),
    "dates at the ends of the calendar": (
        [rule(max_units=1, period_unit="year", period_amount=10**12)],
        [line("0001-01-01"), line("9999-12-31")],
        [OK, BAD],
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    rules, lines, expected = EXAMPLES[name]
    assert outcomes(rules, lines) == expected


def test_only_a_complete_history_disproves_an_earlier_service():
    rules = [rule(prior_service=["B200"])]
    assert outcomes(rules, [line()]) == [ASK]
    assert outcomes(rules, [line()], history_complete=True) == [BAD]


def test_effective_dates_can_be_ignored():
    rules = [rule(kind="non_coverage", effective_from=date(2026, 1, 1))]
    assert outcomes(rules, [line()]) == [OK]
    assert outcomes(rules, [line()], ignore_dates=True) == [BAD]


def test_a_plan_year_starts_on_the_rules_day_before_the_policys():
    lines = [line("2025-06-30"), line("2025-07-01")]
    yearly = {"max_units": 1, "period_unit": "plan_year"}
    assert outcomes([rule(**yearly)], lines) == [OK, BAD]
    assert outcomes([rule(**yearly)], lines, plan_year_start="07-01") == [OK, OK]
    assert outcomes([rule(**yearly, period_start="10-01")], lines, plan_year_start="07-01") == [
        OK,
        BAD,
    ]


def test_months_are_added_rightly_on_every_day_of_a_leap_cycle():
    days = [date(2099, 1, 1) + timedelta(n) for n in range(0, 2200)]
    lines = [line(str(day), member_id=str(day)) for day in days] * 2
    found = findings([rule(max_units=1, period_unit="month", period_amount=13)], lines)
    assert [f["next_payable_date"] for f in found] == [add_months(day, 13) for day in days]


def test_a_line_compared_with_too_many_counts_is_a_review_at_worst():
    lines = [line(provider_id=f"p{n}") for n in range(300)] + [line("2025-02-01", provider_id=None)]
    assert outcomes([rule(max_units=2, per=["provider"])], lines) == [OK] * 300 + [ASK]


def test_more_findings_than_lines():
    rules = [rule(f"r{n}", "non_coverage") for n in range(9)]
    found = findings(rules, [line(amount_cents=1050)] * 5)
    assert len(found) == 45
    assert sum(f["amount_at_risk"] for f in found if f["counts_in_total"]) == Decimal("52.50")
