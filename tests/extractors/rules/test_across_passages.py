"""What one passage of a document settles for the rules of another."""

import pytest
from rule_reading import extract, in_brief

CLASSES = (
    "Class B (Basic) services are fillings, dentures and extractions.",
    "C: Class | Services | Plan pays\nClass C - Major | Crowns, immediate dentures | 50%",
    "H: Class D: Orthodontia\nWe pay in instalments.",
)
BITEWINGS = "L: Bitewing x-rays are limited to:\n"


def read(*sources):
    return [in_brief(rule) for rule in extract(*sources).rules]


@pytest.mark.parametrize(
    ("name", "stated"),
    [
        ("Class C services", "service=crowns,immediate-dentures"),
        ("Class D services", "service=orthodontics"),
        ("Class C and D services", "service=crowns,immediate-dentures,orthodontics"),
        ("Class B services", "service=dentures,extractions,fillings"),
        ("Class A services", "service=~Class A services"),
    ],
)
def test_a_class_stands_for_the_services_that_the_document_lists(name, stated):
    (rule,) = read(*CLASSES, f"{name} require prior authorization.")
    assert rule.endswith(f"requires=prior_authorization; {stated}")
    assert ("excluded_service=immediate-dentures" in rule) == (name == "Class B services")


def test_a_class_may_have_a_name_and_no_number():
    assert read(
        "C: Service | Plan pays\nMajor Restorative Services - crowns and onlays | 50%",
        "Major Restorative Services are not payable for children under age 12.",
    ) == ["non_coverage; max_age=11; service=crowns,onlays"]


def test_a_title_alone_does_not_say_what_a_class_holds():
    (rule,) = read("Class B: Basic", "Class B services require prior authorization.")
    assert rule.endswith("service=~Class B services")


def test_everyone_else_is_older_than_the_children_before():
    assert read(
        BITEWINGS + "a. one set every 6 months for a child under age 19; and",
        BITEWINGS + "b. one set every 12 months for everyone else.",
    ) == [
        "max_age=18; max_units=1; period=6 month; service=bitewings",
        "max_units=1; min_age=19; period=12 month; service=bitewings",
    ]


def test_everyone_else_is_withheld_where_the_others_were_not_read():
    found = extract(BITEWINGS + "b. one set every 12 months for everyone else.")
    assert found.rules == []
    assert "for everyone else" in found.possibly_missed["p0"]


@pytest.mark.parametrize(
    ("definition", "words", "period"),
    [
        ('"Year" means the Calendar Year.', "in a Year", "1 calendar_year"),
        ("Year or Yearly means the 12 months that begin January 1.", "a year", "1 calendar_year"),
        ('"Year" - a calendar year.', "per year", "1 calendar_year"),
        ('When we say "a year," we mean a calendar year.', "a year", "1 calendar_year"),
        ('"Year" means the Calendar Year.', "every 12 months", "12 month"),
        ('"Benefit Year" means the calendar year.', "a year", "1 year"),
    ],
)
def test_a_document_may_define_its_year(definition, words, period):
    assert read(definition, f"Cleanings are covered twice {words}.") == [
        f"max_units=2; period={period}; service=cleanings"
    ]


@pytest.mark.parametrize(
    ("definition", "age"),
    [
        ('"Adult" means a dental member 19 years of age or older.', 19),
        ("C: Dental | Children (under 19) | Adults (19 and over)\nDeductible | None | $50", 19),
        ("H: Adults (over 65)\nDentures are covered.", 21),
    ],
)
def test_a_dental_policy_may_say_who_is_an_adult(definition, age):
    assert read(definition, "Sealants are not covered for adults.") == [
        f"non_coverage; min_age={age}; service=D1351"
    ]


def test_the_ages_of_a_maximum_leave_the_ages_of_a_row_a_limit():
    found = extract(
        "Dental services for members 21 and over are limited to $1,000 a calendar year.",
        "C: Code | Ages | Limit\nD0274 | 10+ | One per 12 months",
    )
    assert [rule.get("covered_only") for rule in found.rules] == [None, True]


def test_a_table_may_give_each_class_its_numeral_alone():
    assert read(
        "C: Class | Kind of care\nIV | Orthodontia", "Class IV services require prior approval."
    ) == ["requires=prior_authorization; service=orthodontics"]


@pytest.mark.parametrize(
    ("others", "is_for_them_alone"),
    [((), True), (("C: Service | Limit\nFluoride varnish | 1 a year",), False)],
)
def test_the_only_cap_on_a_service_says_which_children_it_is_for(others, is_for_them_alone):
    row = "C: Service | Limit\nFluoride | 2 a year for dependent children under 16"
    assert bool(extract(row, *others).rules[0].get("covered_only")) is is_for_them_alone


@pytest.mark.parametrize(
    ("row", "confined"),
    [
        ("D0330 | 6-20 | No | ", [("D0330",)]),
        ("D0330 | All | Yes, ages 21+ | ", []),
        ("D1120 | 0-12 |  | One of (D1110, D1120) per 6 months", []),
    ],
)
def test_a_column_of_ages_confines_the_code_of_its_row_alone(row, confined):
    table = "H: Children and adults\nC: Code | Age limit | Prior authorization | Frequency"
    rules = extract(f"{table}\n{row}").rules
    assert rules
    assert [rule.values("service") for rule in rules if rule.get("covered_only")] == confined


def test_a_class_that_the_maximum_leaves_out_is_linked_by_its_definition():
    maximum = "We pay up to $900 each calendar year. Class C services do not count against this."
    (rule,) = extract(*CLASSES, f"H: Dental plan\n{maximum}").rules
    assert "crowns" in rule.values("excluded_service")


def test_a_refusal_on_some_teeth_for_some_ages_leaves_the_others_covered():
    grant = "Dental root canals are covered for anterior teeth."
    refusal = "Root canals are not covered on molars for members age 21 and older."
    assert [rule.type for rule in extract(grant).rules] == ["service_limitation"]
    assert [rule.type for rule in extract(grant, refusal).rules] == ["non_coverage"]
