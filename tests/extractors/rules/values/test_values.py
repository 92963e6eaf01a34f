from datetime import date
from decimal import Decimal

import pytest
from benefitgraph.extractors.rules.values.ages import find_ages, read_ages
from benefitgraph.extractors.rules.values.numbers import read_number
from benefitgraph.extractors.rules.values.periods import PERIOD, read_period
from benefitgraph.extractors.rules.values.reading import read_value
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("twice", 2),
        ("forty-eight (48)", 48),
        ("three hundred sixty-five", 365),
        ("two thousand five hundred dollars", 2500),
        ("$1,250.50", Decimal("1250.50")),
        ("two and a half", Decimal("2.5")),
        ("six point five", Decimal("6.5")),
        ("several", None),
    ],
)
def test_numbers(words, number):
    assert read_number(words) == number


@given(st.integers(0, 10**7))
def test_any_whole_number_reads_back(number):
    assert read_number(f"${number:,}") == read_number(f"{number} units") == number


@pytest.mark.parametrize(
    ("words", "period"),
    [
        ("per year", (1, "year")),
        ("annually", (1, "year")),
        ("every other year", (2, "year")),
        ("each calendar month", (1, "calendar_month")),
        ("every two calendar years", (2, "calendar_year")),
        ("per state fiscal year", (1, "plan_year")),
        ("in any 36-month period", (36, "month")),
        ("in any period of eighteen consecutive months", (18, "month")),
        ("within ninety (90) days", (90, "day")),
        ("on the same date of service", (1, "day")),
        ("at the same visit", (1, "day")),
        ("in a 24-hour period", (1, "day")),
        ("per lifetime", (1, "lifetime")),
        ("per calendar quarter", None),
    ],
)
def test_periods(words, period):
    assert PERIOD.fullmatch(words)
    assert read_period(words) == period


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("members under 21", None, 20),
        ("members through age 21", None, 21),
        ("people age 18 and under", None, 18),
        ("clients younger than thirteen (13) years of age", None, 12),
        ("members over age 18", 19, None),
        ("those 65 or older", 65, None),
        ("patients at least 40 years old", 40, None),
        ("ages 6-14", 6, 14),
        ("between the ages of 3 and 9", 3, 9),
        ("from birth through age 4", 0, 4),
        ("infants 6 months old through 3 years old", 0, 3),
        ("until the child's nineteenth birthday", None, 18),
        ("members not older than 25", None, 25),
        ("members who have reached age 21", 21, None),
        ("children who have not reached age five", None, 4),
    ],
)
def test_ages(text, low, high):
    ((start, end),) = find_ages(text)
    ages = read_ages(text[start:end])
    assert (ages.get("min_age"), ages.get("max_age")) == (low, high)


@pytest.mark.parametrize("text", ["if the denture is 5 years old", "members over 12 visits"])
def test_other_numbers_are_no_ages(text):
    assert not list(find_ages(text))


@pytest.mark.parametrize(
    ("label", "before", "words", "value"),
    [
        ("effective_from", "", "on or after March 1, 2024", date(2024, 3, 1)),
        ("effective_from", "", "after 12/31/2023", date(2024, 1, 1)),
        ("effective_to", "for services before ", "January 1, 2020", date(2019, 12, 31)),
        ("effective_from", "", "February 30, 2024", None),
        ("period_start", "", "(October 1 - September 30)", "10-01"),
        ("max_units", "", "every 24 months", 1),
        ("max_units", "we do not pay for a ", "third", 2),
        ("min_units", "visits after the ", "fifth", 5),
        ("min_age", "not covered except for members ", "under 21", 21),
        ("per=tooth", "", "on the same tooth", "tooth"),
    ],
)
def test_values_of_mentions(label, before, words, value):
    assert read_value(label, words, before) == value


@pytest.mark.parametrize(
    ("words", "ages"),
    [
        ("not less than 12 nor more than 18 years of age", {"min_age": 12, "max_age": 18}),
        ("who haven't turned 7", {"max_age": 6}),
        ("past the age of twenty", {"min_age": 21}),
        ("reached their fiftieth birthday", {"min_age": 50}),
        ("< 24 mo", {"max_age": 1}),
    ],
)
def test_ages_that_only_the_model_finds(words, ages):
    assert read_ages(words) == ages


@pytest.mark.parametrize(
    ("words", "period"),
    [
        ("within 18 months of each other", (18, "month")),
        ("per 12-month benefit year", (1, "plan_year")),
        ("during its five-year useful lifetime", (5, "year")),
        ("per twenty-four (24) hour day", (1, "day")),
        ("per 3 CY", (3, "calendar_year")),
        ("MUE", (1, "day")),
    ],
)
def test_periods_that_only_the_model_finds(words, period):
    assert read_period(words) == period
