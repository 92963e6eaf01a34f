from datetime import date
from decimal import Decimal

import polars as pl
import pytest
from benefitgraph.reasoning.claims.outputs import changes
from benefitgraph.reasoning.claims.outputs.totals import FIGURES, Totals, over_time
from benefitgraph.reasoning.claims.results import Comparison
from check_results import NO_FILLINGS, ONCE_A_YEAR, RULES, paid, result_of
from checking import line, rule
from hypothesis import given, settings
from hypothesis import strategies as st

NO_CARE = rule("care", "non_coverage", service=["care"])

some_lines = st.lists(
    st.builds(
        paid,
        st.none() | st.integers(0, 99_999),
        st.dates(date(2023, 1, 1), date(2025, 12, 31)).map(str),
        st.sampled_from(["A101", "A150", "B200", "B201", "Z999"]),
        st.sampled_from(["P1", "P2", None]),
        member_id=st.sampled_from(["m1", "m2", "m3"]),
    ),
    min_size=1,
    max_size=25,
)


def test_reviews_for_records_are_kept_apart():
    overall = Totals(result_of()).overall
    assert [overall[name] for name in FIGURES] == [2, Decimal("180.17"), 1, 900, 1, 30]
    assert (overall["untouched_paid"], overall["duplicate_amount"]) == (14, 7)


def test_a_line_under_two_rules_is_in_both_and_once_in_the_totals():
    totals = Totals(result_of([NO_FILLINGS, NO_CARE], [paid(1000, code="B200")]))
    assert totals.by_rule["violation_amount"].to_list() == [10, 10]
    assert totals.overall["violation_amount"] == 10


@settings(max_examples=20)
@given(some_lines)
def test_every_breakdown_adds_up_to_the_summary(lines):
    result = result_of([*RULES, rule("also", "non_coverage", service=["B200"])], lines)
    totals, summary = Totals(result), result.summary()
    for table in (totals.by_provider, totals.by_month, totals.by_code):
        sums = table.select(pl.sum(*FIGURES)).row(0, named=True)
        assert sums["violation_lines"] == summary.violation_lines
        assert sums["violation_amount"] == summary.violation_amount
        assert sums["review_lines"] + sums["records_lines"] == summary.review_lines
        assert sums["review_amount"] + sums["records_amount"] == summary.review_amount


@pytest.mark.parametrize(
    ("members", "repeats", "is_doubted"), [(15, 5, False), (14, 6, True), (10, 9, False)]
)
def test_an_implausible_share_needs_over_a_quarter_of_twenty_lines(members, repeats, is_doubted):
    lines = [line(member_id=f"m{n}") for n in (*range(members), *range(repeats))]
    assert Totals(result_of([ONCE_A_YEAR], lines)).implausible_rules.height == is_doubted


@pytest.mark.parametrize(
    ("first", "period", "count"),
    [("2024-11-30", "month", 3), ("2010-01-01", "year", 16), ("1025-01-10", "year", 2)],
)
def test_time_has_no_gaps_and_turns_to_years_when_long(first, period, count):
    result = result_of([NO_FILLINGS], [paid(100, first, "B200"), paid(250, code="B200")])
    periods, name = over_time(Totals(result).by_month, 120)
    assert (name, periods.height) == (period, count)
    assert periods["violation_amount"].sum() == Decimal("3.50")


def verdicts(result):
    counted = result.findings().filter("counts_in_total").collect().iter_rows(named=True)
    return {row["claim_id"]: (row["outcome"], row["amount_at_risk"]) for row in counted}


@settings(max_examples=15)
@given(some_lines)
def test_changed_lines_are_those_with_another_outcome_or_amount(lines):
    other = [NO_FILLINGS, rule("money", service=["care"], max_amount=500)]
    comparison = Comparison(result_of(RULES, lines), result_of(other, lines))
    first, second = verdicts(comparison.first), verdicts(comparison.second)
    expected = [
        (claim, *first.get(claim, ("payable", 0)), *second.get(claim, ("payable", 0)))
        for claim in sorted(first | second)
        if first.get(claim) != second.get(claim)
    ]
    shown = [f"{side}_{name}" for side in changes.SIDES for name in ("outcome", "amount_at_risk")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(changes, "_FINDINGS_PER_PART", 10)
        with changes.stored_changes(comparison) as stored:
            for found in (stored, changes.changed_lines(comparison)):
                assert (
                    found.select("claim_id", *shown).sort("claim_id").collect().rows() == expected
                )
