import pytest
from rule_reading import extract, rules_of

DENTAL = "H: Dental plan\n"
NETWORKS = f"{DENTAL}C: Feature | In network | Out of network\n"
YEARLY = "max_amount=1500; period=1 calendar_year; service=all-dental-services"


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        (f"{NETWORKS}Calendar year maximum, per person | $1,500 | $1,000", YEARLY),
        (f"{DENTAL}We'll pay up to $1,500 for each person's care every calendar year.", YEARLY),
        (
            f"{NETWORKS}Annual maximum (ortho excluded) | $900 | $900",
            "excluded_service=orthodontics; max_amount=900; period=1 plan_year; "
            "service=all-dental-services",
        ),
        (
            f"{DENTAL}The maximum for Class I, II and III services is $1,500 per calendar year.",
            f"excluded_service=orthodontics; {YEARLY}",
        ),
        (
            f"N: Orthodontia lifetime maximum | $800 | $800\n{NETWORKS}"
            "Calendar year maximum | $1,500 | $1,500",
            f"excluded_service=orthodontics; {YEARLY}",
        ),
        (
            f"N: Preventive services do not count toward the annual maximum.\n{NETWORKS}"
            "Calendar year maximum | $1,500 | $1,500",
            f"excluded_service=dental-diagnostic,dental-preventive; {YEARLY}",
        ),
        (
            f"N: *Orthodontic treatment doesn't count toward this amount.\n{NETWORKS}"
            "Calendar year maximum | $1,500* | $1,500",
            f"excluded_service=orthodontics; {YEARLY}",
        ),
    ],
)
def test_a_maximum_on_no_service_is_on_the_whole_plan(source, rule):
    assert rules_of(source) == [rule]


@pytest.mark.parametrize(
    "source",
    [
        f"{NETWORKS}Calendar year deductible maximum | $150 | $300",
        f"{NETWORKS}Annual out-of-pocket maximum | $400 | $800",
        f"{NETWORKS}Calendar year maximum | Unlimited | $1,000",
        f"{DENTAL}H: Implants\nC: Feature | In network\nCalendar year maximum | $1,000",
        f"{DENTAL}H: Adults\nC: Feature | In network\nCalendar year maximum | $1,000",
        f"{DENTAL}The plan pays up to $1,500 each calendar year for the following services:",
        "H: Vision plan\nC: Feature | In network\nCalendar year maximum | $300",
    ],
)
def test_other_sums_are_not(source):
    assert not any("service=all-dental-services" in rule for rule in rules_of(source))


def test_a_dental_plan_never_refuses_all_dental_care():
    found = extract(f"{DENTAL}Dental services are not covered.")
    assert found.rules == []
    assert "refuses all dental services" in found.possibly_missed["p0"]


@pytest.mark.parametrize("name", ["H: Plan year", "H: Highlights\nL: Plan year"])
def test_a_plan_year_may_be_defined_under_its_name(name):
    assert extract(f"{name}\nOctober 1 through September 30").plan_year_start == "10-01"


def test_these_services_are_not_all_those_of_the_title():
    assert (
        rules_of(
            "H: Dental services\nWe will not pay for these services if they were not authorized in "
            "advance. Other services do not need approval."
        )
        == []
    )


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        (
            f"{DENTAL}The plan pays up to $1,500 each calendar year. It starts anew in January. "
            "Braces are not charged against the annual maximum.",
            f"excluded_service=orthodontics; {YEARLY}",
        ),
        (f"{DENTAL}H: What you pay\nThe plan pays up to $1,500 each calendar year.", YEARLY),
        (
            "N: Braces have a lifetime maximum of $1,250 and do not count toward this maximum.\n"
            f"{DENTAL}The plan pays up to $1,500 each calendar year.",
            f"excluded_service=orthodontics; {YEARLY}",
        ),
    ],
)
def test_the_words_around_a_maximum_leave_it_whole(source, rule):
    assert rules_of(source) == [rule]
