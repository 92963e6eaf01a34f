import pytest
from rule_reading import extract, rules_of

MAXIMUM = "C: Feature | Amount\nCalendar year maximum¹ | $1,500"
YEARLY = "max_amount=1500; period=1 calendar_year; service=all-dental-services"
ROUTINE = "excluded_service=dental-diagnostic,dental-preventive"
CROWNS = "C: Service | Limit\nCrowns¹ | 1 per tooth per 5 years"
PER_TOOTH = "max_units=1; per=tooth; period=5 year"


@pytest.mark.parametrize(
    ("note", "rule"),
    [
        ("Applies to Class II and Class III services.", f"{ROUTINE},orthodontics; {YEARLY}"),
        ("Applies to basic and major services only.", f"{ROUTINE},orthodontics; {YEARLY}"),
        ("Preventive care does not reduce the maximum.", f"{ROUTINE}; {YEARLY}"),
        ("Excludes preventive care.", f"{ROUTINE}; {YEARLY}"),
        ("Applies to all covered services.", YEARLY),
        ("Applies to each person, in and out of network combined.", YEARLY),
    ],
)
def test_a_footnote_says_what_a_maximum_is_on(note, rule):
    assert rules_of(f"H: Dental plan\nN: ¹ {note}\n{MAXIMUM}") == [rule]


@pytest.mark.parametrize(
    ("sentence", "left_out"),
    [
        ("Payments for orthodontic services do not count toward this amount.", "orthodontics"),
        ("Cleanings and exams do not reduce this amount.", "cleanings,oral-exams"),
        (
            "It applies only to basic and major services.",
            "dental-diagnostic,dental-preventive,orthodontics",
        ),
    ],
)
def test_so_does_the_next_sentence(sentence, left_out):
    source = f"H: Dental plan\nThe most we will pay in a calendar year is $1,500. {sentence}"
    assert rules_of(source) == [f"excluded_service={left_out}; {YEARLY}"]


@pytest.mark.parametrize(
    ("note", "rule"),
    [
        ("Applies only to porcelain crowns.", f"{PER_TOOTH}; service=D2740"),
        (
            "Limit applies to adults only.",
            "max_units=1; min_age=21; per=tooth; period=5 year; service=crowns",
        ),
        ("Limit applies to replacements.", f"{PER_TOOTH}; service=crowns"),
    ],
)
def test_a_cap_is_confined_and_nothing_is_refused(note, rule):
    assert rules_of(f"H: Dental plan\nN: ¹ {note}\n{CROWNS}") == [rule]


def test_a_reach_that_is_not_understood_withholds_the_cap():
    found = extract(f"H: Dental plan\nN: ¹ Applies only to the Low Option.\n{CROWNS}")
    assert found.rules == []
    assert "Low Option" in found.possibly_missed["p0"]
