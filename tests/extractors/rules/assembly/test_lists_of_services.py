"""Lists under a lead-in, lists that run on in a sentence, and lists in a table's cells."""

import pytest
from marked_predictions import rules_from
from rule_reading import rules_of

REFUSED = "non_coverage; service="
APPROVAL = "requires=prior_authorization; service="


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        (
            "We do not pay for veneers; dental implants; or repairs that another insurer owes.",
            [f"{REFUSED}veneers", f"{REFUSED}implants"],
        ),
        (
            "L: The dental plan does not cover:\nVeneers; dental implants;",
            [f"{REFUSED}veneers", f"{REFUSED}implants"],
        ),
        ("L: The dental plan does not cover:\nVeneers; except after an accident.", []),
        ("L: These are excluded, no matter who bills them:\nVeneers", [f"{REFUSED}veneers"]),
        (
            "L: The dental plan does not cover:\nWork that is purely cosmetic, such as veneers",
            [f"{REFUSED}veneers"],
        ),
        (
            "L: Prior authorization is needed for the purchase or rental of:\nHospital beds",
            [f"{APPROVAL}hospital-beds"],
        ),
        (
            "We do not pay for implants, veneers, or fees for copying records.",
            [f"{REFUSED}implants,veneers"],
        ),
        (
            "L: We will deny the following where prior approval was not given:\nCrowns",
            [f"{APPROVAL}crowns"],
        ),
        ("H: Periodontics\nDentists may not bill patients for covered services.", []),
        ("L: Prior authorization is needed for the repair of:\nHospital beds", []),
        ("L: The following need prior authorization:\nWound pumps: E2402", [f"{APPROVAL}E2402"]),
        (
            "L: The following are denied unless approval was granted before shipping:\nE2402",
            ["non_coverage; service=E2402; unless=prior_authorization"],
        ),
    ],
)
def test_each_item_has_the_verb_of_its_list(source, rules):
    assert [rule.partition(",~")[0] for rule in rules_of(source) if "=~" not in rule] == rules


def test_a_cell_with_its_own_service_and_cap_keeps_its_age():
    assert (
        rules_from(
            "C: Class I | Class III\n"
            "[Sealants]{a service} ([1]{a max_units=1} [a year]{a period=1 year}, "
            "[under 15]{a max_age=14; b max_age=14}) | "
            "[Crowns]{b service} ([2]{b max_units=2} [a year]{b period=1 year})"
        )[-1]
        == "max_units=2; period=1 year; service=crowns"
    )


def test_the_patterns_complete_a_list_that_the_model_read_in_part():
    marked = (
        "[Inlays]{a service}, onlays or veneers are limited to [two]{a max_units=2} "
        "[a year]{a period=1 year}."
    )
    assert rules_from(marked, "both") == [
        "max_units=2; period=1 year; service=inlays,onlays,veneers"
    ]


@pytest.mark.parametrize(
    "source",
    [
        "C: Service | Limit\nCleanings | 3 a year, including periodontal maintenance",
        "N: D4910 also counts toward this limit.\nCleanings are limited to 3 a year.",
        "N: D4910 also contribute(s) to this limitation.\nCleanings are limited to 3 a year.",
    ],
)
def test_a_service_that_also_counts_shares_the_cap(source):
    assert rules_of(source) == ["max_units=3; period=1 year; service=D4910,cleanings"]


@pytest.mark.parametrize(
    ("ending", "rules"),
    [
        ("for which no order is on record", []),
        ("when a student provides them", []),
        ("even when a dentist advises them", [f"{REFUSED}veneers"]),
    ],
)
def test_the_model_keeps_the_condition_of_a_lead_in(ending, rules):
    lead_in = f"L: We [will not pay]{{a type=non_coverage}} for any services below {ending}:"
    assert rules_from(f"{lead_in}\n[Veneers]{{a service}}") == rules
